"""The commands' output: results on standard output, and the log on standard error."""

import io
import logging
import os
import sys
from collections.abc import Iterable
from typing import Any


class _StandardErrorHandler(logging.Handler):
    """A log handler that prints to standard error, and gives each warning once.

    It looks `sys.stderr` up each time, since a progress bar replaces that to keep messages above itself.
    """

    def __init__(self) -> None:
        super().__init__()
        self._warned: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if record.levelno < logging.WARNING:
            print(message, file=sys.stderr, flush=True)
        elif message not in self._warned:  # The checks before a run are made again inside it.
            self._warned.add(message)
            print(f"warning: {message}", file=sys.stderr, flush=True)


class _StandardOutput(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            # Python would try again at its exit to write what is left, and show that error too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            error.filename = "standard output"
            raise


def name_standard_output() -> None:
    """Have a result that can't be written raise an error at once, which says where it was going."""
    if sys.stdout and sys.stdout is sys.__stdout__:
        results = io.BufferedWriter(_StandardOutput(1, "w", closefd=False))
        sys.stdout = io.TextIOWrapper(results, "utf-8", line_buffering=True)


def set_up(quiet: bool) -> None:
    log = logging.getLogger("termloom")
    log.handlers, log.propagate = [_StandardErrorHandler()], False
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    # Prefect would log each task, and a traceback for each explained error. Its UI still gets all of that.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    os.environ.setdefault("PREFECT_LOGGING_EXTRA_LOGGERS", "termloom")
    os.environ.setdefault("PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW", "ignore")
    if quiet or not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(line, flush=True)
