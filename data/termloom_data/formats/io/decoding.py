"""From bytes to text, a chunk at a time. What can't be decoded becomes a lone surrogate."""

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
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
    "\ufeff".encode("gb18030"): "gb18030",
}
_WIDER = {"gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "windows-1252", "shift_jis": "cp932"}
"""Programs declare these, and then use the characters that a later encoding added."""
_SAMPLE = 50_000
_WHOLE = re.compile(rb"(?s).*[\x00-\x2f]")
"""No encoding has these bytes inside a character."""
_MARKING = "termloom.mark"
codecs.register_error(_MARKING, lambda error: ("\udcff", error.end))


class Clues(NamedTuple):
    """What tells the encoding of a file that is not Unicode. Without any, such a file is refused."""

    written: tuple[str, ...] = ()
    """The languages of the text."""
    beside: tuple[str, ...] = ()
    """The other language of the pair, for a file that has one side."""
    encoding: str | None = None
    """The user's word. Only a byte-order mark overrules it."""
    declaration: re.Pattern[bytes] | None = None
    """Finds the encoding that the file itself names."""


def _unmarked_utf16(head: bytes) -> str | None:
    if b"\0" not in head:
        return None
    head = head[: len(head) // 2 * 2][:4096]
    texts = {name: head.decode(name, _MARKING) for name in ("utf-16-le", "utf-16-be")}
    name = max(texts, key=lambda own: len(texts[own].encode("ascii", "ignore")))
    if re.search("[\0\udcff]", texts[name][:-1]):
        return None
    if head.count(0) * 4 > len(head):
        return name
    # Chinese has few NULs, but its line ends show.
    is_utf8 = "\udcff" not in head.decode("utf-8", _MARKING)[:-1]
    return name if not is_utf8 and texts[name].count("\n") * 2 > head.count(b"\n") else None


def _whole_characters(chunks: Iterator[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        rest += chunk
        found = _WHOLE.match(rest)
        end = rest.rfind(b"\n") + 1 or (found.end() if found else 0)
        if not end and len(rest) > 4 * CHUNK:  # Longer than any line that is kept.
            end = len(rest)
        if end:
            yield rest[:end]
            rest = rest[end:]
    yield rest


def _declared(head: bytes, clues: Clues) -> str | None:
    """A file that was saved anew often still names its old encoding, so only a legacy one is believed."""
    found = clues.declaration and clues.declaration.search(head)
    try:
        name = codecs.lookup(found[1].decode()).name if found else "ascii"
        "a".encode(name)
    except (LookupError, UnicodeError):
        return None
    return None if name.startswith(("utf", "ascii")) else _WIDER.get(name, name)


def _legacy(lines: list[bytes], head: bytes, name: object, clues: Clues) -> str | None:
    if declared := _declared(head, clues):
        return declared
    if not clues.written:
        return None
    from termloom_data.formats.io.legacy import choose_legacy

    sample = b"\n".join(lines)[:_SAMPLE]
    if b"\0\0" not in sample and (found := choose_legacy(sample, name, clues.written, clues.beside)):
        log.warning("%s: it is not UTF-8, and is read as %s. If that is wrong, give --encoding.", name, found)
        return found
    return None


def _utf8(data: bytes) -> str | None:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return None


def _in_legacy(chunk: bytes, encoding: str) -> str:
    if len(bytes(range(0xE0, 0xE8)).decode(encoding, "replace")) < 8:
        return chunk.decode(encoding, _MARKING)
    # With a byte for each letter, text is all but never valid UTF-8. Such a line was pasted in from another file.
    return "".join(_utf8(line) or line.decode(encoding, _MARKING) for line in chunk.splitlines(keepends=True))


def _guessed(chunks: Iterator[bytes], head: bytes, name: object, clues: Clues) -> Iterator[str]:
    """UTF-8, until most of the lines beyond ASCII have shown that it is something else."""
    legacy, sound, tries = None, 0, 3
    for chunk in _whole_characters(chunks):
        if legacy:
            yield _in_legacy(chunk, legacy)
            continue
        text = _utf8(chunk)
        if tries and sound < _SAMPLE and not chunk.isascii():
            lines = [line for line in chunk.splitlines() if not line.isascii()]
            broken = [] if text else [line for line in lines if not _utf8(line)]
            sound += len(lines) - len(broken)
            if len(broken) > sound:
                legacy, tries = _legacy(broken, head, name, clues), tries - 1
        yield _in_legacy(chunk, legacy) if legacy else text or chunk.decode("utf-8", _MARKING)


def decode(stream: io.BufferedReader, name: object, clues: Clues) -> Iterator[str]:
    """It never waits for more than a line, so it also serves a pipe."""
    head = stream.read1(CHUNK)
    while head and any(mark != head and mark.startswith(head) for mark in _MARKS) and (more := stream.read1(1)):
        head += more
    mark = next((own for own in _MARKS if head.startswith(own)), b"")
    chunks = chain([head.removeprefix(mark)], iter(lambda: stream.read1(CHUNK), b"") if head else ())
    encoding = _MARKS.get(mark) or clues.encoding
    if encoding and codecs.lookup(encoding).name in ("utf-16", "utf-32"):  # With no mark to give the order.
        encoding = _unmarked_utf16(head) or f"{codecs.lookup(encoding).name}-le"
    if not encoding and (encoding := _unmarked_utf16(head)):
        log.info("%s: it has no byte-order mark, and is read as %s.", name, encoding)
    if not encoding:
        yield from _guessed(chunks, head[:4096], name, clues)
        return
    decoder = codecs.getincrementaldecoder(encoding)(_MARKING)
    yield from map(decoder.decode, chunks)
    yield decoder.decode(b"", final=True)
