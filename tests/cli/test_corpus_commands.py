import json
import subprocess
import sys

import pytest

import toy

EN_DE = ("--src", "en", "--tgt", "de")


@pytest.fixture
def tiny(encoder):
    """The options that select the tiny encoder."""
    return "--preset", "cpu", "--model", encoder


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def test_filter_accounts_for_every_line_and_keeps_the_text_as_written(cli, tiny, tmp_path):
    good = ("Anna  opens the old file. ", "Anna öffnet die alte Datei.")
    files = toy.write_corpus(
        tmp_path, [good, ("", "leer"), good, ("Peter sends the map.", "Maria löscht grüne Taste")]
    )
    out = tmp_path / "out"
    assert cli("filter", *files, *EN_DE, "--out", out, *tiny).returncode == 0
    assert [(out / name).read_text() for name in ("kept.en", "kept.de")] == [f"{text}\n" for text in good]
    rejected = json_lines((out / "rejected.jsonl").read_text())
    assert [(row["line"], row["reason"]) for row in rejected] == [
        (2, "empty"),
        (3, "duplicate"),
        (4, "low_similarity"),
    ]
    assert rejected[2]["source"] == "Peter sends the map."
    cli("filter", *files, *EN_DE, "--out", out, "--no-similarity")
    assert json.loads((out / "summary.json").read_text())["kept"] == 2


def test_filter_repairs_counts_excludes_and_scores(cli, tmp_path):
    rows = [("Tom &amp; Anna\x00 open the file", "Tom und Anna Ã¶ffnen die Datei"), *toy.pairs(2)]
    files, out = toy.write_corpus(tmp_path, rows), tmp_path / "out"
    (tmp_path / "test.de").write_text(rows[1][1])
    done = cli("filter", *files, *EN_DE, "--out", out, "--no-similarity", "--exclude", tmp_path / "test.de")
    assert (out / "kept.en").read_text().splitlines() == ["Tom & Anna open the file", rows[2][0]]
    assert (out / "kept.de").read_text().startswith("Tom und Anna öffnen die Datei\n")
    repairs = json.loads((out / "summary.json").read_text())["repairs"]
    assert repairs == {"mojibake": 1, "html_entities": 1, "control_characters": 1}
    assert "1 repaired: mojibake" in done.stdout
    scores = [line.split("\t")[:2] for line in (out / "scores.tsv").read_text().splitlines()]
    assert scores == [["line", "reason"], ["1", ""], ["2", "test_set"], ["3", ""]]
    cli("filter", *files, *EN_DE, "--out", out, "--no-similarity", "--no-repair", "--no-language")
    assert (out / "kept.de").read_text() == files[1].read_text()


def test_filter_never_overwrites_its_input(cli, tmp_path):
    files = toy.write_corpus(tmp_path, toy.pairs(3) * 2, name="kept")
    done = cli("filter", *files, *EN_DE, "--out", tmp_path, "--no-similarity")
    assert (done.returncode, len(files[0].read_text().splitlines())) == (2, 6)
    assert "this is an input" in done.stderr


def test_align_prints_a_line_for_every_line(cli, tiny, tmp_path):
    (tmp_path / "pairs.txt").write_text("Anna opens file. ||| Datei. öffnet Anna\n\nno bars\nmap ||| Karte\n")
    done = cli("align", tmp_path / "pairs.txt", *EN_DE, *tiny, "--layer", 1, "--pretokenized")
    assert done.stdout == "0-2 1-1 2-0\n\n\n0-0\n"
    assert "line 3: left without links (malformed)" in done.stderr
    done = cli("align", tmp_path / "pairs.txt", *EN_DE, *tiny, "--layer", 1, "--words")
    assert done.stdout.startswith("Anna opens file . ||| Datei . öffnet Anna ||| 0-3 1-2 2-0 3-1\n")


def test_align_learns_from_the_corpus_and_keeps_what_it_learned(cli, tiny, tmp_path):
    arguments = "align", *toy.write_corpus(tmp_path, toy.pairs(20)), *EN_DE, *tiny, "--layer", 1
    first = cli(*arguments, "--quality", "accurate", "--tuned", tmp_path / "aligner.safetensors")
    again = cli(*arguments, "--tuned", tmp_path / "aligner.safetensors")
    assert first.stdout.startswith("0-0 1-1 2-2 3-3 4-4")
    assert first.stdout == again.stdout
    assert ["learned from" in done.stderr for done in (first, again)] == [True, False]


