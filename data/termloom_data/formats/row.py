"""What the readers yield."""

from pathlib import Path
from typing import NamedTuple

from termloom_data.formats.io.compression import ending

UNREADABLE = ("malformed", "undecodable", "line_too_long")
"""The reasons that say a row is damaged. A fuzzy or an untranslated one is not."""
_COUNTED_IN = {
    ".xlsx": "row",
    ".xlsm": "row",
    ".parquet": "row",
    ".mo": "entry",
    ".gmo": "entry",
    ".json": "entry",
}


class Row(NamedTuple):
    """One entry of a corpus file, as it stands there."""

    file: Path
    line: int
    """From 1. Where a format has no lines, the row's or the entry's number."""
    source: str
    target: str
    reason: str | None = None
    """Why the entry is no usable pair, if it isn't."""


Record = tuple[int, tuple[str, ...], list[str], str | None]
"""A table's row or an object: its line, what its cells mean, the cells, and any reason why it is of no use.

A plain tuple, since there may be fifty million.
"""


def place(path: Path, line: int) -> str:
    return f"{path}, {_COUNTED_IN.get(ending(path), 'line')} {line}"
