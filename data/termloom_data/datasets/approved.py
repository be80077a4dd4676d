"""The entries of a project's memory: the approved pairs of its sources, each with any doubt that a filter has."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

import numpy as np
import polars as pl

from termloom_data.errors import TermloomError
from termloom_data.filters.rules import FilterSettings
from termloom_data.formats.segment import Segment
from termloom_data.memory.choosing import Entry
from termloom_data.memory.entries import entries_of
from termloom_data.spill import Parts

_DOUBTS = {
    "symbols_only": "only one of its sides has letters",
    "length_ratio": "its two sides differ much in length",
    "copy": "it is a copy of the source",
    "language": "a side seems to be in another language",
    "low_similarity": "its two sides seem to mean different things",
    "high_similarity": "it is nearly a copy of the source",
    "low_quality": "its quality score is low",
}
"""What each of these reasons for not training on a pair says against it."""
_UNSUITED_TO_TRAINING = ("too_short", "too_long", "out_of_domain", "held_out")
"""The reasons for dropping a pair that don't say that it is wrong."""
_VERDICTS = (None, "", *_DOUBTS.values())
"""A pair is left out, or served, or served with a doubt."""


def _verdicts(parts: Parts, settings: FilterSettings) -> np.ndarray:
    """Return each row's index in `_VERDICTS`. The parts are in the order of the pairs' ids."""
    reason, numbers = pl.col("reason"), {name: number for number, name in enumerate(_DOUBTS, 2)}
    has_letters = pl.any_horizontal(pl.col("source", "target").str.contains(r"\p{L}"))
    unsuited = reason.is_in(_UNSUITED_TO_TRAINING)
    verdict = (
        pl.when(unsuited & (pl.col("length_ratio") >= settings.max_ratio))
        .then(numbers["length_ratio"])
        .when(reason.is_null() | unsuited | ((reason == "symbols_only") & ~has_letters))
        .then(1)
        .otherwise(reason.replace_strict(numbers, default=0))
        .cast(pl.UInt8)
    )
    found, total, last = [], 0, dict[str, int]()
    for part in parts:
        total += len(part)
        part = part.filter(role="train").with_columns(verdict=verdict)
        # A repeat shares the verdict on the first of its kind, which may be at the end of the part before.
        firsts = last | dict(part.filter(pl.col("verdict") > 0).select("id", "verdict").iter_rows())
        shared = pl.col("id").replace_strict(firsts, default=0, return_dtype=pl.UInt8)
        found.append(part.select("row", pl.when(reason == "duplicate").then(shared).otherwise("verdict")))
        last = dict(list(firsts.items())[-1:])
    verdicts = np.zeros(total, np.uint8)
    for rows, values in (part.get_columns() for part in found):
        verdicts[rows.to_numpy()] = values.to_numpy()
    return verdicts


def approved_entries(
    parts: Parts, sources: Sequence[Iterator[Segment]], settings: FilterSettings
) -> Iterator[Entry]:
    """Yield the memory's entries. `sources` has the segments that the filtered table was made from, in order.

    A source with the role `dev` or `test` is no part of the memory, and nor is a pair that `filter.exclude` names.
    """
    for segment, number in zip_longest(chain.from_iterable(sources), _verdicts(parts, settings)):
        if segment is None or number is None:
            raise TermloomError("A source changed while the project was being built. Run it again.")
        if (doubt := _VERDICTS[number]) is not None:
            yield from entries_of(segment, settings.repair, doubt)
