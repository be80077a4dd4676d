"""How a task says that it reused its result, and how a flow gets that result.

Prefect's own cache policies hash no file's content and pickle their results, so each task checks
Termloom's cache itself and, on a hit, ends in a state named Cached.
"""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar
from uuid import UUID

from prefect import Task, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, State

from termloom_tasks.cache import Cache
from termloom_tasks.faults import is_transient

log = logging.getLogger("termloom")
CACHED = "Cached"
RETRY_SECONDS: list[float] = [2, 15, 60]
"""The waits before each further try, after a fault that may pass."""
Outcome = Path | State[Path]


def _worth_retrying(task: object, run: object, state: State[Any]) -> bool:
    return isinstance(state.data, BaseException) and is_transient(state.data)


def stage_task(name: str, run_name: str | None = None) -> Callable[[Callable[..., Any]], Task[..., Any]]:
    return task(
        name=name,
        task_run_name=run_name or name,
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=len(RETRY_SECONDS),
        retry_delay_seconds=RETRY_SECONDS,
        retry_condition_fn=_worth_retrying,
    )


def reused(value: Any) -> State[Any]:
    return Completed(name=CACHED, data=value)


def step(cache: Cache, name: str, inputs: object, build: Callable[[Path], object]) -> Outcome:
    folder, hit = cache.step(name, inputs, build)
    return reused(folder) if hit else folder


class Stages:
    """Runs a flow's tasks one after another, and keeps the state that each ended in."""

    last_task: ClassVar[UUID | None] = None
    """The latest that this process ran. Once the server has its end, it has the earlier ones'."""

    def __init__(self) -> None:
        self.states: dict[str, str] = {}
        self.folders: list[Path] = []

    def quietly(self, stage: Task[..., Any], *arguments: object) -> tuple[Any, bool]:
        """The task's result, and whether it was cached."""
        state = stage(*arguments, return_state=True)
        Stages.last_task = state.state_details.task_run_id
        return state.result(), state.name == CACHED

    def run(self, label: str, stage: Task[..., Any], *arguments: object) -> Path:
        started = time.monotonic()
        result, cached = self.quietly(stage.with_options(task_run_name=_literal(label)), *arguments)
        self.record(label, cached, started)
        self.folders.append(Path(result))
        return Path(result)

    def record(self, label: str, cached: bool, started: float, detail: str = "") -> None:
        self.states[label] = CACHED if cached else "Completed"
        log.info("%s: %s", label, CACHED if cached else f"done in {time.monotonic() - started:.0f} s{detail}")


def _literal(label: str) -> str:
    """Prefect formats a run's name, and a source's name may hold braces."""
    return label.replace("{", "{{").replace("}", "}}")
