"""Keeping the slow stages' results between runs of a benchmark, in the flows' own cache."""

from pathlib import Path

import polars as pl

from termloom_data.progress import progress
from termloom_data.stage import PairStage, attach, kept_pairs
from termloom_tasks.cache import Cache


def extend_kept(pairs: pl.DataFrame, stage: PairStage, folder: Path) -> pl.DataFrame:
    """Return the table with the stage's columns. A run that was stopped goes on from where it was."""
    cache, new = Cache(folder), kept_pairs(pairs)
    cache.remove_damaged(stage)
    if files := cache.stored(stage):
        new = new.join(pl.read_parquet(files, columns=["id"]), on="id", how="anti", maintain_order="left")
    with progress(stage.name, len(new)) as advance:
        for shard in new.iter_slices(1000):
            cache.store(stage, stage(shard).with_columns(shard["id"]))
            advance(len(shard))
    return attach(pairs, pl.read_parquet(cache.stored(stage)))
