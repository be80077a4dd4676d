"""Progress of long work, on standard error: a bar on a terminal, and a log line now and then elsewhere."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

log = logging.getLogger("termloom")
SECONDS_BETWEEN_LINES = 20
Watcher = Callable[[str, float], None]
"""It is told a label, and the share of that work that is done."""
_watcher: ContextVar[Watcher | None] = ContextVar("progress_watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report_progress(label: str, share: float) -> None:
    if watcher := _watcher.get():
        watcher(label, share)


@contextmanager
def progress(label: str, total: int, unit: str = "pairs", before: float = 0.0) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes the number of further items done. An earlier run did the share `before`."""
    drawn = sys.stderr.isatty() and log.isEnabledFor(logging.INFO)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(
        *columns, console=Console(stderr=True), transient=True, disable=not drawn, redirect_stdout=False
    )
    task = bar.add_task(label, total=total)
    started = spoke = time.monotonic()
    done = 0

    def advance(count: int) -> None:
        nonlocal done, spoke
        done += count
        bar.advance(task, count)
        report_progress(label, before + (1 - before) * min(done / max(total, 1), 1))
        now = time.monotonic()
        if not drawn and now - spoke >= SECONDS_BETWEEN_LINES and 0 < done < total:
            spoke = now
            left = (now - started) / done * (total - done)
            log.info("%s: %s of %s %s, about %.0f s left", label, f"{done:,}", f"{total:,}", unit, left)

    if total:
        report_progress(label, before)
    with bar if drawn else nullcontext():
        yield advance
    if total:
        report_progress(label, 1.0)
