"""Reading text files line by line. Every other text reader builds on this one."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from termloom_data.errors import InputError
from termloom_data.formats.io.compression import open_bytes
from termloom_data.formats.io.decoding import NOT_TEXT, UNDECODED, Clues, decode

MAX_LINE = 1_000_000
"""In characters. A longer line of a corpus is a rejected row."""
MAX_UNBROKEN = 16_000_000
"""A file that goes on for this many characters without a line's end is refused."""
_NOT_REPAIRABLE = re.compile("[\ud800-\udfff]|\x00.?\x00.?\x00")  # Undecoded bytes, or a binary file's close NULs.
_SHOWN_CHARACTERS = 500
_NO_CLUES = Clues()


def excerpt(text: str) -> str:
    """Return what can be shown of a damaged text: its start, with U+FFFD for undecoded bytes."""
    return UNDECODED.sub("\ufffd", text[:_SHOWN_CHARACTERS])


class Unreadable(str):
    """An excerpt that stands for a line that can't be read, with the reason."""

    reason: str

    @classmethod
    def of(cls, text: str, reason: str) -> Self:
        line = cls(excerpt(text))
        line.reason = reason
        return line


def _is_text(text: str) -> bool:
    """Return whether `NOT_TEXT` finds nothing, in a tenth of the time of that search."""
    try:
        return b"\0" not in text.encode()
    except UnicodeEncodeError:
        return False


def _check_lines(lines: list[str], lines_before: int, name: object, tolerant: bool) -> Iterator[str]:
    for number, line in enumerate(lines, lines_before + 1):
        if not tolerant and NOT_TEXT.search(line):
            raise InputError(f"{name}, line {number}: this is not UTF-8 text. Save the file as UTF-8.")
        if tolerant and len(line) > MAX_LINE:
            yield Unreadable.of(line, "line_too_long")
        else:
            yield Unreadable.of(line, "undecodable") if _NOT_REPAIRABLE.search(line) else line


def decode_lines(
    stream: io.BufferedReader, name: object, clues: Clues = _NO_CLUES, tolerant: bool = False
) -> Iterator[str]:
    """Yield a stream's lines. A stray carriage return, form feed or U+2028 ends no line."""
    rest, count, line_end = "", 0, ""
    for chunk in decode(stream, name, clues):
        text = rest + chunk
        # A carriage return ends lines only in a file with no line feeds, as old Macs wrote them.
        line_end = line_end or ("\n" if "\n" in text else "\r" if text.count("\r") > 1 else "")
        *lines, rest = text.split(line_end or "\n")
        if "\r" in text:
            lines = [line.strip("\n").rstrip("\r") for line in lines]
        all_sound = _is_text(text) and max(map(len, lines), default=0) <= MAX_LINE
        yield from lines if all_sound else _check_lines(lines, count, name, tolerant)
        count += len(lines)
        if len(rest) > MAX_UNBROKEN:
            raise InputError(
                f"{name}, line {count + 1}: it has over {MAX_UNBROKEN:,} characters, which is the limit. "
                "Check that this is the file you meant, and that it has a sentence on each line."
            )
    if rest:
        yield from _check_lines([rest.rstrip("\r\n")], count, name, tolerant)


def read_lines(path: Path, clues: Clues = _NO_CLUES, tolerant: bool = False) -> Iterator[str]:
    """Yield a file's lines.

    If `tolerant`, a line that is not text is `Unreadable` instead of an error, and a stray NUL is left for repair.
    """
    with open_bytes(path) as stream:
        yield from decode_lines(stream, path, clues, tolerant)


def require_equal_lines(counts: dict[str, int]) -> None:
    """Refuse files, given by name, that should be line-aligned and aren't."""
    if len(set(counts.values())) > 1:
        listed = ", ".join(f"{name} has {count:,}" for name, count in counts.items())
        raise InputError(
            f"Unequal line counts: {listed}. Line n of each file must belong to the same sentence: "
            "find the missing or split line, and keep an empty line where there is no text."
        )


def parse_json(line: str, path: Path, number: int) -> Any:
    try:
        value = json.loads(line)
        json.dumps(value, ensure_ascii=False).encode()  # An escape can spell half a surrogate pair.
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path}, line {number}: this is not JSON ({error}). Write one JSON value on each line."
        ) from None
    return value
