"""From the rows of a text table or a sheet to records: finding the header, or doing without one."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from termloom_data.errors import AmbiguousInputError, InputError
from termloom_data.formats.io.compression import ending
from termloom_data.formats.io.lines import Unreadable
from termloom_data.formats.row import Record, place
from termloom_data.formats.sides import Sides, language_of
from termloom_data.formats.tables.delimited import BARS, Cells, read_delimited, usual_width
from termloom_data.formats.tables.header import SIDES, chosen_columns, languages_named, meanings, name_columns
from termloom_data.glossary.entries import status_named

UNNAMED = "unnamed"
"""The meaning of further text in a list of terms that has no header."""
TOP_ROWS = 30
"""A header may stand below a title and notes, within this many rows of the top."""
_NUMBER = re.compile(r"[-+]?[\d.,]*(?:e[-+]?\d+)?%?")


class Header(NamedTuple):
    line: int
    names: tuple[str, ...]


def _filled(rows: Sequence[Cells]) -> list[Cells]:
    return [(line, cells) for line, cells in rows if sum(bool(cell.strip()) for cell in cells) > 1]


def _tag_columns(rows: Sequence[Cells], sides: Sides) -> list[int]:
    """The two columns in which each row gives its own languages, as DeepL's exports do."""
    named = [[at for at, tag in enumerate(languages_named(cells, sides)) if tag] for _, cells in rows[:2]]
    shared = sorted(set(named[0]).intersection(*named)) if named else []
    if len(rows) == 1:  # It might be a header, unless it is laid out as DeepL's rows are.
        return shared if shared == [2, 3] and not any(meanings(rows[0][1], sides)) else []
    return shared if len(shared) == 2 and len(rows[0][1]) > 3 else []


def find_header(top: Sequence[Cells], sides: Sides) -> Header | None:
    rows = _filled(top[:TOP_ROWS])
    by_number = all(map(str.isdecimal, sides.reading.columns or "x"))
    for at, (line, cells) in enumerate(rows):
        if _tag_columns(rows[at:], sides):
            break
        if names := name_columns(cells, sides, place(sides.path, line)):
            # `Languages, en, de` above a table says what the file holds, and the header is still to come.
            labels = (names[0], languages_named(cells, sides)[0])
            later = None if any(labels) else find_header(rows[at + 1 :], sides)
            return later or Header(line, names)
        if by_number and len(cells) == usual_width(own for _, own in rows):
            break
    return None


def _refuse_other_header(line: int, cells: Sequence[str], sides: Sides, terms: bool) -> None:
    """A header that lacks a language must not pass for a pair."""
    tags, roles = languages_named(cells, sides), meanings(cells, sides)
    spoken = {language_of(tag) for tag in tags if tag}
    ours = spoken & set(map(language_of, sides.codes))
    where, told = place(sides.path, line), ", ".join(cell.strip() for cell in cells if cell.strip())
    # `it` and `es` are also a word and its translation.
    if (len(spoken) > 1 and (ours or not terms or len(spoken) > 2 or any(roles))) or (
        spoken and set(SIDES) & set(roles)
    ):
        raise sides.mismatch(where, f"the header names {told}")
    if (ours or set(SIDES) & set(roles)) and set(roles) - {"", *SIDES}:
        raise AmbiguousInputError.by("columns", f"{where}: the header needs both sides, and has {told}.")


