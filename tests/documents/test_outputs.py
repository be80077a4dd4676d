"""What an output has already, or gets from a person during a run, is never lost. Nor is the run's own work."""

import errno
import gzip
import json
import random
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import polib
import pytest

from catalogs import BILINGUAL, KEYED, WITH_IDS, source_file, translated_file, translations
from samples import EN_DE, write
from scripted import translator, umlauts
from termloom import InputError, TermloomError, Translator
from termloom.translating import files, merging
from termloom_models.translation.backends import BACKENDS
from termloom_models.translation.backends.backend import NoModel

SOURCES = {"a1": "Load cards", "a2": "Stop now", "b1": "Go on"}
MANY = {f"{'abc'[number % 3]}{number}": f"Load card {number}" for number in range(40)}
PAGE = "".join(f"{text}\n\n" for text in MANY.values())


def is_inside(part, whole):
    """Return whether a text can be made from another by adding to it alone."""
    remaining = iter(whole)
    return all(character in remaining for character in part)


def stopping_at(text):
    def answer(asked):
        if asked == text:
            raise KeyboardInterrupt
        return umlauts(asked)

    return answer


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("name", WITH_IDS)
def test_an_output_is_only_added_to(monkeypatch, tmp_path, name, seed):
    draw = random.Random(seed)
    keys, old_keys = (draw.sample(sorted(MANY)[::4], draw.randint(least, 8)) for least in (1, 0))
    theirs = {key: draw.choice(["", f"Schön {key}", f"Schön {key}"]) for key in old_keys}
    source = source_file(tmp_path, name, {key: MANY[key] for key in keys})
    out, approved = (
        translated_file(tmp_path, name, MANY, theirs),
        {key: text for key, text in theirs.items() if text},
    )
    if seed % 2:
        write(out, out.read_bytes().replace(b"\n", b"\r\n"))
    before, engine = out.read_bytes(), translator(monkeypatch)
    report = engine.translate_files(source, out)
    after = out.read_bytes()
    new = {key: umlauts(MANY[key]) for key in set(keys) - approved.keys()}
    assert translations(out) == new | approved
    assert (report.from_model, report.needing_a_look) == (len(new), 0)
    assert "" in theirs.values() or is_inside(before, after)
    assert all(f"On {key}".encode() in after for key in old_keys if name != "a.json")
    assert not seed % 2 or not before or after.count(b"\n") == after.count(b"\r\n")
    assert (engine.translate_files(source, out).from_model, out.read_bytes()) == (0, after)


@pytest.mark.parametrize("name", WITH_IDS)
def test_retranslating_replaces_the_translations_and_keeps_the_rest(monkeypatch, tmp_path, name):
    source = source_file(tmp_path, name, {"a1": SOURCES["a1"]})
    out = translated_file(tmp_path, name, SOURCES, {"a1": "Alt"})
    write(out, out.read_text().replace("On a1", "Agreed"))
    translator(monkeypatch).translate_files(source, out, retranslate=True)
    assert (translations(out), "Agreed" in out.read_text()) == ({"a1": "Löäd cärds"}, name != "a.json")


@pytest.mark.parametrize("retranslate", [False, True])
@pytest.mark.parametrize("name", WITH_IDS)
def test_an_edit_made_during_the_run_is_merged(monkeypatch, tmp_path, name, retranslate):
    source = source_file(tmp_path, name, SOURCES)
    out = translated_file(tmp_path, name, SOURCES, {"a1": "Alt" if retranslate else ""})

    def answer(text):
        translated_file(tmp_path, name, SOURCES, {"a1": "Von Hand"})
        return umlauts(text)

    report = translator(monkeypatch, answer).translate_files(source, out, retranslate=retranslate)
    assert (translations(out), report.from_model) == ({"a1": "Von Hand", "a2": "Stöp nöw", "b1": "Gö ön"}, 2)


def test_an_edit_of_a_file_that_is_translated_in_place_is_merged(monkeypatch, tmp_path):
    file = translated_file(tmp_path, "a.po", SOURCES, dict.fromkeys(SOURCES, ""))

    def answer(text):
        translated_file(tmp_path, "a.po", SOURCES, {"b1": "", "a1": "Von Hand"})
        return umlauts(text)

    translator(monkeypatch, answer).translate_files(file, file)
    assert translations(file) == {"b1": "Gö ön", "a1": "Von Hand"}


