"""Text tables, workbooks, JSON and Parquet, as people and programs save them."""

import csv
import datetime
import io
import json
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samples import CHINESE, PAIRS, pairs, read, rows, table, terms, workbook, write
from termloom_data.errors import InputError

HEADED = [("en", "de"), *PAIRS]


def saved(lines, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(lines)
    return text.getvalue()


LAYOUTS = {
    "plain": HEADED,
    "no header": PAIRS,
    "a title and notes": [("Release 4",), (), ("Exported by", "Anna"), ("", ""), *HEADED],
    "the languages above the header": [("Languages", "en", "de"), *HEADED],
    "empty rows": [*HEADED[:2], ("", ""), (), (" ",), *HEADED[2:], (), ()],
    "swapped columns": [row[::-1] for row in HEADED],
    "extra columns": [("ID", "fr", "en", "Source", "de"), *((7, "un", a, "manual", b) for a, b in PAIRS)],
    "ids and no header": [(number, *pair, 0.5) for number, pair in enumerate(PAIRS)],
    "an empty first column": [("", *row) for row in HEADED],
    "a trailing separator": [HEADED[0], *((*pair, "") for pair in PAIRS)],
    "spaces around values": [(f" {a}", f"{b} ") for a, b in HEADED],
    "languages in each row": [
        ("id", "sourceLang", "targetLang", "sourceString", "targetString"),
        *((1, "en", "de_DE", *pair) for pair in PAIRS[:2]),
        (3, "German", "en", *PAIRS[2][::-1]),
        (4, "en", "fr", "Yes", "Oui"),
    ],
    "DeepL's four columns": [(*pair, "EN", "DE") for pair in PAIRS],
}
SAVED = {
    "commas.csv": saved,
    "semicolons.csv": lambda lines: saved(lines, delimiter=";"),
    "quoted.csv": lambda lines: saved(lines, quoting=csv.QUOTE_ALL),
    "excel.csv": lambda lines: "\ufeffsep=;\r\n" + saved(lines, delimiter=";"),
    "tabs.csv": lambda lines: saved(lines, delimiter="\t"),
    "tabs.txt": lambda lines: saved(lines, delimiter="\t"),
    "quoted.tsv": lambda lines: saved(lines, delimiter="\t", quoting=csv.QUOTE_ALL),
    "semicolons.tsv": lambda lines: saved(lines, delimiter=";"),
    "book.xlsx": lambda lines: workbook(One=lines),
}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_table_as_people_save_it(tmp_path, name, layout):
    path = write(tmp_path / name, SAVED[name](LAYOUTS[layout]))
    assert pairs(path) == terms(path) == PAIRS


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("EN", "ZH"), ("English", "Chinese"), ("Source", "Target"), ("en_US", "zh-CN"), ("eng", "zh_Hans"),
        ("英语", "中文"), ("英文", "简体中文"), ("English (United States)", "Chinese (Simplified)"),
        ("Source text (EN)", "Translation (zh-CN)"), ("原文", "译文"), ("Term", "Translation"), ("src", " ZH "),
        ("English_United_Kingdom", "zh term"), ("English (en-GB)", "中文（简体）"),
        ("SOURCESTRING", "targetstring"), ("ＥＮ", "ＺＨ"),
    ],
)  # fmt: skip
def test_the_names_of_columns(tmp_path, source, target):
    path = write(tmp_path / "a.tsv", table([(target, "Note", source), *((b, "", a) for a, b in CHINESE)]))
    assert read(path, tgt="zh") == [(*pair, None) for pair in CHINESE]


def test_a_column_is_chosen_by_its_locale(tmp_path):
    path = write(tmp_path / "a.csv", "Englisch,de-CH,de_DE\nsize,Grösse,Größe\n")
    assert pairs(path, tgt="de-DE") == pairs(path, columns="1,de_DE") == [("size", "Größe")]
    with pytest.raises(InputError, match=r"it has de-ch and de-de. Say which you want, as in --tgt de-ch"):
        read(path)


def test_words_that_look_like_a_header_are_pairs(tmp_path):
    words = [("it", "es"), ("English", "Englisch"), ("source", "Quelle"), ("French", "Französisch")]
    for start in range(4):
        assert terms(write(tmp_path / "a.tsv", table(words[start:]))) == words[start:]