def test_mine_takes_verdicts_and_tells_what_changed(cli, tiny, tmp_path):
    files = toy.write_corpus(tmp_path, toy.pairs(100))
    arguments = "mine", *files, *EN_DE, *tiny, "--layer", 1, "--out", tmp_path / "all.tsv"
    cli(*arguments)
    (tmp_path / "review.tsv").write_text("invoice\tRechnung\tcorrected\tFaktura\nmap\t\trejected\n")
    (tmp_path / "termbase.tsv").write_text("key\tSchlüssel\n")
    verdicts = "--review", tmp_path / "review.tsv", "--glossary", tmp_path / "termbase.tsv"
    done = cli(*arguments, *verdicts, "--inconsistent", tmp_path / "rivals.tsv")
    assert "terms changed: 1 removed, 2 with another best translation" in done.stderr
    rivals = [line.split("\t")[:3] for line in (tmp_path / "rivals.tsv").read_text().splitlines()[1:]]
    assert rivals == [["key", "Schlüssel", "approved"], ["key", "Taste", "mined"]]
    (tmp_path / "terms.txt").write_text("Invoice\nmap\n")
    cli(*arguments, *verdicts, "--only", tmp_path / "terms.txt")
    rows = [line.split("\t")[:3] for line in (tmp_path / "all.tsv").read_text().splitlines()[1:]]
    assert rows == [["Invoice", "Faktura", "approved"]]


def test_mine_writes_a_glossary_or_just_the_listed_terms(cli, tiny, tmp_path):
    arguments = "mine", *toy.write_corpus(tmp_path, toy.pairs(100)), *EN_DE, *tiny, "--layer", 1
    assert cli(*arguments, "--out", tmp_path / "all.tsv").returncode == 0
    assert "\ninvoice\tRechnung\tmined\t" in (tmp_path / "all.tsv").read_text()
    (tmp_path / "terms.txt").write_text("Map\nunicorn\nVienna\n")
    done = cli(*arguments, "--only", tmp_path / "terms.txt", "--out", tmp_path / "some.tsv")
    rows = [line.split("\t")[:2] for line in (tmp_path / "some.tsv").read_text().splitlines()]
    assert rows == [["source", "target"], ["Map", "Karte"], ["Vienna", "Wien"]]
    assert "unicorn" in done.stderr
    (tmp_path / "terms.txt").write_text("unicorn\n")
    assert cli(*arguments, "--only", tmp_path / "terms.txt", "--out", tmp_path / "none.tsv").returncode == 0


def test_convert(cli, tmp_path):
    files = toy.write_corpus(tmp_path, toy.pairs(3))
    cli("convert", "corpus", *files, *EN_DE, "--out", tmp_path / "all.tsv")
    printed = json_lines(cli("convert", "corpus", tmp_path / "all.tsv", *EN_DE).stdout)
    assert [(row["source"], row["target"]) for row in printed] == toy.pairs(3)
    (tmp_path / "terms.tsv").write_text("de\ten\nTaste\tkey\nSchlüssel\tkey\n")
    printed = json_lines(cli("convert", "glossary", tmp_path / "terms.tsv", *EN_DE).stdout)
    assert [(row["source"], row["target"]) for row in printed] == [("key", "Taste"), ("key", "Schlüssel")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("filter toy.en short.de --out out", "toy.en has 3, short.de has 1"),
        ("filter toy.en gone.de --out out", "gone.de: no such file"),
        ("filter toy.en toy.de --out toy.en --no-similarity", "toy.en: this is a file"),
        ("filter toy.de toy.en --out out --no-similarity --max-length 3", "kept none of the 3 pairs"),
        ("filter toy.en toy.de --out out --max-ratio 0", "filter.max_ratio"),
        ("align toy.en toy.de --preset huge", "no preset 'huge'"),
        ("align toy.en toy.de --preset cpu --model ./gone", "align.model: there is no model folder"),
        ("align toy.en toy.de --quality best", "Use fast, default, accurate"),
        ("align toy.en toy.de --quality accurate --method argmax", "Leave out --method"),
        ("align toy.en toy.de --preset cpu --quality fast --threshold 0.1", "use --confidence"),
        ("filter toy.en toy.de --out out --exclude gone.en", "gone.en: no such file"),
        ("mine toy.en toy.de --out terms.tsv --review toy.en", "toy.en, line 1: a translation is needed"),
        ("mine toy.en toy.de --out terms.docx", "Use .tsv"),
        ("init project toy.en short.de", "Unequal line counts"),
        ("init project toy.en toy.de --set train.epoch=1", "unknown setting `train.epoch`"),
        ("init project toy.en toy.de --set train=3", "`train`"),
    ],
)
def test_bad_input_exits_with_2_and_a_message(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    toy.write_corpus(tmp_path, toy.pairs(3))
    (tmp_path / "short.de").write_text("eins\n")
    done = cli(*arguments.split(), *EN_DE)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", {"torch", "polars", "prefect", "spacy", "pydantic"}),
        ("filter toy.en toy.de --src en --tgt de --out out --no-similarity", {"torch", "prefect", "spacy"}),
    ],
)
def test_commands_load_only_what_they_need(tmp_path, arguments, unwanted):
    toy.write_corpus(tmp_path, toy.pairs(3))
    command = [sys.executable, "-X", "importtime", "-m", "termloom", *arguments.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & unwanted
