"""A new format is a reader, any writers, and one entry in `FORMATS`."""

import gzip

import pytest

from samples import PAIRS, memory, pairs, write
from termloom import InputError, convert_corpus, convert_glossary
from termloom_data.formats.io.compression import write_text
from termloom_data.formats.io.lines import read_lines
from termloom_data.formats.kinds import FORMATS, FileFormat
from termloom_data.formats.segment import SIDES

EN_DE = {"src": "en", "tgt": "de"}
ARROWS = "".join(f"{source} => {target}\n" for source, target in PAIRS)


def read_arrows(sides):
    for number, line in enumerate(read_lines(sides.path, sides.clues), 1):
        yield number, SIDES, line.split(" => "), None


def write_arrow_pairs(path, rows, tags):
    write_text(path, map(" => ".join, rows))


def write_arrow_senses(path, senses, tags):
    write_arrow_pairs(path, ((sense.source, sense.target) for sense in senses), tags)


@pytest.fixture
def arrows(monkeypatch):
    entry = FileFormat([".arrows"], read_arrows, write_arrow_pairs, write_arrow_senses, counted_in="arrow")
    monkeypatch.setitem(FORMATS, "arrows", entry)


def test_without_its_entry_a_format_is_not_read(tmp_path):
    with pytest.raises(InputError, match="not a bilingual file"):
        convert_corpus(write(tmp_path / "a.arrows", ARROWS), **EN_DE)


def test_one_entry_reads_and_writes_corpora_and_glossaries(arrows, tmp_path):
    folder = write(tmp_path / "in" / "a.arrows.gz", gzip.compress(ARROWS.encode("cp1252"))).parent
    assert convert_corpus(folder, tmp_path / "corpus.arrows", **EN_DE) == PAIRS
    senses = convert_glossary(folder, tmp_path / "glossary.arrows", **EN_DE)
    assert [(sense.source, sense.target) for sense in senses] == PAIRS
    assert (tmp_path / "corpus.arrows").read_text() == (tmp_path / "glossary.arrows").read_text() == ARROWS


def test_its_damaged_rows_are_accounted_for(arrows, tmp_path, caplog):
    assert convert_corpus(write(tmp_path / "a.arrows", ARROWS + "no arrow\n"), **EN_DE) == PAIRS
    assert "a.arrows, arrow 4: left out (malformed)" in caplog.text


@pytest.mark.parametrize("name", ["a.xlf", "a.xml", "a.export"])
def test_xml_is_known_by_its_root_whatever_its_ending(tmp_path, name):
    commented = memory(PAIRS).replace("<tmx", f"<!-- <b>Licence</b> {'text ' * 1000} -->\n<tmx")
    assert pairs(write(tmp_path / name, commented)) == PAIRS
