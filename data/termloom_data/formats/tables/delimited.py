"""Text tables: finding the separator, and parting lines into cells.

Python's `csv` lets one unmatched quote take in all the rows after it, so the cells are parted here.
"""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from termloom_data.errors import AmbiguousInputError
from termloom_data.formats.io.compression import ending
from termloom_data.formats.io.lines import MAX_LINE, Unreadable, read_lines
from termloom_data.formats.sides import Sides

BARS = "|||"
Cells = tuple[int, list[str]]
"""A row's first line, and its cells. An `Unreadable` line is one cell."""
_SAMPLED = 200
_CELL_LINES = 200
"""The most lines that quoted cells may spread a row over."""
_INSIDE = r'(?:[^"]++|"")*+'
_QUOTED = re.compile(rf'"({_INSIDE})"')
_OPEN = re.compile(rf' *"{_INSIDE}\Z')


class Dialect(NamedTuple):
    separator: str
    width: int | None = None
    all_quoted: bool = False
    """The writer quotes every cell, so its quotes can be trusted."""
    quotes_commas: bool = False
    """Excel quotes a cell with a comma even between tabs."""


class _Parsed(NamedTuple):
    cells: list[str]
    open: bool
    """A quote that starts a cell is never closed."""
    sound: bool
    """No quote is at the edge of an unquoted cell."""


@cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    own = re.escape(separator)
    return re.compile(rf'(?: *"({_INSIDE})" *|([^{own}]*))({own}|\Z)')


@cache
def _bare(separator: str) -> re.Pattern[str]:
    """A separator that is no punctuation: neither before a space nor inside a number."""
    own = re.escape(separator)
    return re.compile(own if separator == "\t" else rf"(?<!\d){own}(?! )|{own}(?![ \d])")


def _parse(text: str, separator: str) -> _Parsed:
    cells, left_open, sound = [], False, True
    for found in _cell_pattern(separator).finditer(text):
        quoted, plain, more = found.groups()
        cells.append(plain if quoted is None else quoted.replace('""', '"'))
        if quoted is None and ('"' in plain or "\n" in plain):
            left_open = left_open or bool(_OPEN.match(text, found.start()))
            sound = sound and "\n" not in plain and plain.strip().strip('"') == plain.strip()
        if not more:
            break
    return _Parsed(cells, left_open, sound)


def _unquote(cell: str, commas: bool = False) -> str:
    """Between tabs, a doubled quote tells a spreadsheet's quoting from a sentence in quotes."""
    found = _QUOTED.fullmatch(cell) if '"' in cell else None
    return found[1].replace('""', '"') if found and ('""' in found[1] or (commas and "," in cell)) else cell


def quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def tab_quoted(cell: str) -> str:
    """The cell as it is, unless reading would take its quotes for a spreadsheet's."""
    return cell if _unquote(cell) == cell else quoted(cell)


def _swallows(cell: str, dialect: Dialect) -> bool:
    """Whether a cell of several lines has as many separators as those lines would have as rows."""
    further = sum(bool(line.strip()) for line in cell.split("\n")[1:])
    expected = 1 if dialect.separator == "\t" else max(further, 1) * ((dialect.width or 2) - 1)
    return "\n" in cell and len(_bare(dialect.separator).findall(cell)) >= expected


def _joined(first: str, ahead: deque[str], lines: Iterator[str], dialect: Dialect) -> tuple[list[str], int] | None:
    """The row that an open quote starts, and how many further lines it takes. None if the quote is a stray one."""
    text = first
    for taken in range(_CELL_LINES):
        if taken == len(ahead):
            ahead.extend(islice(lines, 1))
        if taken == len(ahead) or isinstance(ahead[taken], Unreadable) or len(text) > MAX_LINE:
            break
        text += "\n" + ahead[taken]
        if '"' in ahead[taken] and not (row := _parse(text, dialect.separator)).open:
            fits = row.sound and dialect.width in (None, len(row.cells))
            if fits and (dialect.all_quoted or not any(_swallows(cell, dialect) for cell in row.cells)):
                return row.cells, taken + 1
            break
    return None


