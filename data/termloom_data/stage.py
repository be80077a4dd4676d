"""What a stage that works pair by pair looks like, to the cache and to the single-stage commands."""

from collections.abc import Iterator
from typing import ClassVar, Protocol

import polars as pl

from termloom_data.progress import progress
from termloom_data.spill import Parts


class PairStage(Protocol):
    """A pair's result depends on its text and on `identity`, never on other pairs."""

    name: ClassVar[str]
    version: ClassVar[int]
    """Raise it whenever the output changes for the same input. A golden test holds you to that."""
    needs: ClassVar[tuple[str, ...]]
    """The columns that it reads."""

    def identity(self) -> dict[str, object]:
        """The settings and model revisions that the results depend on. No paths, no thresholds."""

    def __call__(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """The new columns, with a row for each pair in order."""


def kept_pairs(pairs: pl.DataFrame) -> pl.DataFrame:
    """The pairs that nothing has dropped."""
    return pairs.filter(pl.col("reason").is_null())


def attach(pairs: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    """Join results to the live pairs by `id`. Dropped pairs get nulls, whatever the cache holds."""
    # A duplicate has the id of a live pair.
    wanted = results.unique("id", keep="first").with_columns(live=True)
    flagged = pairs.with_columns(live=pl.col("reason").is_null())
    return flagged.join(wanted, on=["id", "live"], how="left", maintain_order="left").drop("live")


def extend_parts(parts: Parts, stage: PairStage, at_once: int = 1000) -> Iterator[pl.DataFrame]:
    """Each part with the stage's columns added, uncached, with progress."""
    with progress(stage.name, sum(len(kept_pairs(part)) for part in parts)) as advance:
        for part in parts:
            todo, results = kept_pairs(part), []
            for chunk in todo.select(stage.needs).iter_slices(at_once):
                results.append(stage(chunk))
                advance(len(chunk))
            yield attach(part, (pl.concat(results) if results else stage(todo)).with_columns(todo["id"]))


def extend(pairs: pl.DataFrame, stage: PairStage, at_once: int = 1000) -> pl.DataFrame:
    """The same for a table in memory."""
    return pl.concat(extend_parts([pairs], stage, at_once))


def stage_key(stage: PairStage) -> dict[str, object]:
    """All that a stored result depends on, besides the pair."""
    return {"stage": stage.name, "version": stage.version, **stage.identity()}


def unpacked(pairs: pl.DataFrame, column: str) -> pl.DataFrame:
    """A row for each item of a column of lists, in order."""
    items = pairs.select(column).with_row_index("pair").filter(pl.col(column).list.len() > 0).explode(column)
    return items.unnest(column) if items[column].dtype == pl.Struct else items


SPLITS = ("train", "dev", "test")
