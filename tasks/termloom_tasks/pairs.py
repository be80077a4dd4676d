"""The tasks of the stages that work pair by pair: find the new pairs, and compute their shards."""

import math
import threading
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from prefect.states import State

from termloom_data.files import remove
from termloom_data.source_store import SourceStore, sharing_sources
from termloom_data.spill import SpillBuffer, in_parts, spilling_in
from termloom_data.stage import PairStage, kept_pairs
from termloom_tasks.cache import Cache
from termloom_tasks.outcome import reused, stage_task
from termloom_tasks.table import PairTable, StoredResults

_SMALLEST_SHARD = 300
"""Fewer pairs than this aren't worth another worker's loading a model."""
_ONE_AT_A_TIME = threading.Lock()
"""A Dask worker may have several threads, but they would share one model and one tokenizer."""


def _new_pairs(stage: PairStage, table: PairTable) -> Iterator[pl.DataFrame]:
    table.cache.remove_damaged(stage)
    stored = StoredResults(table.cache.stored(stage))
    for part in table.parts():
        pairs = kept_pairs(part).unique("id", keep="first", maintain_order=True)
        yield pairs.join(stored.read(pairs["id"]), on="id", how="anti", maintain_order="left")


@stage_task("find new pairs", "{stage.name}")
def find_new_pairs(
    stage: PairStage, table: PairTable, shard_size: int, workers: int
) -> dict[str, int] | State[dict[str, int]]:
    """Write shards of the pairs that have no stored result. Return each shard's path and size."""
    folder = table.cache.work(stage.name)
    remove(folder)
    with spilling_in(table.cache.scratch):
        new = SpillBuffer(_new_pairs(stage, table))
        if not (total := sum(map(len, new))):
            return reused({})
    # A multiple of the workers, all of one size, so that they finish together.
    count = workers * math.ceil(total / (shard_size * workers))
    size = min(shard_size, max(math.ceil(total / count), _SMALLEST_SHARD))
    folder.mkdir(parents=True)
    view, shards = table.parts(*stage.needs), {}
    inputs = (view.add_columns(pairs).select(*dict.fromkeys(["id", *stage.needs])) for pairs in new)
    for number, shard in enumerate(in_parts(inputs, size), 1):
        path = folder / f"{number}.parquet"
        shard.write_parquet(path)
        shards[str(path)] = len(shard)
    return shards


def _compute(cache: Cache, stage: PairStage, shard: Path, store: SourceStore | None) -> int:
    """Do the work of `compute_shard`. The lock can't be in the task, whose globals are pickled for a worker."""
    with _ONE_AT_A_TIME, sharing_sources(store):
        pairs = pl.read_parquet(shard, glob=False)
        cache.store(stage, stage(pairs).with_columns(pairs["id"]))
    return len(pairs)


@stage_task("compute shard", "{stage.name}: shard {shard.stem}")
def compute_shard(cache: Cache, stage: PairStage, shard: Path, store: SourceStore | None = None) -> int:
    """Store the stage's results for a shard, and return its size. If a worker dies, it may run twice."""
    return _compute(cache, stage, shard, store)
