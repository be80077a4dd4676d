"""Processes that end when the one that started them does, even if that is killed.

A supervisor process stands between the parent and the command. Its standard input is a pipe from the parent, which
closes when the parent ends. It needs only the standard library, so that it starts at once.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

_GRACE_SECONDS = 10


@contextmanager
def supervised(
    command: Sequence[str], environment: Mapping[str, str | None], **options: Any
) -> Iterator["subprocess.Popen[str]"]:
    """Run a command, and in the end stop it and all that it started. Ctrl-C on the terminal doesn't reach it.

    `environment` adds to this process's variables. A value of None removes one.
    """
    with subprocess.Popen(
        [sys.executable, "-I", __file__, *command],
        env={name: value for name, value in {**os.environ, **environment}.items() if value is not None},
        stdin=subprocess.PIPE,
        start_new_session=True,
        encoding="utf-8",
        errors="replace",
        **options,
    ) as supervisor:
        try:
            yield supervisor
        finally:
            assert supervisor.stdin
            supervisor.stdin.close()
            supervisor.wait()


def on_parent_exit(action: Callable[[], object]) -> None:
    """Call `action` once the parent ends or closes the pipe. It is for a supervised process or its children."""

    def watch() -> None:
        while os.read(0, 1):
            pass
        action()

    threading.Thread(target=watch, daemon=True).start()


def _supervise(command: Sequence[str]) -> int:
    child, ending = subprocess.Popen(command, start_new_session=True), threading.Event()

    def signal_group(number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, number)

    on_parent_exit(ending.set)
    signal.signal(signal.SIGTERM, lambda number, frame: ending.set())
    while child.poll() is None and not ending.wait(0.05):
        pass
    signal_group(signal.SIGTERM)
    with suppress(subprocess.TimeoutExpired):
        child.wait(_GRACE_SECONDS)
    signal_group(signal.SIGKILL)
    status = child.wait()
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(_supervise(sys.argv[1:]))
