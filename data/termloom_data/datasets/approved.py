"""The entries of a project's memory: the pairs of its sources that the filters didn't reject as wrong."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

import numpy as np
import polars as pl

from termloom_data.errors import TermloomError
from termloom_data.filters.rules import FilterSettings
from termloom_data.formats.row import Row
from termloom_data.memory.entries import entries_of
from termloom_data.memory.index import Entry
from termloom_data.spill import Parts

_UNSUITED_TO_TRAINING = ("too_short", "too_long", "out_of_domain", "held_out")
"""The reasons for dropping a pair that don't say that it is wrong."""


def _served_rows(parts: Parts, settings: FilterSettings) -> np.ndarray:
    """Return for each row of the corpus whether it is served. The parts are in the order of the pairs' ids."""
    reason = pl.col("reason")
    has_letters = pl.any_horizontal(pl.col("source", "target").str.contains(r"\p{L}"))
    good = (
        reason.is_null()
        | (reason.is_in(_UNSUITED_TO_TRAINING) & (pl.col("length_ratio") < settings.max_ratio))
        | ((reason == "symbols_only") & ~has_letters)
    )
    rows, total, last_good = [], 0, pl.Series([], dtype=pl.String)
    for part in parts:
        total += len(part)
        part = part.filter(role="train")
        # A repeat shares the verdict on the first of its kind, which may be at the end of the part before.
        good_ids = pl.concat([last_good, part.filter(good)["id"]])
        rows.append(part.filter(good | ((reason == "duplicate") & pl.col("id").is_in(good_ids.implode())))["row"])
        last_good = good_ids.tail(1)
    served = np.zeros(total, bool)
    for numbers in rows:
        served[numbers.to_numpy()] = True
    return served


def approved_entries(parts: Parts, sources: Sequence[Iterator[Row]], settings: FilterSettings) -> Iterator[Entry]:
    """Yield the memory's entries. `sources` has the rows that the filtered table was made from, in their order.

    A source with the role `dev` or `test` is no part of the memory, and nor is a pair that `filter.exclude` names.
    """
    for row, served in zip_longest(chain.from_iterable(sources), _served_rows(parts, settings)):
        if row is None or served is None:
            raise TermloomError("A source changed while the project was being built. Run it again.")
        if served:
            yield from entries_of(row, settings.repair)
