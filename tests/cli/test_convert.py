"""Reading and converting the files that users bring, through the commands."""

import gzip
import json
import unicodedata

import polib
import pytest

import toy
from samples import CATALOG, CHINESE, PAIRS, memory, pairs, senses, table, tmx, unit, workbook, write
from termloom import InputError, convert_corpus, filter_corpus
from termloom.corpora import filtering

EN_DE = ("--src", "en", "--tgt", "de")


def printed_pairs(done):
    assert done.returncode == 0, done.stderr
    return [(row["source"], row["target"]) for row in map(json.loads, done.stdout.splitlines())]


def records(path):
    return list(map(json.loads, path.read_text().splitlines()))


def test_decomposed_accents_are_composed(cli, tmp_path):
    path = write(tmp_path / "a.tsv", unicodedata.normalize("NFD", table(PAIRS)))
    for kind in ("corpus", "glossary"):
        assert printed_pairs(cli("convert", kind, path, *EN_DE)) == PAIRS


def test_an_empty_export_is_named(cli, tmp_path):
    for kind in ("corpus", "glossary"):
        assert "a.tsv: it has no" in cli("convert", kind, write(tmp_path / "a.tsv", "en\tde\n"), *EN_DE).stderr


def test_a_folder_or_a_pattern_gives_every_corpus_and_names_what_it_passes_over(cli, tmp_path):
    folder = tmp_path / "all [1]"
    files = {
        "a.tmx.gz": gzip.compress(memory(PAIRS[:1]).encode()),
        "b/news.de": "zwei\n", "b/news.en": "two\n", "b/news.fr": "deux\n",
        "c/de/help.txt": "drei\n", "c/en/help.txt": "three\n",
        "d/de.po": CATALOG, "d/de.mo": polib.pofile(CATALOG).to_binary(),
        "d/fr.po": CATALOG.replace("de_DE", "fr"), "d/other.po": CATALOG.replace("de_DE", "fr"),
        "e/1.txt": "four\tvier\n", "e/2.txt": "five\tfünf\n",
        "README.md": "Our memories\n", "logo.png": b"\x89PNG\0\0\0\r", ".git/x.tsv": "a\tb\n", "~$a.xlsx": "lock",
    }  # fmt: skip
    for name, content in files.items():
        write(folder / name, content)
    done = cli("convert", "corpus", folder, *EN_DE)
    sources = ["Open the file", "two", "three", "Open", "%d file", "%d files", "four", "five"]
    assert [source for source, _ in printed_pairs(done)] == sources
    assert "aren't read: README.md, b/news.fr, d/de.mo, logo.png" in done.stderr
    assert "by their paths, and aren't read: d/fr.po" in done.stderr
    assert "other.po: its header says Language: fr" in done.stderr
    assert printed_pairs(cli("convert", "corpus", tmp_path / "*" / "b" / "news.[de][en]", *EN_DE)) == [
        ("two", "zwei")
    ]
    assert printed_pairs(cli("convert", "corpus", folder / "e", *EN_DE)) == [("four", "vier"), ("five", "fünf")]
    assert "no file matches" in cli("convert", "corpus", tmp_path / "*.tmx", *EN_DE).stderr


def test_two_files_of_one_column_are_line_aligned_whatever_their_names(tmp_path):
    files = write(tmp_path / "a.csv", "one\ntwo, three\nfour\n"), write(tmp_path / "b.csv", "eins\nzwei\nvier\n")
    assert convert_corpus(files, src="en", tgt="de")[1] == ("two, three", "zwei")


