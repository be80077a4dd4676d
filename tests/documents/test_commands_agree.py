"""What `translate` calls sound, `check` passes and `fix` leaves alone, in every format."""

import os
import random
import re
from itertools import product
from pathlib import Path

import pytest

from catalogs import WITH_IDS, corpus_of, source_file, translated_file, translations
from samples import write
from scripted import translator, umlauts
from termloom import InputError, check_corpus, fix_corpus
from termloom_data.repair.repairer import Repairer
from termloom_data.text.placeholders import prose_of

WORDS = ["Load", "the", "new", "folder", "folders", "page", "now.", "Then", "R&D", "1,024", "7", "a.b", "l'eau"]
PARTS = [
    "%s",
    "%d",
    "{name}",
    "{0}",
    "<b>bold folder</b>",
    "<br/>",
    "`ls -l`",
    "https://example.org/x",
    "\n",
    '"so"',
]
CHOICES = [
    "{n, plural, =0 {no folder} one {one folder} other {# folders}}",
    "{who, select, me {my page} other {{m, plural, one {{m} page} other {{m} pages}}}}",
]
XLIFF_CODES = ['<x id="{}"/>', '<g id="{}">the folder</g>', '<ph id="{}">%s</ph>', '<mrk mtype="term">page</mrk>']
XLIFF_CODES += [
    '<bpt id="{0}">&lt;i></bpt>new page<ept id="{0}">&lt;/i></ept>',
    '<bx id="{0}"/>folder<ex id="{0}"/>',
]
MARKUP = {
    "a.md": ["**new folder**", "[the page](u)", "`code`", r"\*", "[^1]", "<kbd>+</kbd>"],
    "a.html": [
        "<b>new folder</b>",
        '<a href="u" title="A page">the page</a>',
        "<br>",
        "<kbd>+</kbd>",
        "&lt;b&gt;",
    ],
}
GLOSSARY = "source\ttarget\tstatus\nfolder\t{}\t\npage\t{}\t\npage\tpäge\tforbidden\n"
TERMS = {"de": ("Ordner", "Blatt"), "ru": ("папка", "лист")}


def text_of(draw, pool):
    return " ".join(["Open it", *(draw.choice(draw.choice([WORDS, pool])) for _ in range(draw.randint(1, 6)))])


def erring(draw):
    """Return a model that drops, repeats or invents a word in some of the texts, each time that it gets them."""
    salt = draw.random()

    def answer(text):
        own, words = random.Random(f"{salt}{text[7:16]}"), umlauts(text).split()
        if own.random() < 0.3:
            place = own.randrange(len(words))
            words[place : place + 1] = own.choice([[], ["%s"], ["99"], ["päge"], words[:2]])
        return " ".join(words)

    return answer


def letters(text):
    """Return what a source has in common with itself in another command's output, with its codes or without."""
    return "".join(filter(str.isalpha, prose_of(text)))


def require_agreement(engine, source, out, files, glossary, encoder, **options):
    """Translate, and return how many texts were sound and how many were not."""
    report = engine.translate_files(source, out, retranslate=True)
    results = [unit.result for unit in report.translations]
    flagged = {letters(result.source) for result in results if result.unmet}

    def is_flagged(text):
        return letters(text) in flagged

    audit = check_corpus(files, glossary, drafts=True, ignore=["inconsistent"], **options)
    assert [finding for finding in audit.findings if not is_flagged(finding.source)] == []
    repairs = fix_corpus(files, glossary, out.with_name(f"fixed-{out.name}"), model=str(encoder), **options).pairs
    touched = (pair.repair for pair in repairs if pair.repair.changes or pair.repair.left)
    assert [repair for repair in touched if not is_flagged(repair.source)] == []
    return sum(not result.unmet for result in results), report.needing_a_look


SLOW = [("a.xcstrings", "ru"), ("a.yml", "ru"), ("a.ftl", "ru"), ("a.resx", "ru"), ("a.resx", "de")]


@pytest.mark.parametrize(
    ("name", "language"),
    [
        pytest.param(*case, marks=[pytest.mark.slow] if case in SLOW else [])
        for case in product([*WITH_IDS, "codes.xlf", *MARKUP], TERMS)
    ],
)
def test_on_seeded_files(monkeypatch, tmp_path, encoder, name, language):
    draw, out = random.Random(name + language), tmp_path / name
    if name in MARKUP:
        texts = [text_of(draw, MARKUP[name]).replace("R&D", "and") for _ in range(40)]
        source = write(
            tmp_path / "en" / name, "\n\n".join(texts if name == "a.md" else map("<p>{}</p>".format, texts))
        )
    elif name == "codes.xlf":
        source = source_file(tmp_path, "one.xlf", {f"k{number}": "TEXT" for number in range(40)})
        ids = iter(range(1000))
        texts = (
            re.sub(
                r"<\w+ id=\"\{.*?(?:/>|</(?:g|ph|ept)>)(?:folder<ex[^>]*>)?",
                lambda code: code[0].format(next(ids)),
                text_of(draw, XLIFF_CODES).replace("R&D", "and"),
            )
            for _ in range(40)
        )
        write(source, re.sub("TEXT", lambda _: next(texts), source.read_text()))
    else:
        texts = {f"k{number}": text_of(draw, PARTS + CHOICES).replace("'", "’") for number in range(40)}
        source = source_file(tmp_path, name, texts)
    glossary = write(tmp_path / "terms.tsv", GLOSSARY.format(*TERMS[language]))
    engine = translator(monkeypatch, erring(draw), tgt=language, glossary=glossary)
    files = [out] if name == "codes.xlf" else corpus_of(source, out)
    sound, flagged = require_agreement(engine, source, out, files, glossary, encoder, src="en", tgt=language)
    assert sound >= 10 and flagged