def split_rows(lines: Iterable[str], dialect: Dialect, start: int = 1) -> Iterator[Cells]:
    separator, remaining, ahead, number = dialect.separator, iter(lines), deque[str](), start - 1
    while (line := ahead.popleft() if ahead else next(remaining, None)) is not None:
        number += 1
        if type(line) is Unreadable:
            yield number, [line]
        elif '"' not in line or separator == BARS:
            yield number, line.split(separator)
        elif (row := _parse(line, separator)).open and (whole := _joined(line, ahead, remaining, dialect)):
            yield number, whole[0]
            for _ in range(whole[1]):
                ahead.popleft()
            number += whole[1]
        elif separator != "\t" or dialect.all_quoted or line.count("\t") >= len(row.cells) == dialect.width:
            yield number, row.cells
        else:
            yield number, [_unquote(cell, dialect.quotes_commas) for cell in line.split("\t")]


def usual_width(rows: Iterable[Sequence[str]]) -> int:
    """The most common number of cells among rows with several. Of two that are as common, the smaller."""
    widths = Counter(len(cells) for cells in rows if len(cells) > 1 and "".join(cells).strip())
    return min(widths, key=lambda width: (-widths[width], width), default=2)


def _evidence(lines: Sequence[str], separator: str) -> tuple[float, float, float]:
    """The shares of the rows that have the usual width, that have a bare separator, and that have sound quotes."""
    rows = [cells for _, cells in split_rows(lines, Dialect(separator))]
    width = usual_width(rows)
    return (
        sum(len(cells) == width for cells in rows) / len(rows),
        sum(bool(_bare(separator).search(_QUOTED.sub("x", line))) for line in lines) / len(lines),
        sum(_parse(line, separator).sound for line in lines) / len(lines),
    )


def guess_separator(top: Sequence[str], kind: str, where: object) -> str | None:
    """For a table with no header. `kind` is the ending of the file's name."""
    lines = [line for line in top if line.strip() and not isinstance(line, Unreadable)]
    if not lines:
        return "\t"
    scores = {}
    for separator in ",;" if kind in (".csv", ".tsv", ".txt") else ():
        even, bare, sound = _evidence(lines, separator)
        if even >= 0.5 if kind == ".csv" else min(even, bare) >= 0.8:
            scores[separator] = round(even + bare + sound, 1)
    for mark in ("\t", BARS) if kind in (".csv", ".tsv") else (BARS, "\t"):
        share = sum(mark in line for line in lines) / len(lines)
        if share >= 0.5 and not (kind == ".csv" and max(scores.values(), default=0) > 2 + share):
            return mark
    if len(scores) == 2 and scores[","] == scores[";"]:
        raise AmbiguousInputError.by("separator", f"{where}: commas and semicolons both part its rows evenly.")
    return max(scores, key=scores.__getitem__, default=None)


def _dialect(top: Sequence[str], separator: str, header: int | None, terms: bool) -> Dialect:
    lines = [line for line in top[header or 0 :] if line.strip()]
    telling = lines if header is None else lines[:1]
    own = re.escape(separator)
    all_quoted = all(re.fullmatch(rf'"{_INSIDE}"(?:{own}+"{_INSIDE}")*{own}*', line) for line in telling)
    dialect = Dialect(separator, None, all_quoted and (header is not None or len(telling) > 1))
    rows = [cells for _, cells in split_rows(lines, dialect)]
    # Sentences stand in quotes more often than terms do, so for them a comma proves nothing.
    commas = terms and all(_QUOTED.fullmatch(cell) for cells in rows for cell in cells if "," in cell)
    return dialect._replace(width=usual_width(rows if header is None else rows[:1]), quotes_commas=commas)


def read_delimited(
    sides: Sides, find_header: Callable[[list[Cells]], int | None], terms: bool
) -> tuple[str | None, Iterator[Cells]]:
    """The separator, if there is one, and the rows. `find_header` gives the header's line among some rows."""
    lines = read_lines(sides.path, sides.clues, tolerant=True)
    top: list[str] = []
    while len(top) < _SAMPLED and sum(map(len, top)) < MAX_LINE and (line := next(lines, None)) is not None:
        top.append(line)
    separator, start = sides.reading.separator, 1
    if top and (hint := re.fullmatch(r'"?sep=([^"\s]|\t)"?[\t,;]*', top[0], re.IGNORECASE)):  # Excel's own line.
        separator, top, start = separator or hint[1], top[1:], 2
    header = None
    for own in [separator] if separator else "\t,;|":
        if own != BARS and (own != "|" or not any(BARS in line for line in top)):
            header = find_header(list(split_rows(top, Dialect(own), 0)))
        if header is not None:
            separator = own
            break
    separator = separator or guess_separator(top, ending(sides.path), sides.path)
    return separator, split_rows(chain(top, lines), _dialect(top, separator or "\t", header, terms), start)