def test_rows_read_are_rows_kept_and_rows_rejected(cli, tmp_path):
    write(tmp_path / "in" / "a.csv", "Title\nen,de\n" + "one,eins\ntwo,\n\nstray\nsix,sechs\nten,zehn\n")
    write(tmp_path / "in" / "b.po", CATALOG)
    out = "--out", tmp_path / "out.tmx", "--rejected", tmp_path / "left.jsonl"
    done = cli("convert", "corpus", tmp_path / "in", *EN_DE, *out)
    assert "Rows read: 13. Kept: 6." in done.stderr
    assert len(pairs(tmp_path / "out.tmx")) == 6
    expected = [
        ("a.csv", 1, "above_header"), ("a.csv", 4, "empty"), ("a.csv", 5, "empty"), ("a.csv", 6, "malformed"),
        ("b.po", 12, "fuzzy"), ("b.po", 16, "untranslated"), ("b.po", 19, "obsolete"),
    ]  # fmt: skip
    rejected = records(tmp_path / "left.jsonl")
    assert [(row["file"].rpartition("/")[2], row["line"], row["reason"]) for row in rejected] == expected
    summary = filter_corpus(
        tmp_path / "in", tmp_path / "clean", src="en", tgt="de", similarity=False, language=False, tmx=True
    )
    assert (summary["raw"], summary["kept"], sum(summary["rejected"].values())) == (13, 6, 7)
    assert [
        (row["file"], row["line"], row["reason"]) for row in records(tmp_path / "clean/rejected.jsonl")
    ] == expected
    assert pairs(tmp_path / "clean" / "kept.tmx") == pairs(tmp_path / "out.tmx")


def test_a_glossary_is_converted_without_its_damaged_row(cli, tmp_path):
    path = write(tmp_path / "a.tsv", table(PAIRS) + "page Seite\n")
    done = cli("convert", "glossary", path, *EN_DE)
    assert (printed_pairs(done), "a.tsv, line 4: a source term and its" in done.stderr) == (PAIRS, True)
    assert cli("convert", "glossary", write(path, "file\tDatei\npage Seite\n"), *EN_DE).returncode == 2


@pytest.mark.parametrize(
    ("tgt", "texts"), [("de", PAIRS), ("zh", CHINESE), ("de", [("file", "Datei"), ("page", "Seite")])]
)
@pytest.mark.parametrize("kind", ["corpus", "glossary"])
def test_swapped_languages_are_noticed(cli, tmp_path, kind, tgt, texts):
    path = write(tmp_path / "a.tsv", table(texts))
    assert "swapped" not in cli("convert", kind, path, "--src", "en", "--tgt", tgt).stderr
    assert (
        "look swapped. Exchange --src and --tgt" in cli("convert", kind, path, "--src", tgt, "--tgt", "en").stderr
    )


def test_two_locales_of_one_language(cli, tmp_path):
    path = write(tmp_path / "a.tmx", tmx(unit("en-GB", "colour", "en-US", "color"), unit("es", "a", "en-US", "b")))
    assert printed_pairs(cli("convert", "corpus", path, "--src", "en-US", "--tgt", "en-GB")) == [
        ("color", "colour")
    ]
    assert cli("convert", "corpus", path, "--src", "en", "--tgt", "EN").returncode == 2


@pytest.mark.parametrize(
    ("service", "head", "long_kept"), [("deepl", "", True), ("google", "", True), ("amazon", "en,de\n", False)]
)
def test_a_service_gets_one_sense_a_term_and_the_rest_are_summed_up(cli, tmp_path, service, head, long_kept):
    lines = [
        ("en", "de", "status"), ("file", "Feile", "mined"), ("file", "Akte", "forbidden"), ("file", "Datei", ""),
        ("file", "Dokument", ""), ("a, b", 'das "c"', ""), ("long", "ä" * 101, ""), ("longer", "ä" * 513, ""),
    ]  # fmt: skip
    path, out = write(tmp_path / "a.xlsx", workbook(A=lines)), tmp_path / "out.csv"
    done = cli("convert", "glossary", path, "--src", "en-US", "--tgt", "de", "--format", service, "--out", out)
    assert out.read_text() == head + 'file,Datei\n"a, b","das ""c"""\n' + f"long,{'ä' * 101}\n" * long_kept
    (warning,) = [line for line in done.stderr.splitlines() if line.startswith("warning:")]
    assert all(count in warning for count in ("2 further_sense", "1 forbidden", "_bytes", "--rejected"))


