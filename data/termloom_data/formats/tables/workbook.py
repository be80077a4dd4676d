"""Excel workbooks."""

import datetime
import logging
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, repeat
from pathlib import Path
from typing import IO, Any

from termloom_data.errors import AmbiguousInputError, InputError
from termloom_data.formats.io.compression import CHUNK, check_growth, open_seekable, writing
from termloom_data.formats.io.xml import element_names
from termloom_data.formats.row import Record
from termloom_data.formats.sides import Sides
from termloom_data.formats.tables.delimited import Cells
from termloom_data.formats.tables.records import TOP_ROWS, find_header, records

log = logging.getLogger("termloom")
_MAX_ROWS, _MAX_CELL = 1_048_576, 32_767
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, IndexError, ValueError, TypeError, OSError,
           SyntaxError, RuntimeError)  # fmt: skip


def _has_formulas(path: Path, file: IO[bytes]) -> bool:
    """It also holds the workbook's parts to the limits, which openpyxl doesn't."""
    names: set[str] = set()
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
        check_growth(path, sum(part.compress_size for part in parts), sum(part.file_size for part in parts))
        for part in parts:
            check_growth(path, part.compress_size, part.file_size)
            if part.filename.lower().endswith((".xml", ".rels")):
                with archive.open(part) as stream:
                    names |= element_names(iter(lambda: stream.read(CHUNK), b""), f"{path} ({part.filename})")
    return "f" in names


def _number(value: float, form: str) -> str:
    """As Excel shows it, so that 007 and 1.10 keep their zeros."""
    if found := re.fullmatch(r"(0+)(?:\.(0+))?(%?)", form):
        decimals = len(found[2] or "")
        width = len(found[1]) + (decimals + 1 if decimals else 0)
        return f"{value * (100 if found[3] else 1):0{width}.{decimals}f}{found[3]}"
    return str(value) if isinstance(value, int) else f"{value:.15g}"


def _text(cell: Any, formula: Any) -> str:
    value = cell.value
    if formula is not None and isinstance(formula.value, str) and (value is None or cell.data_type == "e"):
        # Excel took the text for a formula and couldn't work it out, or nothing has tried to.
        return re.sub(r"^=(?=[-+@])", "", formula.value) if value or cell.data_type != "str" else ""
    if isinstance(value, str):
        return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, cell.number_format)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def _rows(books: Sequence[Any], name: str) -> Iterator[Cells]:
    """Up to the last row with text. A second book gives the formulas."""
    for book in books:
        book[name].reset_dimensions()  # Some programs write wrong ones, which would cut the sheet short.
    formulas = books[1][name].iter_rows() if books[1:] else repeat(repeat(None))
    last = 0
    for number, row in enumerate(zip(books[0][name].iter_rows(), formulas, strict=False), 1):
        if number > _MAX_ROWS:
            raise ValueError("a sheet has more rows than Excel allows")
        cells = list(map(_text, *row))
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield from ((empty, []) for empty in range(last + 1, number))
            yield (last := number), cells


def _sheet(books: Sequence[Any], sides: Sides) -> str:
    names, asked = [sheet.title for sheet in books[0].worksheets], sides.reading.sheet
    if asked:
        known = {str(at): name for at, name in enumerate(names, 1)} | {name.lower(): name for name in names}
        if asked.lower() not in known:
            raise InputError(f"{sides.path}: it has no sheet {asked!r}. Give --sheet one of: {', '.join(names)}.")
        return str(known[asked.lower()])
    shown = [name for name in names if books[0][name].sheet_state == "visible"] or names
    tops = {name: top for name in shown if (top := list(islice(_rows(books, name), TOP_ROWS)))}
    if len(tops) < 2:
        return str([*tops, *shown][0])
    fitting = [name for name, top in tops.items() if find_header(top, sides)] or [
        name for name, top in tops.items() if any(len(cells) > 1 for _, cells in top)
    ]
    if len(fitting) != 1:
        told = ", ".join(fitting or tops)
        raise AmbiguousInputError.by("sheet", f"{sides.path}: the pairs may be on several of its sheets: {told}.")
    others = ", ".join(name for name in tops if name not in fitting)
    log.warning("%s: the sheet %s is read, and not %s. --sheet names another.", sides.path, fitting[0], others)
    return str(fitting[0])


def workbook_records(sides: Sides, plain: Sequence[str] | None) -> Iterator[Record]:
    import openpyxl

    with open_seekable(sides.path) as file:
        try:
            forms = [True, False] if _has_formulas(sides.path, file) else [True]
            with warnings.catch_warnings(action="ignore"):  # Of styles and extensions, which aren't read.
                books = [openpyxl.load_workbook(file, True, data_only=own, keep_links=False) for own in forms]
            yield from records(_rows(books, _sheet(books, sides)), sides, plain, grid=True)
        except _DAMAGE as error:
            raise InputError(
                f"{sides.path}: this is not a readable workbook ({error}). "
                "Save it again from Excel as .xlsx, without a password."
            ) from None


def write_workbook(path: Path, title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text is stored and formatted as text, so that no cell is a formula, even after it is edited."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    for at, name in enumerate(header, 1):
        narrow = name in ("status", "kind", "count", "score", "pos", "format")
        sheet.column_dimensions[get_column_letter(at)].width = 14 if narrow else 40

    def cell(value: object, number: int) -> Any:
        if not isinstance(value, str):
            return value
        text = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        if len(text) > _MAX_CELL or number > _MAX_ROWS:
            raise InputError(
                f"{path}, row {number}: a sheet holds {_MAX_ROWS:,} rows, and a cell {_MAX_CELL:,} characters. "
                "Write another format, such as .jsonl."
            )
        own = WriteOnlyCell(sheet, text or None)
        own.data_type, own.number_format = "s", "@"
        if number == 1:
            own.font = Font(bold=True)
        return own

    try:
        sheet.append([cell(name, 1) for name in header])
        for number, row in enumerate(rows, 2):
            sheet.append([cell(value, number) for value in row])
    finally:
        sheet.close()
    with writing(path) as file:
        book.save(file)