@pytest.mark.parametrize(
    ("name", "content", "message", "options"),
    [
        ("a.csv", "key,Ours,Theirs\na,one,eins\n", "3 columns.*--columns", {"columns": "ours,Theirs"}),
        ("a.tsv", "menu\teins\tone\n", "--columns", {"columns": "3,2"}),
        ("a.csv", "en,de,de\none,eins,ein\n", r"2 \(de\) and 3 \(de\).*--columns", {"columns": "1,2"}),
        ("a.csv", "one#eins\n", "--separator", {"separator": "#"}),
        ("a.csv", "one;eins;x,y\n", "commas and semicolons.*--separator", {"separator": ";", "columns": "1,2"}),
        ("a.jsonl", '{"q": "one", "a": "eins"}\n', "--columns", {"columns": "q,a"}),
        ("a.xlsx", workbook(A=HEADED, B=[("en", "de"), ("one", "eins")]), "sheets: A, B.*--sheet", {"sheet": "b"}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_what_is_ambiguous_names_the_option_that_settles_it(tmp_path, name, content, message, options):
    path = write(tmp_path / name, content)
    with pytest.raises(InputError, match=message):
        read(path)
    assert read(path, **options) == [("one", "eins", None)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "en\tfr\none\tun\n", "the header names en, fr"),
        ("a.csv", "id,French,Spanish\n1,un,uno\n", "the header names id, French, Spanish"),
        ("a.csv", "sourceLang,targetLang,source,target\nen,fr,one,un\n", "its entries are in en, fr"),
        ("a.csv", "English,Note\none,a number\n", "the header needs both"),
        ("a.txt", "only one language, and, a comma\n", "not a bilingual file"),
        ("a.jsonl", '{"en": "one", "fr": "un"}\n', "en, fr"),
        ("a.json", '[\n{"en": "one", "de": "eins"},\n{"en', "line 3: this is not JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.xlsx", workbook(A=HEADED)[:-100], "not a readable workbook"),
        ("a.xls", "x", r"Save it as \.xlsx"),
        ("a.parquet", "PAR1 and no more", "not readable Parquet"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_bad_tables_are_explained(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path / name, content))


@pytest.mark.parametrize(("name", "separator"), [("a.tsv", "\t"), ("a.csv", ","), ("a.csv", ";")])
@pytest.mark.parametrize("header", [[], [("en", "de")]])
def test_an_unmatched_quote_swallows_no_row(tmp_path, name, separator, header):
    texts = [('"Stop', "Halt"), ("NA", "null"), ('a 5" disk', '"1.10'), ("007", 'Ende"'), ('end"', "nan")]
    assert pairs(write(tmp_path / name, table([*header, *texts], separator))) == texts


def test_quotes_between_tabs_are_a_spreadsheets_only_where_that_shows(tmp_path):
    body = '"Yes, he said"\t"Say ""ja"""\n'
    assert pairs(write(tmp_path / "a.tsv", '"en"\t"de"\n' + body)) == [("Yes, he said", 'Say "ja"')]
    assert pairs(write(tmp_path / "a.tsv", "en\tde\n" + body)) == [('"Yes, he said"', 'Say "ja"')]
    assert terms(tmp_path / "a.tsv") == [("Yes, he said", 'Say "ja"')]


@pytest.mark.parametrize("separator", ",;\t")
def test_a_quoted_cell_may_hold_lines_and_separators(tmp_path, separator):
    texts = [("one, two\n\nthree", "eins; zwei\ndrei"), (f"a{separator}b", 'the "c"'), ("1,000\nmore", "x")]
    found = rows(write(tmp_path / "a.csv", saved([("en", "de"), *texts], delimiter=separator)))
    assert [row[1:4] for row in found] == [(line, *pair) for line, pair in zip((2, 6, 7), texts, strict=True)]


def test_a_stray_tab_spoils_one_row_alone(tmp_path):
    assert read(write(tmp_path / "a.tsv", "a\tb\nc\td\te\nf\tg\n"))[1:] == [
        ("c", "d\te", "malformed"),
        ("f", "g", None),
    ]
    noted = "en\tde\tnote\na\tb\t\nc\td\te\t\nf\tg\t\n"
    assert [reason for *_, reason in read(write(tmp_path / "a.tsv", noted))] == [None, "malformed", None]


@given(cells=st.lists(st.tuples(*[st.text('ab" \r\u2028\x85\f', min_size=1, max_size=6)] * 2), max_size=8))
def test_each_line_between_tabs_is_one_row_whatever_its_quotes(tmp_path_factory, cells):
    path = write(tmp_path_factory.getbasetemp() / "quotes.tsv", table([("en", "de"), *cells]))
    assert [row.line for row in rows(path)] == list(range(2, len(cells) + 2))


def test_a_workbooks_cells_are_read_as_they_are_shown(tmp_path):
    import openpyxl

    lines = [
        ("en", "de"),
        (7, 1.1),
        ("NA", True),
        (datetime.date(2024, 3, 1), 0.25),
        ("=A1", "a_x000D_b"),
        (3, "007"),
    ]
    book = openpyxl.load_workbook(write(tmp_path / "a.xlsx", workbook(A=lines)))
    for cell, form in {"A2": "000", "B2": "0.00", "B4": "0%"}.items():
        book.active[cell].number_format = form
    book.active["B900"].number_format = "@"
    book.save(tmp_path / "a.xlsx")
    shown = [("007", "1.10"), ("NA", "TRUE"), ("2024-03-01", "25%"), ("=A1", "a\rb"), ("3", "007")]
    assert read(tmp_path / "a.xlsx") == [(*pair, None) for pair in shown]


def test_the_sheet_with_the_languages_is_taken_and_named(tmp_path, caplog):
    path = write(tmp_path / "a.xlsx", workbook(About=[("Owner", "Anna")], Terms=HEADED, Empty=[]))
    assert pairs(path) == PAIRS
    assert "the sheet Terms is read, and not About" in caplog.text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda sheet: sheet + b" " * 40_000_000, "unpacks to over"),
        (lambda sheet: b'<!DOCTYPE a [<!ENTITY b "c">]>' + sheet, "entities are never expanded"),
        (lambda sheet: sheet.replace(b"<sheetData>", b"<a>" * 300), "nested over 200 deep"),
        (lambda sheet: sheet[:-30], "not a readable workbook"),
    ],
)
def test_a_workbook_is_held_to_the_limits(tmp_path, change, message):
    sound = zipfile.ZipFile(io.BytesIO(workbook(A=HEADED)))
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as changed:
        for name in sound.namelist():
            changed.writestr(name, change(sound.read(name)) if name.endswith("sheet1.xml") else sound.read(name))
    with pytest.raises(InputError, match=message):
        read(tmp_path / "a.xlsx")


