"""Tab-separated tables. A quote never joins rows, so one line is always one row."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from termloom_data.errors import InputError
from termloom_data.formats.lines import read_lines
from termloom_data.languages import NAMES, Languages, parse_language

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_HEADER_WITHIN = 10
"""A header may stand below a title, within this many lines of the top."""


class Table(NamedTuple):
    header: list[str] | None
    """Lower-case column names, with `source` and `target` for the two languages' columns."""
    above: list[tuple[int, list[str]]]
    """Numbered rows with text that stand above the header."""
    rows: Iterator[tuple[int, list[str]]]


def _unquote(cell: str, always: bool = False) -> str:
    """Undo a spreadsheet's quoting. A doubled quote, or a quoted header, tells that from a sentence in quotes."""
    found = _QUOTED.fullmatch(cell) if '"' in cell else None
    return found[1].replace('""', '"') if found and (always or '""' in found[1]) else cell


def _unquoted(rows: Iterable[tuple[int, list[str]]], always: bool) -> Iterator[tuple[int, list[str]]]:
    return ((number, [_unquote(cell, always) for cell in cells]) for number, cells in rows)


def quote(cell: str) -> str:
    """The cell as it is, unless reading would take its quotes for a spreadsheet's."""
    return cell if _unquote(cell) == cell else '"' + cell.replace('"', '""') + '"'


def _column_name(cell: str, languages: Languages) -> str:
    name = cell.strip().strip('"').lower()
    for side, code in languages.sides.items():
        if parse_language(name) == code or name == NAMES.get(code, code).lower():
            return side
    return {"src": "source", "tgt": "target"}.get(name, name)


def read_table(path: Path, languages: Languages, stray_nuls: bool = False) -> Table:
    rows = ((n, line.split("\t")) for n, line in enumerate(read_lines(path, stray_nuls), 1))
    top = list(islice(rows, _HEADER_WITHIN))
    for at, (number, cells) in enumerate(top):
        names = [_column_name(cell, languages) for cell in cells]
        filled = [name for name in names if name]
        if "source" in names and "target" in names:
            if names.count("source") > 1 or names.count("target") > 1:
                raise InputError(f"{path}, line {number}: two columns name the same language. Rename one.")
            above = [row for row in top[:at] if "".join(row[1]).strip()]
            quoted = all(_QUOTED.fullmatch(cell) for cell in cells if cell)
            return Table(names, above, _unquoted(chain(top[at + 1 :], rows), quoted))
        if len(filled) > 1:
            if {"source", "target"} & set(filled) and all(
                name in ("source", "target") or parse_language(name) in NAMES for name in filled
            ):
                raise InputError(
                    f"{path}, line {number}: the header names {', '.join(cells)}, but the languages are "
                    f"{languages.source} and {languages.target}. Correct the one or the other."
                )
            break
    return Table(None, [], _unquoted(chain(top, rows), False))