def test_no_input_is_overwritten_and_a_failure_leaves_the_earlier_output(cli, tmp_path):
    source, out = write(tmp_path / "in" / "a.tmx", memory(PAIRS * 2000)), write(tmp_path / "out.tsv", "earlier")
    (tmp_path / "link.tmx").hardlink_to(source)
    for given, output in ((source, source), (source.parent, source), (source, tmp_path / "link.tmx")):
        assert "this is an input" in cli("convert", "corpus", given, *EN_DE, "--out", output).stderr
    write(source, source.read_bytes()[:-20])
    for options in ((), ("--out", out, "--rejected", tmp_path / "left.jsonl")):
        done = cli("convert", "corpus", source, *EN_DE, *options)
        assert (done.returncode, done.stdout, "cut off" in done.stderr) == (2, "", True)
    assert (out.read_text(), {path.name for path in tmp_path.iterdir()}) == (
        "earlier",
        {"in", "out.tsv", "link.tmx"},
    )


def test_a_failed_filter_leaves_all_of_its_earlier_output(tmp_path, monkeypatch):
    def run(texts):
        path = write(tmp_path / "a.tsv", table(texts))
        filter_corpus(path, tmp_path / "out", src="en", tgt="de", similarity=False, language=False)

    def state():
        return {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}

    run(PAIRS)
    before = state()
    with pytest.raises(InputError, match="kept none"):
        run([("no translation", "")])
    monkeypatch.setattr(filtering, "write_filter_report", lambda *_: open(tmp_path))  # noqa: SIM115, PTH123
    with pytest.raises(IsADirectoryError):
        run(PAIRS[:1])
    assert state() == before


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--encoding", "base64"], "--encoding: 'base64' is no encoding"),
        (["--separator", "ab"], "--separator: 'ab' can't part cells"),
        (["--columns", "1"], "--columns: it needs two"),
        (["--columns", "1,9"], "it has no two columns 1 and 9"),
        (["--format", "deepl"], "--format deepl writes CSV"),
        (["--format", "bing"], "Use deepl, google, amazon"),
    ],
)
def test_bad_options_are_explained(cli, tmp_path, flags, message):
    done = cli("convert", "glossary", write(tmp_path / "a.tsv", table(PAIRS)), *EN_DE, *flags)
    assert (done.returncode, message in done.stderr) == (2, True)


def test_a_project_reads_a_memory_and_a_workbook_by_its_options(cli, copy, tmp_path):
    from projects import edit, redone
    from termloom import run_project
    from termloom_flows.config.project_file import load_project

    units = (unit("en", a, "de-CH", "nein", "de-DE", b) for a, b in toy.pairs(400))
    write(copy / "memories" / "all.tmx", tmx(*units).encode("utf-16"))
    sheet = [("en", "de-CH", "de-DE", "POS", "Note"), ("invoice", "Faktura", "Rechnung", "noun", "=billing")]
    book = write(copy / "termbase.xlsx", workbook(Old=sheet[:1], New=sheet))
    flags = "--glossary", book, "--set", "terms.read={sheet: New}", "--encoding", "cp1252", "--preset", "cpu"
    assert (
        cli("init", tmp_path / "new", copy / "memories", "--src", "en", "--tgt", "de-DE", *flags).returncode == 0
    )
    written = load_project(tmp_path / "new" / "termloom.yaml")
    assert (written.sources[0].name, written.sources[0].read.encoding) == ("memories", "cp1252")
    assert written.terms.read.locales == ("en", "de-DE")

    edit(copy, "languages", target="de-DE")
    edit(copy, "terms", glossary="termbase.xlsx", read={"sheet": 2})
    text = (copy / "termloom.yaml").read_text()
    (copy / "termloom.yaml").write_text(text.replace("- toy.en\n  - toy.de", "- memories"))
    assert load_project(copy / "termloom.yaml").sources[0].files == (copy / "memories" / "all.tmx",)
    assert not {"similarity", "align"} & redone(run_project(copy, "glossary"))
    first = senses(copy / "glossary.tsv")[0]
    assert (first.target, first.pos, first.note) == ("Rechnung", "noun", "=billing")
