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
"""A function that is called with the label of some work, and the share of it that is done."""
_watcher: ContextVar[Watcher | None] = ContextVar("progress_watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """Send all progress within the block to the watcher."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report_progress(label: str, share: float) -> None:
    """Pass the share of some work that is done to the watcher, if there is one."""
    if watcher := _watcher.get():
        watcher(label, share)


@contextmanager
def progress(label: str, total: int, unit: str = "pairs", before: float = 0.0) -> Iterator[Callable[[int], None]]:
    """Show progress, and yield a function to call with the number of further items that are done.

    `before` is the share of the work that an earlier run did.
    """
    shows_bar = total > 0 and sys.stderr.isatty() and log.isEnabledFor(logging.INFO)
    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        disable=not shows_bar,
        redirect_stdout=False,
    )
    task = bar.add_task(label, total=total)
    started = last_logged = time.monotonic()
    done = 0

    def advance(count: int) -> None:
        nonlocal done, last_logged
        done += count
        bar.advance(task, count)
        if total:
            report_progress(label, before + (1 - before) * min(done / total, 1))
        now = time.monotonic()
        if not shows_bar and now - last_logged >= SECONDS_BETWEEN_LINES and 0 < done < total:
            last_logged = now
            left = (now - started) / done * (total - done)
            log.info("%s: %s of %s %s, about %.0f s left", label, f"{done:,}", f"{total:,}", unit, left)

    if total:
        report_progress(label, before)
    with bar if shows_bar else nullcontext():
        yield advance
    if total:
        report_progress(label, 1.0)
