import codecs

import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termloom_data.errors import InputError
from termloom_data.formats.corpus import corpus_writer, read_corpus
from termloom_data.formats.glossary import STATUSES, Sense, glossary_writer, read_glossary
from termloom_data.formats.lists import read_line_terms, read_titles
from termloom_data.languages import Languages
from termloom_data.terms.term import Term
from termloom_data.text import tidy

EN_DE = Languages.of("en", "de")
CHARACTERS = st.sampled_from("\"'=+-@ \t\r\u2028|,") | st.characters(codec="utf-8", exclude_characters="\0\ufeff")
TEXT = st.text(CHARACTERS, max_size=12).map(tidy).filter(str.strip)
CATALOG = """\
msgid ""
msgstr "Language: de_DE\\nContent-Type: text/plain; charset=UTF-8\\n"

msgid "Open"
msgstr "Öffnen"

msgid "%d file"
msgid_plural "%d files"
msgstr[0] "%d Datei"
msgstr[1] "%d Dateien"

#, fuzzy
msgid "Close"
msgstr "Offen"

msgid "Save"
msgstr ""
"""


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("formats")


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(*files, languages=EN_DE):
    return [(row.source, row.target, row.reason) for row in read_corpus(files, languages)]


@pytest.mark.parametrize("inside", ["\r", "\u2028", "\x85", "\f", "\t", '"'])
def test_nothing_inside_a_line_shifts_the_sides(tmp_path, inside):
    files = write(tmp_path / "a.en", f"one{inside}two\nthree\n"), write(tmp_path / "a.de", "eins\r\ndrei")
    assert read(*files) == [(f"one{inside}two", "eins", None), ("three", "drei", None)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_header_orders_the_columns(tmp_path, encoding):
    path = write(tmp_path / "a.tsv", 'id\tde_DE\tEnglish\r\n1\t"Größe\tsize\r\n2\tNA\t007\r\n'.encode(encoding))
    assert read(path) == [("size", '"Größe', None), ("007", "NA", None)]


def test_a_quoted_header_shows_that_quotes_are_a_spreadsheets(tmp_path):
    rows = '"Yes"\t"Say ""ja"""\n'
    assert read(write(tmp_path / "a.tsv", '"en"\t"de"\n' + rows)) == [("Yes", 'Say "ja"', None)]
    assert read(write(tmp_path / "a.tsv", "en\tde\n" + rows)) == [('"Yes"', 'Say "ja"', None)]


def test_a_stray_tab_spoils_one_row_alone(tmp_path):
    path = write(tmp_path / "a.tsv", "a\tb\nc\td\te\nf\tg\n")
    assert read(path) == [("a", "b", None), ("c", "d\te", "malformed"), ("f", "g", None)]


def test_catalogs_keep_plurals_and_give_reasons(tmp_path):
    path = write(tmp_path / "de.po", codecs.BOM_UTF8 + CATALOG.encode())
    pairs = [("Open", "Öffnen", None), ("%d file", "%d Datei", None), ("%d files", "%d Dateien", None)]
    assert read(path) == [*pairs, ("Close", "Offen", "fuzzy"), ("Save", "", "untranslated")]
    assert read(path, languages=Languages.of("de", "en"))[0] == ("Öffnen", "Open", None)
    polib.pofile(CATALOG).save_as_mofile(str(tmp_path / "de.mo"))
    assert sorted(read(tmp_path / "de.mo")) == sorted(pairs)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.en": "1\n2\n", "a.de": "1\n"}, r"a\.en has 2, .*a\.de has 1"),
        ({"a.en": "1\n2\n", "a.de": b"1\nGr\xf6\xdfe\n"}, r"a\.de, line 2: this is not UTF-8"),
        ({"a.tsv": "one,eins\ntwo,zwei\n"}, r"a\.tsv, line 1: .*tabs"),
        ({"a.tsv": "en\tfr\none\tun\n"}, "the header names en, fr"),
        ({"a.txt": "only one language\n"}, "not a bilingual file"),
        ({"a.jsonl": '{"source": "a", "target": "b"}\n{"source\n'}, "line 2: this is not JSON"),
        ({"a.po": CATALOG.replace("de_DE", "fr")}, "Language: fr"),
        ({"a.po": CATALOG + "nonsense\n"}, "not a readable gettext catalog"),
        ({"a.mo": b"\xde\x12\x04\x95\0\0"}, "not a readable gettext catalog"),
    ],
)
def test_bad_corpora_are_explained(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read(*(write(tmp_path / name, content) for name, content in files.items()))


@pytest.mark.parametrize("name", ["out.tsv", "out.jsonl"])
@given(pairs=st.lists(st.tuples(TEXT, TEXT), max_size=4))
def test_a_corpus_reads_back_as_written(scratch, name, pairs):
    corpus_writer(scratch / name)(scratch / name, pairs)
    assert read(scratch / name) == [(*pair, None) for pair in pairs]


@pytest.mark.parametrize("name", ["terms.tsv", "terms.jsonl"])
@given(senses=st.lists(st.builds(Sense, TEXT, TEXT, st.sampled_from(STATUSES), example_source=TEXT), max_size=4))
def test_a_glossary_reads_back_as_written(scratch, name, senses):
    glossary_writer(scratch / name)(scratch / name, senses)
    assert read_glossary(scratch / name, EN_DE) == senses


def test_no_glossary_cell_is_a_formula(tmp_path):
    path = tmp_path / "terms.tsv"
    glossary_writer(path)(path, [Sense("=1+1", "@SUM(A1)", example_source="-x", example_target="+y")])
    assert not any(cell.startswith(tuple("=+-@")) for cell in path.read_text().splitlines()[1].split("\t"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("file\tDatei\npage\n", "line 2: a source term and its translation"),
        ("source\ttarget\tstatus\nfile\tDatei\tmaybe\n", "line 2: the status 'maybe'"),
        ("target\tstatus\nDatei\tmined\n", "line 1: the header needs both"),
        ("source\ttarget\tformat\nfile\tDatei\t2\n", "upgrade"),
    ],
)
def test_bad_glossaries_are_explained(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_glossary(write(tmp_path / "terms.tsv", content), EN_DE)


def test_terms_files_take_both_forms(tmp_path):
    path = write(tmp_path / "t.jsonl", '[{"de": "Datei", "en": "file"}]\n\n{"page": ["Seite", "Blatt"]}\n')
    assert read_line_terms(path, EN_DE) == [[Term("file", "Datei")], [], [Term("page", "Seite", ("Blatt",))]]
    with pytest.raises(InputError, match="line 1: write the terms as"):
        read_line_terms(write(path, '{"page": 3}\n'), EN_DE)


def test_titles_lose_their_qualifiers(tmp_path):
    path = write(tmp_path / "t.tsv", "水星（行星）\tMercury (planet)\n")
    assert read_titles(path, Languages.of("zh", "en")) == [("水星", "Mercury")]
