"""The rows that readers yield and that writers take."""

import logging
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")
SIDES = ("source", "target")
UNREADABLE = ("malformed", "undecodable", "line_too_long")
"""The reasons that say a row is damaged. A fuzzy or an untranslated one is not."""


DETAILED = (*SIDES, "date", "coded_source", "coded_target", "other_source", "flags")
"""The names of a pair's cells when a reader is asked for the `Details`, and its format has some."""


NO_PRINTF, ONE_COUNT = "no-printf", "one-count"
"""The file says that `%` starts no placeholder in this pair. This form of a plural serves at most two counts."""


class Details(NamedTuple):
    """What a memory and an audit need of a pair beyond its text. What the file doesn't give is empty."""

    date: str = ""
    """When it was last changed, as the file writes that."""
    coded_source: str = ""
    """The source with its inline codes."""
    coded_target: str = ""
    other_source: str = ""
    """For a form of a plural, the source's other form."""
    flags: str = ""
    """Any of `NO_PRINTF` and `ONE_COUNT`."""

    @property
    def has_printf(self) -> bool:
        return NO_PRINTF not in self.flags

    @property
    def for_one_count(self) -> bool:
        return ONE_COUNT in self.flags


class Row(NamedTuple):
    """One entry of a corpus file, as it stands there."""

    file: Path
    line: int
    """From 1. Where a format has no lines, the row's or the entry's number."""
    source: str
    target: str
    reason: str | None = None
    """Why the entry is not a usable pair, if it isn't."""
    details: Details = Details()


Record = tuple[int, tuple[str, ...], list[str], str | None]
"""What a format's reader yields: the line, the names of the cells, the cells, and any reason to leave it out.

A pair is `(line, SIDES, [source, target], None)`. A glossary's further cells are named as the fields of `Sense`.
It is a plain tuple, since there may be fifty million.
"""
Pairs = Iterable[tuple[str, str]]
Tags = tuple[str, str]
"""The source and target languages, as a written file is to name them."""


def warn_of_replaced(path: Path, rows: Iterable[T], is_affected: Callable[[T], object], what: str) -> Iterator[T]:
    """Yield the rows, and then warn of how many had characters that the file's format replaces with spaces."""
    count = 0
    for row in rows:
        count += bool(is_affected(row))
        yield row
    if count:
        logging.getLogger("termloom").warning(
            "%s: %s in %d rows became spaces. A .jsonl file keeps them.", path, what, count
        )
