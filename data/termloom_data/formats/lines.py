"""Text files, line by line. Every other text reader builds on this one."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from termloom_data.errors import InputError

_NOT_TEXT = re.compile("[\x00\udc80-\udcff]")
_NOT_REPAIRABLE = re.compile("[\udc80-\udcff]|\x00.?\x00.?\x00")
"""Bytes that are no UTF-8, or the close NULs of UTF-16 and binary files."""


def require_file(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name the file inside it.")
    if not path.exists():
        raise InputError(f"{path}: no such file. Check the path.")


def decode_lines(stream: IO[bytes], name: object, stray_nuls: bool = False) -> Iterator[str]:
    """The lines of UTF-8, or of UTF-16 with a mark. A stray carriage return or U+2028 ends no line."""
    buffered = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)  # type: ignore[type-var]
    head = buffered.peek(4096)
    encoding = "utf-16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    classic_mac = b"\n" not in head and head.count(b"\r") > 1
    text = io.TextIOWrapper(buffered, encoding, "surrogateescape", newline="\r" if classic_mac else "\n")
    number, refused = 0, _NOT_REPAIRABLE if stray_nuls else _NOT_TEXT
    try:
        for number, line in enumerate(text, 1):
            if ("\x00" in line or not line.isascii()) and refused.search(line):
                raise InputError(f"{name}, line {number}: this is not UTF-8 text. Save the file as UTF-8.")
            yield line.rstrip("\r\n")
    except UnicodeError:
        raise InputError(f"{name}, after line {number}: broken UTF-16. Save the file as UTF-8.") from None


def read_lines(path: Path, stray_nuls: bool = False) -> Iterator[str]:
    """`stray_nuls` is for a corpus, whose control characters are repaired later."""
    require_file(path)
    try:
        with path.open("rb") as stream:
            yield from decode_lines(stream, path, stray_nuls)
    except OSError as error:
        raise InputError(f"{path}: it can't be read ({error.strerror}). Check its permissions.") from None


def require_equal_lines(counts: dict[str, int]) -> None:
    """Refuse files, given by name, that should be line-aligned and aren't."""
    if len(set(counts.values())) > 1:
        told = ", ".join(f"{name} has {count:,}" for name, count in counts.items())
        raise InputError(
            f"Unequal line counts: {told}. Line n of each file must belong to the same sentence: "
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