OBJECTS = {
    "sides": [{"source": a, "target": b, "id": 3} for a, b in PAIRS],
    "codes": [{"de-DE": b, "EN": a, "fr": None} for a, b in PAIRS],
    "nested": [{"id": "1", "translation": {"de": b, "en": a}} for a, b in PAIRS],
}


@pytest.mark.parametrize("objects", OBJECTS)
def test_objects_in_json_and_parquet(tmp_path, objects):
    listed = OBJECTS[objects]
    for name in ("a.json", "a.jsonl"):
        for text in (json.dumps(listed), json.dumps(listed, indent=1), "\n\n".join(map(json.dumps, listed))):
            assert pairs(write(tmp_path / name, text)) == terms(tmp_path / name) == PAIRS
    pq.write_table(pa.Table.from_pylist(listed), tmp_path / "a.parquet")
    assert [row[1:5] for row in rows(tmp_path / "a.parquet")] == [
        (line, *pair, None) for line, pair in enumerate(PAIRS, 1)
    ]


def test_a_bad_json_line_is_one_rejected_row_and_numbers_stay_as_written(tmp_path):
    good = '{"en": 1.10, "de": 1e3},\n'
    path = write(tmp_path / "a.jsonl", good * 4 + '{"en\n{"en": "\\ud800", "de": "x"}\n{"en": {}, "de": "x"}\n')
    assert read(path)[0] == ("1.10", "1e3", None)
    assert [reason for *_, reason in read(path)[4:]] == ["malformed", "undecodable", "malformed"]
