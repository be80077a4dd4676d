"""From a corpus's rows to the entries of a memory."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache

from termloom_data.formats.row import Row
from termloom_data.memory.index import Entry
from termloom_data.text.repairs import REPAIRS

VERSION = 2
"""It changes with what a memory holds, so that cached ones are built again."""


@lru_cache(maxsize=1000)
def _seconds(date: str) -> int:
    """Read a date as TMX, XLIFF or gettext writes it. Any other text, such as a template's `YEAR-MO-DA`, is 0."""
    try:
        moment = datetime.fromisoformat(date.strip())
    except ValueError:
        return 0
    return int((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())


def entries_of(row: Row, repair: bool = True) -> Iterator[Entry]:
    """Yield a translated row's pair, and again with its inline codes if it has some.

    The text stays as it was approved, with its entities and spaces. `repair` mends only a wrong encoding.
    """
    if row.reason or not row.source.strip() or not row.target.strip():
        return
    date, coded_source, coded_target, *_ = row.details
    pairs = [(row.source, row.target)]
    if coded_source and coded_source != row.source:
        pairs.append((coded_source, coded_target or row.target))
    for pair in pairs:
        source, target = map(REPAIRS["mojibake"], pair) if repair else pair
        yield Entry(source, target, _seconds(date))
