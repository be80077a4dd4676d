"""Reading standard input in batches: large ones from a file, and all that has come when the input pauses."""

import io
import select
import sys
from collections.abc import Callable
from typing import Any

from termloom_data.errors import InputError
from termloom_data.formats.io.decoding import Clues
from termloom_data.formats.io.lines import decode_lines

_BATCH_LINES = 512
_PAUSE_SECONDS = 0.1


class _PauseWatcher(io.RawIOBase):
    """A stream that calls `on_pause` before a read that has to wait."""

    def __init__(self, stream: Any, on_pause: Callable[[], None]) -> None:
        self._stream, self._on_pause = stream, on_pause

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            ready = bool(select.select([self._stream], [], [], _PAUSE_SECONDS)[0])
        except (OSError, ValueError):  # A stream with no file descriptor never has to wait.
            ready = True
        if not ready:
            self._on_pause()
        return int(getattr(self._stream, "raw", self._stream).readinto(buffer))


def feed_standard_input(
    handle: Callable[[list[str], int], None], check_count: Callable[[int, bool], None], clues: Clues
) -> None:
    """Call `handle` with each batch and the number of lines before it.

    Before each batch, `check_count` is called with the number of lines so far, and whether the input has ended.
    """
    pending: list[str] = []
    done = 0

    def flush(last: bool = False) -> None:
        nonlocal done
        batch, pending[:] = list(pending), []
        check_count(done + len(batch), last)
        if batch:
            handle(batch, done)
            done += len(batch)

    try:
        for line in decode_lines(
            io.BufferedReader(_PauseWatcher(sys.stdin.buffer, flush)), "standard input", clues
        ):
            pending.append(line)
            if len(pending) >= _BATCH_LINES:
                flush()
    except InputError:
        if pending:  # The lines before a bad one are still translated.
            flush()
        raise
    flush(last=True)
