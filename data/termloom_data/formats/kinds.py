"""Which format a file is in, and its reader."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from termloom_data.errors import InputError, check_format
from termloom_data.formats.documents import tmx, xliff
from termloom_data.formats.documents.gettext import mo_rows, po_rows
from termloom_data.formats.io.compression import ending, open_bytes
from termloom_data.formats.io.xml import UNDECODABLE, read_units
from termloom_data.formats.row import Record, Row, place
from termloom_data.formats.sides import Sides
from termloom_data.formats.tables.formula_guard import unguarded
from termloom_data.formats.tables.header import SIDES
from termloom_data.formats.tables.objects import json_records, parquet_records
from termloom_data.formats.tables.records import text_records
from termloom_data.formats.tables.workbook import workbook_records
from termloom_data.formats.termbases import tbx

CSV_FORMAT = 1
_ENDINGS = {
    "table": ".tsv .csv .tab",
    "workbook": ".xlsx .xlsm",
    "json": ".json .jsonl .ndjson",
    "parquet": ".parquet .pq",
    "memory": ".tmx .xlf .xliff .sdlxliff .mqxliff .mxliff .txlf",
    "termbase": ".tbx",
    "po": ".po .pot",
    "mo": ".mo .gmo",
}
_KINDS = {own: kind for kind, endings in _ENDINGS.items() for own in endings.split()}
_FOREIGN = {
    ".xls .xlsb .ods .numbers": "Save it as .xlsx or CSV",
    ".sdltm .tmw .mtm": "Export the memory as TMX",
    ".sdltb .mdb": "Export the termbase as TBX or .xlsx",
    ".zip .tar .tgz .7z .rar .sdlppx .sdlrpx .mqxlz .xlz .mqout": "Unpack it, and name the folder",
    ".doc .docx .pdf .rtf .odt": "Export its translation as TMX or XLIFF, or save its table as .xlsx",
}
_XML_ROOT = re.compile(rb"\A\s*(?:<[?!][^>]*>\s*)*<(?:\w+:)?(tmx|xliff|martif|tbx)[\s>]")
_SURVEYED = 200
_RECORDS: dict[str, Callable[[Sides, Sequence[str] | None], Iterator[Record]]] = {
    "text": text_records,
    "table": text_records,
    "workbook": workbook_records,
    "json": json_records,
    "parquet": parquet_records,
    "termbase": tbx.tbx_records,
}


def kind_of(path: Path) -> str:
    """By its name, or else by its first bytes. `text` may have one language or two, and `foreign` isn't read."""
    if ending(path) in _KINDS:
        return _KINDS[ending(path)]
    if any(ending(path) in endings.split() for endings in _FOREIGN):
        return "foreign"
    if not path.is_file():
        return "text"
    with open_bytes(path) as stream:
        head = stream.read(4096).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    if root := _XML_ROOT.match(head):
        return "termbase" if root[1].decode() in tbx.ROOTS else "memory"
    return "memory" if ending(path) == ".xml" and head.lstrip().startswith(b"<?xml") else "text"


def refuse_foreign(path: Path) -> None:
    for endings, fix in _FOREIGN.items():
        if ending(path) in endings.split():
            raise InputError(f"{path}: Termloom doesn't read {ending(path)} files. {fix}.")


def _memory_rows(sides: Sides) -> Iterator[Row]:
    expected = "Termloom reads TMX, XLIFF and TBX. Export it as one of those."
    units = read_units(sides, ("tmx", "xliff"), ("tu", "trans-unit", "unit"), expected)
    top = list(islice(units, _SURVEYED))
    for unit in top:
        sides.see((tmx if unit.element.tag == "tu" else xliff).unit_languages(unit))
    for unit in chain(top, units):
        for row in (tmx.tmx_rows if unit.element.tag == "tu" else xliff.xliff_rows)(unit, sides):
            if UNDECODABLE in row.source or UNDECODABLE in row.target:
                source, target = (text.replace(UNDECODABLE, "\ufffd") for text in (row.source, row.target))
                row = Row(row.file, row.line, source, target, "undecodable")
            yield row
    sides.require_pair()


_ROWS: dict[str, Callable[[Sides], Iterator[Row]]] = {"memory": _memory_rows, "po": po_rows, "mo": mo_rows}


def _oriented(records: Iterator[Record], sides: Sides) -> Iterator[Record]:
    """A row that gives its own languages may be the pair in reverse, or another pair."""
    turned = {"source": "target", "target": "source"}
    used = False
    for record in records:
        line, names, cells, reason = record
        used = used or not reason
        if len(names) > 2 and not reason and ("source_language" in names or "target_language" in names):
            named = dict(zip(names, cells, strict=False))
            backwards = sides.backwards(*(named.get(f"{side}_language", "").strip() for side in SIDES))
            if backwards is None:
                record = line, names, cells, "other_language"
            elif backwards and sides.reading.columns is None:
                record = line, tuple(turned.get(name, name) for name in names), cells, None
        yield record
    if not used or sides.has_refused:
        sides.require_pair()


def read_records(sides: Sides, plain: Sequence[str] | None = None) -> Iterator[Record]:
    """Any file as records. `plain` is for a list of terms: its columns when it has no header."""
    refuse_foreign(sides.path)
    kind = kind_of(sides.path)
    if kind in _ROWS:
        return ((row.line, SIDES, [row.source, row.target], row.reason) for row in _ROWS[kind](sides))
    records = _RECORDS[kind](sides, plain)
    return records if kind == "termbase" else _oriented(records, sides)


def _pairs(sides: Sides, trimmed: bool) -> Iterator[Row]:
    path, known, source, target, guards = sides.path, None, 0, 1, False
    for line, names, cells, reason in read_records(sides):
        if names is not known:
            known, source, target = names, names.index("source"), names.index("target")
            guards = names == (*SIDES, "format") and ending(path) == ".csv"
        if not max(source, target) < len(cells) <= len(names) or reason == "above_header":
            if "".join(cells).strip() or reason:
                yield Row(path, line, cells[0].strip(), "\t".join(cells[1:]).strip(), reason or "malformed")
            else:
                yield Row(path, line, "", "")
        elif guards and cells[-1].isdecimal():
            check_format(int(cells[-1]), CSV_FORMAT, place(path, line))
            yield Row(path, line, unguarded(cells[source]), unguarded(cells[target]), reason)
        elif trimmed:
            yield Row(path, line, cells[source].strip(), cells[target].strip(), reason)
        else:
            yield Row(path, line, cells[source], cells[target], reason)


def read_rows(sides: Sides) -> Iterator[Row]:
    """Any bilingual file as pairs."""
    kind = kind_of(sides.path)
    if kind == "termbase":
        raise InputError(f"{sides.path}: this is a termbase, not a corpus. Give it as a glossary.")
    return _ROWS[kind](sides) if kind in _ROWS else _pairs(sides, trimmed=kind not in ("json", "parquet"))
