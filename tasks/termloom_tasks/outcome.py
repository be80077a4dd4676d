"""How a task says that it reused its result, and how a flow gets that result.

Prefect's own cache policies hash no file's content and pickle their results, so each task checks
Termloom's cache itself and, on a hit, ends in a state named Cached.
"""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from prefect import Task, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, State

from termloom_tasks.cache import Cache

log = logging.getLogger("termloom")
CACHED = "Cached"
Outcome = Path | State[Path]


def stage_task(name: str, run_name: str | None = None) -> Callable[[Callable[..., Any]], Task[..., Any]]:
    return task(name=name, task_run_name=run_name or name, cache_policy=NO_CACHE, persist_result=False)


def reused(value: Any) -> State[Any]:
    return Completed(name=CACHED, data=value)


def step(cache: Cache, name: str, inputs: object, build: Callable[[Path], object]) -> Outcome:
    folder, hit = cache.step(name, inputs, build)
    return reused(folder) if hit else folder


class Stages:
    """Runs a flow's tasks one after another, and keeps the state that each ended in."""

    def __init__(self) -> None:
        self.states: dict[str, str] = {}

    def quietly(self, stage: Task[..., Any], *arguments: object) -> tuple[Any, bool]:
        """The task's result, and whether it was cached."""
        state = stage(*arguments, return_state=True)
        return state.result(), state.name == CACHED

    def run(self, label: str, stage: Task[..., Any], *arguments: object) -> Path:
        started = time.monotonic()
        result, cached = self.quietly(stage.with_options(task_run_name=_literal(label)), *arguments)
        self.record(label, cached, started)
        return Path(result)

    def record(self, label: str, cached: bool, started: float, detail: str = "") -> None:
        self.states[label] = CACHED if cached else "Completed"
        log.info("%s: %s", label, CACHED if cached else f"done in {time.monotonic() - started:.0f} s{detail}")


def _literal(label: str) -> str:
    """Prefect formats a run's name, and a source's name may hold braces."""
    return label.replace("{", "{{").replace("}", "}}")
