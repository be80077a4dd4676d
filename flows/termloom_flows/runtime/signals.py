"""Ending a run cleanly on Ctrl-C or SIGTERM, with no process left behind."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def _handling(number: signal.Signals, default: object, handler: Callable[[], object]) -> Iterator[None]:
    """Replace a signal's default handler. Do nothing if the program has set one, or outside the main thread."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(number) != default:
        yield
        return
    before = signal.signal(number, lambda number, frame: handler())
    try:
        yield
    finally:
        signal.signal(number, before)


@contextmanager
def deaf_children() -> Iterator[None]:
    """Block Ctrl-C, so that the processes started in the block inherit the signal mask and never get it.

    This process gets its Ctrl-C when the block ends.
    """
    pressed = threading.Event()
    with _handling(signal.SIGINT, signal.default_int_handler, pressed.set):
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
    if pressed.is_set():
        raise KeyboardInterrupt


@contextmanager
def unwinding_on_sigterm() -> Iterator[None]:
    """Turn SIGTERM into SystemExit. By default it ends Python at once, and no `finally` runs."""
    with _handling(signal.SIGTERM, signal.SIG_DFL, lambda: sys.exit(128 + signal.SIGTERM)):
        yield