def _unnamed(rows: Sequence[Cells], sides: Sides, plain: Sequence[str] | None) -> tuple[str, ...]:
    """The columns of a table that has no header."""
    width = usual_width(cells for _, cells in rows)
    columns = list(zip(*(cells for _, cells in rows if len(cells) == width), strict=True))
    names = [""] * width
    if sides.reading.columns:
        if not (chosen := chosen_columns(names, sides)):
            first = ", ".join(cell.strip()[:40] for cell in rows[0][1]) if rows else "nothing"
            raise InputError(
                f"{sides.path}: it has no two columns {' and '.join(sides.reading.columns)}. Its first row has "
                f"{first}. Correct --columns."
            )
        names[chosen[0][0]], names[chosen[1][0]] = SIDES
        return tuple(names)
    if tags := _tag_columns(rows, sides):
        names[tags[0]], names[tags[1]] = "source_language", "target_language"
    elif rows:
        _refuse_other_header(*rows[0], sides, plain is not None)
    if width == 2 or len(plain or ()) > 2:
        return tuple(plain or SIDES)
    # Numbers and empty columns, such as ids and scores, are no side.
    texts = [
        at
        for at, own in enumerate(columns)
        if not names[at] and not all(_NUMBER.fullmatch(c.strip()) for c in own)
    ]
    if plain and texts[2:] and all(status_named(cell) for cell in columns[texts[2]] if cell.strip()):
        names[texts.pop(2)] = "status"
    if len(texts) < 2 and not any(cell.strip() for own in columns[2:] for cell in own):
        texts = [0, 1]
    if len(texts) < 2 or (texts[2:] and not plain):
        raise AmbiguousInputError.by(
            "columns",
            f"{place(sides.path, rows[0][0])}: it has {width} columns, and no header that names the languages.",
        )
    names[texts[0]], names[texts[1]] = SIDES
    return tuple(name or UNNAMED * (at in texts) for at, name in enumerate(names))


def records(
    rows: Iterator[Cells], sides: Sides, plain: Sequence[str] | None, grid: bool = False
) -> Iterator[Record]:
    """`plain` is for a list of terms: its columns when it has no header. In a `grid`, no cell can slip aside."""
    top = list(islice(rows, TOP_ROWS))
    header = find_header(top, sides)
    if grid and not header:
        width = max((len(cells) for _, cells in top), default=0)
        top = [(line, cells + [""] * (width - len(cells))) for line, cells in top]
    names = header.names if header else _unnamed(_filled(top), sides, plain)
    start, width = header.line if header else 0, len(names)
    usual = usual_width(cells for line, cells in top if line > start)
    for line, cells in chain(top, rows):
        if line <= start:
            if line < start and "".join(cells).strip():
                yield line, names, cells, "above_header"
        elif cells and type(cells[0]) is Unreadable:
            yield line, names, [str(cells[0])], cells[0].reason
        elif len(cells) == width:
            yield line, names, cells, None
        elif grid:
            yield line, names, (cells + [""] * width)[:width], None
        elif plain and not header and len(cells) > width:
            third = ("status",) if width == 2 and status_named(cells[2].strip()) else ()
            yield line, (*names, *third, *[UNNAMED] * len(cells))[: len(cells)], cells, None
        else:
            # A stray separator pushes an empty last cell out too, so only a usual or a harmless one is dropped.
            idle = (len(cells) == usual or names[-1] in SIDES) and not "".join(cells[width:]).strip()
            yield line, names, cells[:width] if idle else cells, None


def text_records(sides: Sides, plain: Sequence[str] | None) -> Iterator[Record]:
    def header_line(top: list[Cells]) -> int | None:
        try:
            found = find_header(top, sides)
        except InputError:  # It is a header, and `records` will say what is wrong with it.
            return 0
        return found.line if found else None

    separator, rows = read_delimited(sides, header_line, plain is not None)
    if separator == BARS:
        return ((line, SIDES, cells, getattr(cells[0], "reason", None)) for line, cells in rows)
    if not separator and plain is None and ending(sides.path) not in (".tsv", ".csv"):
        raise InputError(
            f"{sides.path}: this is not a bilingual file that Termloom reads. Give two line-aligned files, or one "
            "of: TMX, XLIFF, PO, MO, XLSX, CSV, TSV, JSON, JSON Lines, Parquet, `source ||| target` lines. "
            "For a table, --separator names what parts its cells."
        )
    return records(rows, sides, plain)