@pytest.mark.parametrize(("name", "content"), [("a.json", '{"a": {"a1": "Load"}}'), ("a.md", "Load\n")])
def test_an_edit_that_can_t_be_merged_stays_and_the_work_is_rescued(monkeypatch, tmp_path, name, content):
    source, out = write(tmp_path / "en" / name, content), tmp_path / name
    engine = translator(monkeypatch, lambda text: write(out, "{ Halb") and umlauts(text))
    with pytest.raises(InputError, match=r"work is in .*a\.rescued\."):
        engine.translate_files(source, out)
    assert (out.read_text(), next(tmp_path.glob("a.rescued.*")).read_text()) == (
        "{ Halb",
        content.replace("Load", "Löäd"),
    )


def test_a_full_disk_names_the_output_and_the_rescue(monkeypatch, tmp_path):
    def full(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(merging, "write_bytes", full)
    with pytest.raises(TermloomError, match=r"de\.po: No space left.*de\.rescued\.po"):
        translator(monkeypatch).translate_files(source_file(tmp_path, "a.po", SOURCES), tmp_path / "de.po")
    assert len(translations(tmp_path / "de.rescued.po")) == 3


@pytest.mark.parametrize("name", WITH_IDS)
def test_a_stopped_run_keeps_its_finished_units_and_the_next_goes_on(monkeypatch, tmp_path, name):
    source, out, asked = source_file(tmp_path, name, dict(sorted(MANY.items()))), tmp_path / name, []
    with pytest.raises(KeyboardInterrupt):
        translator(monkeypatch, stopping_at(MANY[max(MANY)])).translate_files(source, out)
    finished = translations(out)
    assert (len(finished), finished) == (32, {key: umlauts(MANY[key]) for key in finished})
    translator(monkeypatch, lambda text: asked.append(text) or umlauts(text)).translate_files(source, out)
    assert (len(asked), translations(out)) == (8, {key: umlauts(text) for key, text in MANY.items()})


def test_a_long_run_saves_as_it_goes(monkeypatch, tmp_path):
    monkeypatch.setattr(files, "time", SimpleNamespace(monotonic=lambda: 100 * len(seen)))
    source, out, seen = source_file(tmp_path, "a.json", MANY), tmp_path / "a.json", []
    translator(
        monkeypatch, lambda text: seen.append(out.exists() and len(translations(out))) or umlauts(text)
    ).translate_files(source, out)
    assert (seen[-1], len(translations(out))) == (32, 40)


def test_a_stopped_page_goes_on_too(monkeypatch, tmp_path):
    source, out, asked = write(tmp_path / "en.md", PAGE), tmp_path / "de.md", []
    with pytest.raises(KeyboardInterrupt):
        translator(monkeypatch, stopping_at("Load card 39")).translate_files(source, out)
    translator(monkeypatch, lambda text: asked.append(text) or umlauts(text)).translate_files(source, out)
    assert (len(asked), out.read_text()) == (8, umlauts(PAGE))
    with pytest.raises(KeyboardInterrupt):
        translator(monkeypatch, stopping_at("Load card 39")).translate_files(source, out)
    assert out.read_text() == umlauts(PAGE)


@pytest.mark.parametrize("ending", ["md", "html"])
def test_a_page_is_written_anew_until_someone_edits_it(monkeypatch, tmp_path, ending):
    engine, out = translator(monkeypatch), tmp_path / "de" / f"a.{ending}"
    for text in ("Load", "Stop"):
        write(tmp_path / "en" / out.name, text)
        engine.translate_files(tmp_path / "en", out.parent)
    assert out.read_text() == "Stöp"
    write(out, "Halt")
    write(tmp_path / "en/b.md", "Go")
    with pytest.raises(InputError, match=rf"a\.{ending}: it has been edited.*--retranslate"):
        engine.translate_files(tmp_path / "en", out.parent)
    assert (out.read_text(), (tmp_path / "de/b.md").read_text()) == ("Halt", "Gö")
    engine.translate_files(tmp_path / "en", out.parent, retranslate=True)
    assert out.read_text() == "Stöp"


def test_an_output_of_another_language_is_replaced_only_on_request_and_with_a_copy(monkeypatch, tmp_path):
    source, out = source_file(tmp_path, "a.po", SOURCES), translated_file(tmp_path, "a.po", SOURCES, {"a1": "Alt"})
    before, engine = out.read_text(), translator(monkeypatch, tgt="fr")
    with pytest.raises(InputError, match="--retranslate"):
        engine.translate_files(source, out)
    engine.translate_files(source, out, retranslate=True)
    assert (out.with_name("a.before.po").read_text(), translations(out)["a1"]) == (before, "Löäd cärds")


@pytest.mark.parametrize("name", ["one.xlf", "two.xlf"])
def test_a_translation_of_a_reworded_source_stays_and_is_reported(monkeypatch, tmp_path, name, caplog):
    out = translated_file(tmp_path, name, SOURCES, {"a1": "Alt", "a2": ""})
    source = source_file(tmp_path, name, {"a1": "Load nothing", "a2": "Stop later"})
    assert translator(monkeypatch).translate_files(source, out).needing_a_look == 1
    assert (translations(out), "another source" in caplog.text) == ({"a1": "Alt", "a2": "Stöp läter"}, True)
    assert ("Load cards" in out.read_text(), "Stop later" in out.read_text()) == (True, True)


@pytest.mark.parametrize("name", ["a.json", "a.xml"])
def test_a_file_with_one_language_is_stale_by_what_an_earlier_run_saw(monkeypatch, tmp_path, name, caplog):
    out, engine = translated_file(tmp_path, name, SOURCES, {"a1": "Alt"}), translator(monkeypatch)
    assert engine.translate_files(source_file(tmp_path, name, SOURCES), out).needing_a_look == 0
    source = source_file(tmp_path, name, SOURCES | {"a1": "Load nothing"})
    assert [engine.translate_files(source, out).needing_a_look for _ in range(2)] == [1, 1]
    assert (translations(out)["a1"], 'another source, "Load cards"' in caplog.text) == ("Alt", True)
    write(out, out.read_text().replace("Alt", "Neu"))
    assert engine.translate_files(source, out).needing_a_look == 0


def test_units_are_found_in_a_renamed_file_and_in_another_group(monkeypatch, tmp_path):
    out = translated_file(tmp_path, "one.xlf", SOURCES, {"a1": "Alt"})
    text = out.read_text().replace('original="a"', 'original="de/a"')
    write(out, text.replace("<body>", '<body><group id="g">').replace("</body>", "</group></body>"))
    translator(monkeypatch).translate_files(source_file(tmp_path, "one.xlf", SOURCES), out)
    assert (translations(out), out.read_text().count("<file")) == (
        {"a1": "Alt", "a2": "Stöp nöw", "b1": "Gö ön"},
        1,
    )


@pytest.mark.parametrize("name", BILINGUAL)
def test_a_translation_that_the_source_file_has_goes_before_the_model_s(monkeypatch, tmp_path, name):
    source = translated_file(tmp_path / "new", name, SOURCES, {"a1": "Neu", "a2": "Neu", "b1": "Neu"})
    out = translated_file(tmp_path, name, SOURCES, {"a1": "Alt", "a2": ""})
    translator(monkeypatch).translate_files(source, out)
    assert translations(out) == {"a1": "Alt", "a2": "Neu", "b1": "Neu"}


def test_an_obsolete_entry_comes_back_with_its_translation(monkeypatch, tmp_path):
    source = source_file(tmp_path, "a.po", SOURCES)
    out = translated_file(tmp_path, "a.po", SOURCES, {"b1": "Weiter"})
    write(out, out.read_text() + '\n# Agreed\n#~ msgctxt "a1"\n#~ msgid "Load cards"\n#~ msgstr "Alt"\n')
    translator(monkeypatch).translate_files(source, out)
    assert (translations(out)["a1"], polib.pofile(out).obsolete_entries()) == ("Alt", [])
    if shutil.which("msgfmt"):
        subprocess.run(["msgfmt", "-o", "/dev/null", out], check=True)


def test_android_s_new_file_has_no_untranslatable_string(fill):
    kept = '<resources>\n<string name="a">{}</string>\n<string name="b">@string/a</string>\n</resources>'
    source = kept.format("Load").replace(
        "\n",
        '\n<string name="app" translatable="false">Cloud</string>\n'
        '<string-array name="l" translatable="false"><item>one</item></string-array>\n',
        1,
    )
    assert fill("a.xml", source) == kept.format("Löäd")


def test_android_s_output_gets_the_namespace_and_no_untranslatable_string(fill, tmp_path):
    write(
        tmp_path / "out/a.xml",
        '<resources>\n<string-array name="l"><item>Eins</item></string-array>\n</resources>',
    )
    text = fill(
        "a.xml",
        '<resources xmlns:xliff="urn:x">\n<string name="app" translatable="false">Cloud</string>\n'
        '<string-array name="l"><item>One</item><item>Two</item></string-array>\n'
        '<string name="a">Load <xliff:g>%s</xliff:g></string>\n</resources>',
    )
    assert text == (
        '<resources xmlns:xliff="urn:x">\n'
        '<string-array name="l"><item>Eins</item><item>Twö</item></string-array>\n'
        '<string name="a">Löäd <xliff:g>%s</xliff:g></string>\n</resources>'
    )


@pytest.mark.parametrize(
    ("theirs", "expected", "flagged"),
    [
        ({}, {"n_one": "A cärd", "n_other": "Cärds", "a": {"b": "Gö"}}, 0),
        ({"n_one": "Karte", "a": None}, {"n_one": "Karte", "a": None}, 2),
        ({"a.b": "Los", "n_one": "", "n_other": ""}, {"a.b": "Los", "n_one": "A cärd", "n_other": "Cärds"}, 0),
        ({"a": {"b": None, "c": 1}, "n_other": 5}, {"a": {"b": "Gö", "c": 1}, "n_other": 5}, 1),
    ],
)
def test_json_of_another_shape_gets_no_key_twice(fill, tmp_path, theirs, expected, flagged):
    write(tmp_path / "out/a.json", json.dumps(theirs))
    text = fill("a.json", '{"n_one": "A card", "n_other": "Cards", "a": {"b": "Go"}}')
    assert (sorted(json.loads(text, object_pairs_hook=list)), fill.report.needing_a_look) == (
        sorted(json.loads(json.dumps(expected), object_pairs_hook=list)),
        flagged,
    )


def test_a_compressed_output_behind_a_link_is_merged_into(monkeypatch, tmp_path):
    plain = translated_file(tmp_path, "a.po", SOURCES, {"a1": "Alt"})
    real, link = write(tmp_path / "real.po.gz", gzip.compress(plain.read_bytes())), tmp_path / "de.po.gz"
    real.chmod(0o640)
    link.symlink_to(real)
    translator(monkeypatch).translate_files(source_file(tmp_path, "a.po", SOURCES), link)
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert translations(write(plain, gzip.decompress(real.read_bytes()))).keys() == SOURCES.keys()


@pytest.mark.parametrize("name", KEYED)
def test_a_failed_translation_replaces_none(monkeypatch, tmp_path, name):
    monkeypatch.setitem(BACKENDS, "none:", lambda name, options: NoModel(EN_DE))
    engine = Translator("none:", memory=write(tmp_path / "m.tsv", "en\tde\nStop now\tHalt\n"))
    out = translated_file(tmp_path, name, SOURCES, {"a1": "Alt"})
    report = engine.translate_files(source_file(tmp_path, name, SOURCES), out, retranslate=True)
    assert (translations(out), report.from_memory, report.needing_a_look) == ({"a1": "Alt", "a2": "Halt"}, 1, 2)


@pytest.mark.parametrize("name", ["a.po", "a.json", "a.md"])
def test_what_retranslating_replaces_is_kept(monkeypatch, tmp_path, caplog, name):
    if name == "a.md":
        source, out = write(tmp_path / name, "Go on\n"), write(tmp_path / "de.md", "Weiter\n")
    else:
        source, out = (
            source_file(tmp_path, name, SOURCES),
            translated_file(tmp_path, name, SOURCES, {"b1": "Weiter"}),
        )
    before = out.read_bytes()
    translator(monkeypatch).translate_files(source, out, retranslate=True)
    assert b"Weiter" not in out.read_bytes()
    assert Path(caplog.text.partition("is kept in ")[2].partition(".\n")[0]).read_bytes() == before


def test_a_list_that_has_grown_needs_a_look(monkeypatch, tmp_path):
    source, out = (
        write(tmp_path / "en.json", '{"a": ["New", "Go"]}'),
        write(tmp_path / "de.json", '{"a": ["Los"]}'),
    )
    assert translator(monkeypatch).translate_files(source, out).needing_a_look == 1


def test_a_space_is_a_translation(monkeypatch, tmp_path):
    source, out = write(tmp_path / "en.json", '{"a": "of"}'), write(tmp_path / "ja.json", '{"a": " "}')
    translator(monkeypatch, tgt="ja").translate_files(source, out)
    assert out.read_text() == '{"a": " "}'
