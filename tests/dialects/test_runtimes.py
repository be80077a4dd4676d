"""Each dialect's real runtime loads what Termloom wrote, and shows every argument in a form made for the count."""

import gettext
import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from babel import Locale

from samples import write
from scripted import translator
from termloom_data.text.dialects.qt import qt_plural_forms

RUNTIMES = Path(__file__).with_name("runtimes")
LANGUAGES = ["de", "fr", "ru", "ar", "ja"]
COUNTS = [0, 1, 2, 5, 11, 21, 101, 1_000_000]
NOUN = random.Random(27).choice(["map", "card", "seed"])


def run(*command, stdin=None, marker=True):
    if not (shutil.which(command[0]) and marker) and not os.environ.get("CI"):
        pytest.skip(f"It needs {command[0]}, and what `.ci/run` installs for it.")
    done = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def category(language, count):
    """French has `many` for a million, which is worded as `other` is."""
    found = Locale(language).plural_form(count)
    return "other" if (language, found) == ("fr", "many") else found


def marking(language):
    """Return a model that says which form it wrote, and that elides an article before the name."""

    def answer(text):
        number = re.search(r"\b\d+\b", text)
        count = int(number[0]) if number else 1 if "One" in text else 0 if "No " in text else 100
        form = category(language, count).upper()
        return f"{form} " + re.sub(r" for (?=N\d|Tom)", " de l'", text)

    return answer


def translated(monkeypatch, folder, name, content, languages=LANGUAGES):
    source, files = write(folder / f"en{name}", content), {}
    for language in languages:
        files[language] = folder / f"{language}{name.replace('.pot', '.po')}"
        report = translator(monkeypatch, marking(language), tgt=language).translate_files(source, files[language])
        faults = {fault.message for unit in report.translations for fault in unit.result.unmet}
        assert report.from_model and all("fewer forms" in fault for fault in faults), faults
    return files


def assert_suits(text, language, count, has_forms=True):
    """Assert that a text shows the name and the count, and has the form for that count."""
    assert re.search("de l['’]Ida", text), text
    assert not re.search(r"[{}#%$|@]|''", text), text
    shown = re.search(r"\d[\d\s,.\u202f\u066c]*", text)
    assert int(re.sub(r"\D", "", shown[0])) == count if shown else (count, "One" in text) == (1, True), text
    assert not has_forms or text.startswith(category(language, count).upper()), (language, count, text)


def under_node(runtime, files, keys, counts=COUNTS):
    job = {"runtime": runtime, "files": {k: str(v) for k, v in files.items()}, "keys": keys, "counts": counts}
    done = run("node", RUNTIMES / "render.js", stdin=json.dumps(job), marker=(RUNTIMES / "node_modules").exists())
    return json.loads(done.stdout)


def assert_all_suit(shown, keys, has_forms=True):
    for language, by_key in shown.items():
        for key in keys:
            for count, text in zip(COUNTS, by_key[key], strict=True):
                assert_suits(text, language, count, has_forms)


def test_icu(monkeypatch, tmp_path):
    messages = {
        "sign": f"{{count, plural, one {{One {NOUN}}} other {{# {NOUN}s}}}} for {{name}}",
        "named": f"{{days, plural, =1 {{One {NOUN}}} other {{{{days}} {NOUN}s}}}} for {{name}}",
        "outside": f"{{days, number}} {{days, plural, one {{{NOUN}}} other {{{NOUN}s}}}} for {{name}}",
        "plain": "Type '{'name'}' for {name}",
        "offset": "{count, plural, offset:1 =0 {No one} =1 {You} one {You and one other} other {You and # more}}",
    }
    shown = under_node("icu", translated(monkeypatch, tmp_path, ".json", json.dumps(messages)), list(messages))
    assert_all_suit(shown, ["sign", "named", "outside"])
    assert {re.sub(r"^\w+ ", "", by_key["plain"][0]) for by_key in shown.values()} == {"Type {name} de l’Ida"}
    assert shown["ru"]["offset"][2:4] == ["ONE You and 1 more", "FEW You and 4 more"]


def test_i18next(monkeypatch, tmp_path):
    messages = {
        "n_one": f"One {NOUN} for {{{{name}}}}",
        "n_other": f"{{{{count}}}} {NOUN}s for {{{{name}}}}",
        "door": "Gate",
        "nested": "Open $t(door)",
        **{f"place_ordinal_{form}": "Place {{count}}" for form in ("one", "two", "few", "other")},
    }
    files = translated(monkeypatch, tmp_path, ".json", json.dumps(messages))
    shown = under_node("i18next", files, ["n", "nested", "place"])
    assert_all_suit(shown, ["n"])
    for by_key in shown.values():
        assert by_key["nested"][0].endswith(" Gate")
        assert [text.split()[-1] for text in by_key["place"]] == list(map(str, COUNTS))


