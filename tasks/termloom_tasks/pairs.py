"""The tasks of the stages that work pair by pair: find the new pairs, compute their shards, gather all."""

import math
from pathlib import Path

import polars as pl
from prefect.states import State

from termloom_data.files import remove
from termloom_data.stage import PairStage, attach, live, stage_key
from termloom_tasks.cache import Cache
from termloom_tasks.outcome import Outcome, reused, stage_task, step

PAIRS = "pairs.parquet"
_SMALLEST_SHARD = 300
"""Fewer pairs than this aren't worth another worker's loading a model."""


@stage_task("find new pairs", "{stage.name}: find new pairs")
def find_new_pairs(
    cache: Cache, stage: PairStage, table: Path, shard_size: int, workers: int
) -> dict[str, int] | State[dict[str, int]]:
    """Write shards of the pairs that have no stored result. Returns each shard's path and size."""
    pairs = live(pl.read_parquet(table / PAIRS, columns=["id", "reason", *stage.needs])).unique("id").sort("id")
    if parts := cache.parts(stage):
        pairs = pairs.join(pl.read_parquet(parts, columns=["id"]), on="id", how="anti", maintain_order="left")
    folder = cache.work(stage.name)
    remove(folder)
    if pairs.is_empty():
        return reused({})
    # A multiple of the workers, all of one size, so that they finish together.
    count = workers * math.ceil(len(pairs) / (shard_size * workers))
    size = min(shard_size, max(math.ceil(len(pairs) / count), _SMALLEST_SHARD))
    folder.mkdir(parents=True)
    shards = {}
    for number, shard in enumerate(pairs.iter_slices(size), 1):
        path = folder / f"{number}.parquet"
        shard.write_parquet(path)
        shards[str(path)] = len(shard)
    return shards


@stage_task("compute shard", "{stage.name}: shard {shard.stem}")
def compute_shard(cache: Cache, stage: PairStage, shard: Path) -> int:
    pairs = pl.read_parquet(shard)
    cache.store(stage, stage(pairs).with_columns(pairs["id"]))
    shard.unlink()
    return len(pairs)


@stage_task("gather", "{stage.name}")
def gather(cache: Cache, stage: PairStage, table: Path) -> Outcome:
    """The table with the stage's stored columns added."""

    def build(folder: Path) -> None:
        results = pl.read_parquet(cache.parts(stage))
        attach(pl.read_parquet(table / PAIRS), results).write_parquet(folder / PAIRS)

    return step(cache, stage.name, [stage_key(stage), table / PAIRS], build)
