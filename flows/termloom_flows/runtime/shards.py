"""Running a pair-by-pair stage: only its new pairs, in shards, on a pool of processes or a Dask cluster."""

import logging
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from prefect.futures import PrefectFuture, as_completed
from prefect.runtime import flow_run

from termloom_data.errors import TermloomError
from termloom_data.files import remove
from termloom_data.filters.language import LanguageScorer
from termloom_data.progress import progress
from termloom_data.stage import PairStage
from termloom_flows.config.schema import ExecutionSettings
from termloom_flows.runtime.pools import Pool, cluster, local_pool, local_workers
from termloom_flows.runtime.records import close_tasks
from termloom_flows.runtime.signals import deaf_children
from termloom_tasks.cache import Cache
from termloom_tasks.outcome import Stages
from termloom_tasks.pairs import compute_shard, find_new_pairs
from termloom_tasks.table import PairTable

log = logging.getLogger("termloom")
_LANGUAGE_SHARDS = 10
"""Scoring the language is so quick that one task takes the pairs of this many shards."""
_POOLS = 3
"""How many times a stage starts a pool, if workers keep dying."""


class Shards(ExitStack):
    """A context that starts its pool only when there is work for one."""

    def __init__(self, cache: Cache, stages: Stages, settings: ExecutionSettings) -> None:
        super().__init__()
        self.cache, self.stages, self.settings = cache, stages, settings
        self._pool: Pool | None = None

    def _pool_for(self, shards: int) -> Pool | None:
        if shards < (1 if self.settings.dask else 2):
            return None
        if not self._pool:
            own = cluster(self.settings, self.cache.root) if self.settings.dask else local_pool(self.settings)
            self._pool = self.enter_context(own)
        return self._pool

    def _spread(self, pool: Pool, stage: PairStage, left: list[Path], advance: Callable[[int], None]) -> None:
        """Few shards are handed out ahead, so that a large corpus floods neither the pool nor the server."""
        waiting, running = deque(left), dict[PrefectFuture[int], Path]()
        while waiting or running:
            for _ in range(min(2 * pool.size() - len(running), len(waiting))):
                call = {"cache": self.cache, "stage": stage, "shard": waiting[0]}
                with deaf_children():  # Prefect's pool hangs if Ctrl-C reaches a worker.
                    running[pool.runner.submit(compute_shard, call)] = waiting.popleft()
            try:
                ended = next(as_completed(list(running), timeout=pool.patience))
            except TimeoutError:
                continue  # Asking for the pool's size again reports a cluster that has lost its workers.
            advance(ended.result())
            left.remove(running.pop(ended))

    def _compute(self, stage: PairStage, left: list[Path], advance: Callable[[int], None]) -> None:
        for _ in range(_POOLS):
            try:
                if pool := self._pool_for(len(left)):
                    self._spread(pool, stage, left, advance)
                for shard in left:
                    advance(compute_shard(self.cache, stage, shard))
                return
            except KeyboardInterrupt:
                log.info("Stopping. Finished shards are kept.")
                raise
            except BrokenProcessPool:
                log.warning("%s: a worker process died, and its pool is started again.", stage.name)
                self.close()
                self._pool = None
                close_tasks(flow_run.id, "Its worker process died.")
        raise TermloomError(
            "Worker processes keep dying. If memory ran out, lower `execution.workers`. A script must start a run "
            'under `if __name__ == "__main__":`. Finished shards are kept.'
        )

    def extend(self, table: PairTable, stage: PairStage) -> PairTable:
        """The table, whose kept pairs now have the stage's columns in the cache."""
        started, size, workers = time.monotonic(), self.settings.shard_size, local_workers(self.settings)
        if isinstance(stage, LanguageScorer):
            size, workers = size * _LANGUAGE_SHARDS, 1
        shards, cached = self.stages.quietly(find_new_pairs, stage, table, size, workers)
        new = sum(shards.values())
        with progress(stage.name, new) as advance:
            self._compute(stage, list(map(Path, shards)), advance)
        remove(self.cache.work(stage.name))
        self.stages.record(stage.name, cached, started, f", {new:,} new pairs")
        return replace(table, stages=(*table.stages, stage))