def test_vue(monkeypatch, tmp_path):
    messages = {
        "n": f"One {NOUN} for {{name}} | {{count}} {NOUN}s for {{name}}",
        "door": "Gate",
        "to": "Open @:door",
    }
    shown = under_node("vue", translated(monkeypatch, tmp_path, ".json", json.dumps(messages)), ["n", "to"])
    assert_all_suit(shown, ["n"], has_forms=False)
    assert_all_suit({"de": shown["de"]}, ["n"])
    assert all(by_key["to"][0].endswith(" Gate") for by_key in shown.values())


@pytest.mark.slow
def test_java(monkeypatch, tmp_path):
    content = (
        f"plain={{0}} {NOUN}s for {{1}}\n"
        f"choice={{0,choice,0#{{0}} {NOUN}s|1#One {NOUN}|1<{{0}} {NOUN}s}} for {{1}}\n"
        "quoted=Type '{'name'}' for {1}, it''s short\n"
    )
    files = translated(monkeypatch, tmp_path, ".properties", content)
    lines = run("java", RUNTIMES / "Render.java", ",".join(map(str, COUNTS)), *files.values()).stdout.splitlines()
    assert len(lines) == 3 * len(COUNTS) * len(files)
    for path, key, count, text in (line.split("\t") for line in lines):
        if key == "quoted":
            assert text.endswith(" Type {name} de l'Ida, it's short")
        else:
            language = Path(path).stem
            assert_suits(text, language, int(count), has_forms=(key, language) == ("choice", "de"))


def test_gettext(monkeypatch, tmp_path):
    one, other = f"One {NOUN} for %(name)s", f"%(n)d {NOUN}s for %(name)s"
    content = (
        'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'
        f'#, python-format\nmsgid "{one}"\nmsgid_plural "{other}"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    )
    for language, path in translated(monkeypatch, tmp_path, ".pot", content).items():
        run("msgfmt", "--check-format", "--use-fuzzy", "-o", compiled := path.with_suffix(".mo"), path)
        with compiled.open("rb") as stream:
            catalog = gettext.GNUTranslations(stream)
        for count in COUNTS:
            assert_suits(catalog.ngettext(one, other, count) % {"n": count, "name": "Ida"}, language, count)


QT = """<TS version="2.1" language="{}"><context><name>A</name><message numerus="yes">
<source>%n map(s) for %1</source><translation type="unfinished"/></message></context></TS>"""


@pytest.mark.slow
@pytest.mark.parametrize("language", [*LANGUAGES, "tr", "cs", "pl", "lv", "ga", "ro", "sl", "lt", "he", "hu"])
def test_qt(monkeypatch, tmp_path, language):
    """Qt's converter writes its own rule into a PO file, by which the forms are then chosen."""
    path = translated(monkeypatch, tmp_path, ".ts", QT.format(language), [language])[language]
    assert "plural" not in (done := run("lrelease", path)).stdout + done.stderr
    run("lconvert", "-o", converted := tmp_path / "qt.po", path)
    rule = re.search(r"nplurals=(\d); plural=(.*?);?\\n", converted.read_text())
    forms = re.findall("<numerusform>(.*?)</", path.read_text())
    theirs, ours = gettext.c2py(rule[2]), gettext.c2py(qt_plural_forms(language).partition("plural=")[2])
    assert len(forms) == int(rule[1])
    assert [ours(count) for count in range(300)] == [theirs(count) for count in range(300)]
    for count in COUNTS if language in LANGUAGES else ():
        assert_suits(forms[theirs(count)].replace("%n", str(count)).replace("%1", "Ida"), language, count)


@pytest.mark.slow
def test_android(monkeypatch, tmp_path):
    count = '<xliff:g id="amount">%1$s</xliff:g>'
    content = (
        '<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2"><plurals name="n">'
        f'<item quantity="one">One {NOUN} for %2$s</item><item quantity="other">{count} {NOUN}s for %2$s</item>'
        "</plurals></resources>"
    )
    for language, path in translated(monkeypatch, tmp_path, ".xml", content).items():
        (folder := tmp_path / language / "values").mkdir(parents=True)
        run("aapt2", "compile", shutil.copy(path, folder / "strings.xml"), "-o", folder)
        forms = dict(re.findall(r'(\w+)="(.*)"', run("aapt2", "dump", "apc", *folder.glob("*.flat")).stdout))
        for number in COUNTS:
            text = forms.get(Locale(language).plural_form(number), forms["other"])
            assert_suits(text.replace("%1$s", str(number)).replace("%2$s", "Ida"), language, number)
