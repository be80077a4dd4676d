"""Decoding bytes into text, a chunk at a time. What can't be decoded becomes a lone surrogate."""

import codecs
import io
import logging
import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from termloom_data.formats.io.compression import CHUNK

log = logging.getLogger("termloom")
UNDECODED = re.compile("[\ud800-\udfff]")
BYTE_ORDER_MARKS = {
    "\ufeff".encode(name): name
    for name in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8", "gb18030")
}
# Programs declare these, and then use the characters that a later encoding added.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "windows-1252", "shift_jis": "cp932"}
_CERTAIN_UTF8_LINES = 50_000
_CHARACTER_PARTS = bytes(range(0x30, 0x100))  # No encoding has a lower byte inside a character.
_AS_SURROGATE = "termloom.mark"
codecs.register_error(_AS_SURROGATE, lambda error: ("\udcff", error.end))


class Clues(NamedTuple):
    """What is known about a file's encoding. Without any clue, a file that is not Unicode is refused."""

    written: tuple[str, ...] = ()
    """The languages of the text."""
    beside: tuple[str, ...] = ()
    """The pair's other language, for a file with one side: English saved on a Chinese computer is in GB18030."""
    encoding: str | None = None
    """The encoding that the user names. Only a byte-order mark overrules it."""
    declaration: re.Pattern[bytes] | None = None
    """A pattern that finds the encoding that the file itself names."""


def _unmarked_utf16(head: bytes) -> str | None:
    """Return the byte order of UTF-16 that has no byte-order mark, or None for any other text."""
    if b"\0" not in head:
        return None
    import chardet

    orders = ("utf-16-le", "utf-16-be")
    return chardet.detect(head, include_encodings=orders, no_match_encoding=None, compat_names=False)["encoding"]


def _whole_characters(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Cut the chunks again, after a line or at least between two characters."""
    rest = b""
    for chunk in chunks:
        rest += chunk
        end = rest.rfind(b"\n") + 1 or len(rest.rstrip(_CHARACTER_PARTS))
        if not end and len(rest) > 4 * CHUNK:  # Longer than any line that is kept.
            end = len(rest)
        if end:
            yield rest[:end]
            rest = rest[end:]
    yield rest


def _declared_encoding(head: bytes, clues: Clues) -> str | None:
    """Return the legacy encoding that the file names. A claim of Unicode has already proved false."""
    declared = clues.declaration and clues.declaration.search(head)
    try:
        name = codecs.lookup(declared[1].decode()).name if declared else "ascii"
        "a".encode(name)  # Some codecs, such as base64, are not for text.
    except (LookupError, UnicodeError):
        return None
    return None if name.startswith(("utf", "ascii")) else _SUPERSETS.get(name, name)


def _detected_encoding(lines: list[bytes], name: object, clues: Clues) -> str | None:
    from termloom_data.formats.io.legacy import choose_legacy

    if encoding := choose_legacy(b"\n".join(lines), name, clues.written + clues.beside):
        log.warning("%s: it is not UTF-8, and is read as %s. If that is wrong, give --encoding.", name, encoding)
    return encoding


def _as_utf8(data: bytes) -> str | None:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return None


def _as_legacy(chunk: bytes, encoding: str) -> str:
    is_multibyte = len(bytes(range(0xE0, 0xE8)).decode(encoding, "replace")) < 8
    if is_multibyte:
        return chunk.decode(encoding, _AS_SURROGATE)
    # With a byte for each letter, text is almost never valid UTF-8. Such a line was pasted in from another file.
    return "".join(
        _as_utf8(line) or line.decode(encoding, _AS_SURROGATE) for line in chunk.splitlines(keepends=True)
    )


def _decode_unknown(chunks: Iterator[bytes], head: bytes, name: object, clues: Clues) -> Iterator[str]:
    """Decode as UTF-8, until most of the lines beyond ASCII have shown that it is a legacy encoding."""
    legacy = None
    utf8_lines = 0
    tries = 3 if clues.written else 0
    for chunk in _whole_characters(chunks):
        if tries and not legacy and utf8_lines < _CERTAIN_UTF8_LINES and not chunk.isascii():
            lines = [line for line in chunk.splitlines() if not line.isascii()]
            others = [line for line in lines if not _as_utf8(line)]
            utf8_lines += len(lines) - len(others)
            if len(others) > utf8_lines:
                legacy = _declared_encoding(head, clues) or _detected_encoding(others, name, clues)
                tries -= 1
        yield _as_legacy(chunk, legacy) if legacy else chunk.decode("utf-8", _AS_SURROGATE)


def decode(stream: io.BufferedReader, name: object, clues: Clues) -> Iterator[str]:
    """Yield the stream's text in chunks. It never waits for more than a line, so it also serves a pipe."""
    head = stream.read1(CHUNK)
    while any(0 < len(head) < len(mark) and mark.startswith(head) for mark in BYTE_ORDER_MARKS) and stream.peek():
        head += stream.read1(1)
    mark = next((mark for mark in BYTE_ORDER_MARKS if head.startswith(mark)), b"")
    chunks = chain([head.removeprefix(mark)], iter(lambda: stream.read1(CHUNK), b"") if head else ())
    encoding = BYTE_ORDER_MARKS.get(mark) or clues.encoding
    if encoding and codecs.lookup(encoding).name in ("utf-16", "utf-32"):  # No mark gives the byte order.
        encoding = _unmarked_utf16(head) or f"{codecs.lookup(encoding).name}-le"
    if not encoding and (encoding := _unmarked_utf16(head)):
        log.info("%s: it has no byte-order mark, and is read as %s.", name, encoding)
    if encoding:
        return codecs.iterdecode(chunks, encoding, _AS_SURROGATE)
    return _decode_unknown(chunks, head[:4096], name, clues)
