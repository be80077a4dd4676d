"""Writing and then reading loses nothing."""

import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samples import read, senses, terms
from termloom_data.errors import InputError
from termloom_data.formats.termbases.services import SERVICES, why_left_out, write_for_service
from termloom_data.formats.writer import corpus_writer, glossary_writer
from termloom_data.glossary.entries import STATUSES, VERBATIM, Sense
from termloom_data.text.normalisation import tidy

TAGS = ("en", "de")
_AWKWARD = [*"\"'=+-@ \t\r\n\u2028\x85|,;<&", "NA", "null", "007", "1.10", "]]>", "&amp;", "_x000D_", "en", "de"]
_ANY = st.characters(codec="utf-8", exclude_categories=["Cc", "Cn"], exclude_characters="\ufeff")
RAW = st.lists(st.sampled_from(_AWKWARD) | _ANY, min_size=1, max_size=8).map("".join).filter(str.strip)
TIDY = RAW.map(tidy)
OPTIONAL = st.just("") | TIDY
SENSES = st.builds(
    Sense, TIDY, TIDY, st.sampled_from(STATUSES), st.sampled_from(["glossary", "entity"]), st.integers(0, 10**6),
    st.floats(0, 1000).map(lambda score: round(score, 4)), OPTIONAL, OPTIONAL, OPTIONAL, OPTIONAL,
) | TIDY.map(lambda term: Sense(term, term, kind=VERBATIM))  # fmt: skip
KEEPS = {
    "jsonl": RAW,
    "parquet": RAW,
    "tmx": RAW.filter(lambda text: not text[0].isspace() or "\n" not in text),
    "xlsx": RAW.map(str.strip),
    "csv": RAW.map(str.strip).filter(lambda text: "\r\n" not in text),
    "tsv": TIDY,
    "tmx.zst": TIDY,
}
"""What each format holds unchanged."""


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("formats")


@pytest.mark.parametrize("ending", KEEPS)
@settings(max_examples=40)
@given(drawn=st.data())
def test_a_corpus(scratch, ending, drawn):
    pairs = drawn.draw(st.lists(st.tuples(KEEPS[ending], KEEPS[ending]), max_size=5))
    corpus_writer(scratch / f"a.{ending}", TAGS)(pairs)
    assert read(scratch / f"a.{ending}") == [(*pair, None) for pair in pairs]


@pytest.mark.parametrize("ending", ["tsv", "csv", "xlsx", "tbx", "json", "jsonl", "tsv.gz"])
@settings(max_examples=40)
@given(written=st.lists(SENSES, max_size=5))
def test_a_glossary(scratch, ending, written):
    glossary_writer(scratch / f"a.{ending}", TAGS)(written)
    assert senses(scratch / f"a.{ending}") == written


@pytest.mark.parametrize("name", SERVICES)
@settings(max_examples=40)
@given(written=st.lists(SENSES, max_size=5))
def test_a_services_file_has_each_term_once_and_as_it_is(scratch, name, written):
    service, written = SERVICES[name], [Sense("file", "Datei"), *written, *written[:2]]
    kept = [sense for sense, why in zip(written, why_left_out(written, service), strict=True) if not why]
    write_for_service(scratch / "a.csv", kept, service, TAGS)
    with (scratch / "a.csv").open(newline="", encoding="utf-8") as file:
        found = list(map(tuple, csv.reader(file, strict=True)))
    pairs = [(sense.source, sense.target) for sense in kept]
    assert found == [TAGS] * service.has_header + pairs
    assert terms(scratch / "a.csv") == pairs
    assert len(dict(pairs)) == len(pairs)


def test_no_cell_is_a_formula(tmp_path):
    import openpyxl

    sense = Sense("=1+1", "@SUM(A1)", example_source="-x", example_target="+y", note="=A1")
    for name in ("a.tsv", "a.csv", "a.xlsx"):
        glossary_writer(tmp_path / name, TAGS)([sense])
    for name in ("b.csv", "b.xlsx"):
        corpus_writer(tmp_path / name, TAGS)([(sense.source, sense.target)])
    for name, separator in (("a.tsv", "\t"), ("a.csv", ","), ("b.csv", ",")):
        cells = list(csv.reader((tmp_path / name).read_text().splitlines(), delimiter=separator))[1]
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    for name in ("a.xlsx", "b.xlsx"):
        cells = openpyxl.load_workbook(tmp_path / name).active[2][:2]
        assert [(cell.value, cell.data_type, cell.number_format) for cell in cells] == [
            ("=1+1", "s", "@"),
            ("@SUM(A1)", "s", "@"),
        ]


def test_what_a_format_cannot_hold_is_said(tmp_path, caplog):
    for name in ("a.tsv", "a.tmx"):
        corpus_writer(tmp_path / name, TAGS)([("a\fb", "c")])
        assert read(tmp_path / name) == [("a b", "c", None)]
    assert caplog.text.count("in 1 rows became spaces") == 2
    with pytest.raises(InputError, match="row 2: a sheet holds"):
        corpus_writer(tmp_path / "a.xlsx", TAGS)([("a" * 40_000, "b")])
    assert not (tmp_path / "a.xlsx").exists()