def real_files():
    """Return some catalogs of the benchmarks' data. With no data, the test is skipped."""
    data = Path(os.environ.get("TERMLOOM_DATA", "none"))
    found = [*data.glob("mozilla-vpn/2026/de/mozillavpn.xliff"), *data.glob("formats/*.po")]
    found += sorted(data.glob("sap-documents/xliff/*.xlf"))[:3]
    return found


@pytest.mark.parametrize("path", real_files(), ids=lambda path: path.name)
def test_on_real_files(monkeypatch, tmp_path, encoder, path):
    language = re.search(r"""(?:target-language=["']|Language: )([a-z]+)""", path.read_text())[1]
    glossary = write(tmp_path / "terms.tsv", "server\tXerver\nfile\tXile\n")
    engine, out = (
        translator(monkeypatch, erring(random.Random(0)), tgt=language, glossary=glossary),
        tmp_path / path.name,
    )
    assert require_agreement(engine, path, out, [out], glossary, encoder, src="en", tgt=language)[0]


SOURCES = {"a1": "Anna opens the new page.", "a2": "Peter checks the list."}
FIXED = {"a1": "Anna öffnet das neue Blatt.", "a2": "Peter prüft die Liste."}
DRAFTS = FIXED | {"a1": "Anna öffnet die neue Seite."}


@pytest.fixture
def fix(tmp_path):
    glossary = write(tmp_path / "terms.tsv", "source\ttarget\tstatus\npage\tBlatt\t\npage\tSeite\tforbidden\n")
    return lambda files, out: fix_corpus(files, glossary, out, src="en", tgt="de")


@pytest.mark.parametrize("name", WITH_IDS)
def test_fix_rewrites_each_format(fix, tmp_path, name):
    source, out = source_file(tmp_path, name, SOURCES), translated_file(tmp_path, name, SOURCES, DRAFTS)
    fix(corpus_of(source, out), out)
    assert (translations(out), out.read_text().count("On a")) == (FIXED, 0 if name == "a.json" else 2)


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.md", "# {a2}\n\n- {a1}[^1]\n"),
        ("a.html", '<p title="x">{a2}<p><img alt="{a1}"><p>{a1}<br>'),
        ("a.txt", "\ufeff{a1}\r\n{a2}\r\n{a1}"),
    ],
)
def test_fix_rewrites_pages_and_lines(fix, tmp_path, name, form):
    source, draft = (
        write(tmp_path / side / name, form.format(**texts)) for side, texts in (("en", SOURCES), ("de", DRAFTS))
    )
    fix([source, draft], tmp_path / name)
    assert (tmp_path / name).read_bytes() == form.format(**FIXED).encode()


def test_fix_leaves_what_trados_has_deleted(fix, tmp_path):
    deleted = '<mrk mtype="x-sdl-deleted">Seite</mrk>'
    file = translated_file(
        tmp_path,
        "one.xlf",
        SOURCES | {"a3": SOURCES["a1"]},
        {"a1": "X das neue Blatt.", "a3": "X die neue Seite."},
    )
    write(file, file.read_text().replace("X ", f"{deleted}Anna öffnet "))
    assert [len(pair.repair.changes) for pair in fix(file, file).pairs] == [0, 1]
    assert file.read_text().count(f"{deleted}Anna öffnet das neue Blatt.") == 2


@pytest.mark.parametrize("in_place", [True, False])
def test_an_edit_made_while_fix_runs_stays(fix, monkeypatch, tmp_path, in_place):
    sources, repair = dict.fromkeys("ab", SOURCES["a1"]), Repairer.repair
    file = translated_file(tmp_path, "a.po", sources, dict.fromkeys("ab", DRAFTS["a1"]))
    out = file if in_place else tmp_path / "out" / "de" / "a.po"

    def edit_and_repair(repairer, pairs):
        translated_file(out.parents[1], "a.po", sources, {"a": "Von Hand", "b": DRAFTS["a1"]})
        return repair(repairer, pairs)

    monkeypatch.setattr(Repairer, "repair", edit_and_repair)
    if in_place:
        fix(file, out)
        assert translations(out) == {"a": "Von Hand", "b": FIXED["a1"]}
    else:
        with pytest.raises(InputError, match="changed while"):
            fix(file, out)
        assert (translations(out)["a"], translations(out.with_name("a.rescued.po"))["a"]) == (
            "Von Hand",
            FIXED["a1"],
        )


def test_fix_keeps_a_copy_of_an_output_that_it_didn_t_write(fix, tmp_path):
    file = translated_file(tmp_path, "a.po", SOURCES, DRAFTS)
    out = translated_file(tmp_path / "out", "a.po", SOURCES, {"a1": "Von Hand"})
    fix(file, out)
    fix(translated_file(tmp_path, "a.po", SOURCES, {"a1": DRAFTS["a1"]}), out)
    assert sorted(path.name for path in out.parent.iterdir()) == ["a.before.po", "a.po"]
    assert translations(out.with_name("a.before.po")) == {"a1": "Von Hand"}
