"""From the rows of a text table or a sheet to records: finding the header, or doing without one."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from termloom_data.errors import AmbiguousInputError, InputError
from termloom_data.formats.io.lines import Unreadable
from termloom_data.formats.segment import SIDES, Record
from termloom_data.formats.sides import Sides, language_of
from termloom_data.formats.tables.delimited import Cells, usual_width
from termloom_data.formats.tables.header import chosen_columns, languages_named, meanings, name_columns
from termloom_data.formats.tables.memoq import memoq_records, term_columns
from termloom_data.glossary.entries import status_named
from termloom_data.morphology.features import part_of_speech_named

UNNAMED = "unnamed"
"""The meaning of further text in a list of terms that has no header."""
TOP_ROWS = 30
"""A header may stand below a title and notes, within this many rows of the top."""
_NUMBER = re.compile(r"[-+]?[\d.,]*(?:e[-+]?\d+)?%?")


def _rows_with_two_cells(rows: Sequence[Cells]) -> list[Cells]:
    return [(line, cells) for line, cells in rows if sum(bool(cell.strip()) for cell in cells) > 1]


def _tag_columns(rows: Sequence[Cells], sides: Sides) -> list[int]:
    """Return the two columns in which each row gives its own languages, as DeepL's exports do."""
    named = [[index for index, tag in enumerate(languages_named(cells, sides)) if tag] for _, cells in rows[:2]]
    shared = sorted(set(named[0]).intersection(*named)) if named else []
    if len(rows) == 1:  # It might be a header, unless it is laid out as DeepL's rows are.
        return shared if shared == [2, 3] and not any(meanings(rows[0][1], sides)) else []
    return shared if len(shared) == 2 and len(rows[0][1]) > 3 else []


def find_header(top: Sequence[Cells], sides: Sides) -> tuple[int, tuple[str, ...]] | None:
    """Return the line of the header among a table's first rows, and the meanings of its columns."""
    rows = _rows_with_two_cells(top[:TOP_ROWS])
    by_number = all(map(str.isdecimal, sides.reading.columns or "x"))
    for index, (line, cells) in enumerate(rows):
        if _tag_columns(rows[index:], sides):
            break
        if names := name_columns(cells, sides, line):
            # `Languages, en, de` above a table says what the file holds, and the header is still to come.
            labels = (names[0], languages_named(cells, sides)[0])
            later = None if any(labels) else find_header(rows[index + 1 :], sides)
            return later or (line, names)
        if by_number and len(cells) == usual_width(row for _, row in rows):
            break
    return None


def _refuse_other_header(line: int, cells: Sequence[str], sides: Sides) -> None:
    """Refuse a header that lacks a language of the pair, so that it is not read as a pair itself."""
    tags, roles = languages_named(cells, sides), meanings(cells, sides)
    named_languages = {language_of(tag) for tag in tags if tag}
    ours = named_languages & set(map(language_of, sides.codes))
    where, listed = sides.place(line), ", ".join(cell.strip() for cell in cells if cell.strip())
    # `it` and `es` are also a word and its translation.
    may_be_term = sides.term_columns and len(named_languages) == 2 and not ours and not any(roles)
    if (len(named_languages) > 1 and not may_be_term) or (named_languages and set(SIDES) & set(roles)):
        raise sides.mismatch(where, f"the header names {listed}")
    if (ours or set(SIDES) & set(roles)) and set(roles) - {"", *SIDES}:
        raise AmbiguousInputError.by("columns", f"{where}: the header needs both sides, and has {listed}.")


def _guess_columns(rows: Sequence[Cells], sides: Sides) -> tuple[str, ...]:
    """Return the meanings of the columns of a table that has no header."""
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
        _refuse_other_header(*rows[0], sides)
    if width == 2 or len(sides.term_columns or ()) > 2:
        return tuple(sides.term_columns or SIDES)
    # Numbers and empty columns, such as ids and scores, are no side.
    texts = [
        index
        for index, column in enumerate(columns)
        if not names[index] and not all(_NUMBER.fullmatch(cell.strip()) for cell in column)
    ]
    if sides.term_columns and texts[2:]:
        third = {_third_column(cell.strip()) for cell in columns[texts[2]] if cell.strip()}
        if len(third) == 1 and (name := third.pop()):
            names[texts.pop(2)] = name[0]
    if len(texts) < 2 and not any(cell.strip() for column in columns[2:] for cell in column):
        texts = [0, 1]
    if len(texts) < 2 or (texts[2:] and not sides.term_columns):
        raise AmbiguousInputError.by(
            "columns",
            f"{sides.place(rows[0][0])}: it has {width} columns, and no header that names the languages.",
        )
    names[texts[0]], names[texts[1]] = SIDES
    return tuple(name or UNNAMED * (index in texts) for index, name in enumerate(names))


def _third_column(cell: str) -> tuple[str, ...]:
    """Return the name of a glossary's unnamed third column, if this cell of it shows that."""
    return ("status",) if status_named(cell) else ("pos",) if cell[1:] and part_of_speech_named(cell) else ()


def table_records(rows: Iterator[Cells], sides: Sides, is_sheet: bool = False) -> Iterator[Record]:
    """Yield a table's rows with the meanings of their cells. In a sheet, no cell can slip into another column."""
    top = list(islice(rows, TOP_ROWS))
    for index, row in enumerate(top if sides.term_columns else ()):
        if term_columns(row[1]):
            yield from memoq_records(row, chain(top[index + 1 :], rows), sides)
            return
    header = find_header(top, sides)
    if is_sheet and not header:
        width = max((len(cells) for _, cells in top), default=0)
        top = [(line, cells + [""] * (width - len(cells))) for line, cells in top]
    start, names = header or (0, _guess_columns(_rows_with_two_cells(top), sides))
    width = len(names)
    usual = usual_width(cells for line, cells in top if line > start)
    for line, cells in chain(top, rows):
        if line <= start:
            if line < start and "".join(cells).strip():
                yield line, names, cells, "above_header"
        elif cells and type(cells[0]) is Unreadable:
            yield line, names, [str(cells[0])], cells[0].reason
        elif len(cells) == width:
            yield line, names, cells, None
        elif is_sheet:
            yield line, names, (cells + [""] * width)[:width], None
        elif sides.term_columns and not header and len(cells) > width:
            third = _third_column(cells[2].strip()) if width == 2 else ()
            yield line, (*names, *third, *[UNNAMED] * len(cells))[: len(cells)], cells, None
        else:
            # A stray separator pushes an empty last cell out too, so only a usual or a harmless one is dropped.
            drops_extra = (len(cells) == usual or names[-1] in SIDES) and not "".join(cells[width:]).strip()
            yield line, names, cells[:width] if drops_extra else cells, None
