"""Running a pair-by-pair stage: only its new pairs, in shards, on a pool of processes."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from prefect.futures import PrefectFuture, as_completed
from prefect.task_runners import ProcessPoolTaskRunner

from termloom_data.errors import TermloomError
from termloom_data.progress import progress
from termloom_data.stage import PairStage
from termloom_flows.project import ExecutionSettings
from termloom_flows.signals import deaf_children
from termloom_tasks.cache import Cache
from termloom_tasks.outcome import Stages
from termloom_tasks.pairs import compute_shard, find_new_pairs, gather

log = logging.getLogger("termloom")
_MOST_WORKERS = 8
"""Each worker holds its own copy of the encoders."""


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _limit_threads(threads: int) -> None:
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"):
        os.environ[name] = str(threads)


def _spread(pool: ProcessPoolTaskRunner, calls: Sequence[dict[str, Any]], advance: Callable[[int], None]) -> None:
    try:
        futures: list[PrefectFuture[int]] = []
        for call in calls:
            with deaf_children():  # Prefect's pool hangs if Ctrl-C reaches a worker.
                futures.append(pool.submit(compute_shard, call))
        for future in as_completed(futures):
            advance(future.result())
    except KeyboardInterrupt:
        log.info("Stopping after the shards under way. Their results are kept.")
        raise
    except BrokenProcessPool:
        raise TermloomError(
            "A worker process died. If memory ran out, lower `execution.workers`. A script must start a run "
            'under `if __name__ == "__main__":`. Finished shards are kept.'
        ) from None


class Shards(ExitStack):
    """A context that starts its pool only when there is more than one shard of work."""

    def __init__(self, cache: Cache, stages: Stages, settings: ExecutionSettings) -> None:
        super().__init__()
        self.cache, self.stages, self.settings = cache, stages, settings
        self.workers = settings.workers or min(_cores(), _MOST_WORKERS)

    @cached_property
    def _pool(self) -> ProcessPoolTaskRunner | None:
        from termloom_data.encoders.hardware import best_device

        if self.workers == 1 or (self.settings.workers is None and best_device().type == "cuda"):
            return None
        threads = max(_cores() // self.workers, 1)
        pool = ProcessPoolTaskRunner(self.workers, initializer=_limit_threads, initargs=(threads,))
        return self.enter_context(pool)

    def extend(self, table: Path, stage: PairStage) -> Path:
        """The table with the stage's columns added."""
        started = time.monotonic()
        size = self.settings.shard_size
        shards, _ = self.stages.quietly(find_new_pairs, self.cache, stage, table, size, self.workers)
        new = sum(shards.values())
        calls = [{"cache": self.cache, "stage": stage, "shard": Path(shard)} for shard in shards]
        with progress(stage.name, new) as advance:
            if len(calls) > 1 and self._pool:
                _spread(self._pool, calls, advance)
            else:
                for call in calls:
                    advance(compute_shard(**call))
        extended, cached = self.stages.quietly(gather, self.cache, stage, table)
        self.stages.record(stage.name, cached and not new, started, f", {new:,} new pairs")
        return Path(extended)
