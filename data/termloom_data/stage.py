"""The interface of a stage that works pair by pair, and helpers for the table of pairs."""

from collections.abc import Iterator
from typing import ClassVar, Protocol

import polars as pl

from termloom_data.progress import progress
from termloom_data.spill import Parts

SPLITS = ("train", "dev", "test")


class PairStage(Protocol):
    """A stage whose result for a pair depends on that pair and on `identity`, never on other pairs."""

    name: ClassVar[str]
    version: ClassVar[int]
    """Raise it whenever the output changes for the same input. The golden test checks this."""
    needs: ClassVar[tuple[str, ...]]
    """The columns that it reads."""

    def identity(self) -> dict[str, object]:
        """Return the settings and model revisions that the results depend on, but no paths or thresholds."""

    def __call__(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Return the new columns, with a row for each pair in order."""


def kept_pairs(pairs: pl.DataFrame) -> pl.DataFrame:
    """Return the pairs that no filter has dropped."""
    return pairs.filter(pl.col("reason").is_null())


def attach(pairs: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    """Join results to the kept pairs by `id`. Dropped pairs get nulls, whatever the cache holds."""
    # A dropped duplicate has the id of a kept pair, so the id alone is not enough.
    distinct = results.unique("id", keep="first").with_columns(kept=True)
    flagged = pairs.with_columns(kept=pl.col("reason").is_null())
    return flagged.join(distinct, on=["id", "kept"], how="left", maintain_order="left").drop("kept")


def extend_parts(parts: Parts, stage: PairStage, at_once: int = 1000) -> Iterator[pl.DataFrame]:
    """Yield each part with the stage's columns added. It shows progress, and caches nothing."""
    with progress(stage.name, sum(len(kept_pairs(part)) for part in parts)) as advance:
        for part in parts:
            kept, results = kept_pairs(part), []
            for chunk in kept.select(stage.needs).iter_slices(at_once):
                results.append(stage(chunk))
                advance(len(chunk))
            yield attach(part, (pl.concat(results) if results else stage(kept)).with_columns(kept["id"]))


def stage_key(stage: PairStage) -> dict[str, object]:
    """Return all that a stored result depends on, besides the pair."""
    return {"stage": stage.name, "version": stage.version, **stage.identity()}


def unpacked(pairs: pl.DataFrame, column: str) -> pl.DataFrame:
    """Return a row for each item of a column of lists, in order. `pair` is the number of its pair's row."""
    items = pairs.select(column).with_row_index("pair").filter(pl.col(column).list.len() > 0).explode(column)
    return items.unnest(column) if items[column].dtype == pl.Struct else items
