"""Ending a run cleanly on Ctrl-C or SIGTERM, with no process left behind."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def _handling(number: signal.Signals, default: object, handler: Callable[[], object]) -> Iterator[None]:
    """Replace a signal's default handler. A program's own handler stays, and only the main thread has any."""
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
    """Processes started in here never get Ctrl-C, as they inherit the signal mask. Ours waits until the end."""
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
    """By default SIGTERM ends Python on the spot, and no `finally` runs."""
    with _handling(signal.SIGTERM, signal.SIG_DFL, lambda: sys.exit(128 + signal.SIGTERM)):
        yield
