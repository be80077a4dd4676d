"""Decoding bytes into text, a chunk at a time. What can't be decoded becomes a lone surrogate."""

import codecs
import io
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from termloom_data.formats.io.compression import CHUNK

log = logging.getLogger("termloom")
UNDECODED = re.compile("[\ud800-\udfff]")
NOT_TEXT = re.compile("[\x00\ud800-\udfff]")
BYTE_ORDER_MARKS = {
    "\ufeff".encode(name): name
    for name in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8", "gb18030")
}
# Programs declare these, and then use the characters that a later encoding added.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "windows-1252", "shift_jis": "cp932"}
XML_DECLARATION = re.compile(rb"""\A\s*<\?xml\s[^>]*encoding\s*=\s*["']([\w.-]+)""")
PO_DECLARATION = re.compile(
    rb'\A(?:\s|#.*)*+msgid\s*""\s*msgstr\s*(?:"(?:[^"\\]|\\.)*+"\s*)*?'
    rb'"(?:[^"]*\\n)?Content-Type:[^"\\]*charset=([\w.-]+)',
    re.I,
)
"""The header is the first entry."""
HTML_DECLARATION = re.compile(
    rb"""\A(?>[^<]+|<!--.*?(?:-->|\Z)|<(?:script|style)\b.*?(?:</(?:script|style)|\Z)|<(?!body\b))*?"""
    rb"""<(?:\?xml\s[^<>]*encoding|meta(?:\s+|(?=[^<>]*http-equiv\s*=\s*["']?content-type)[^<>]*)charset)"""
    rb"""\s*=\s*["']?([\w.-]+)""",
    re.I | re.S,
)
"""A `meta` element before the body, outside comments and scripts. XHTML may have XML's declaration."""
_HEAD = 64 << 10  # A catalog may credit hundreds of translators before its header.
_LEGACY = {f"cp{page}": f"windows-{page}" for page in range(1250, 1258)} | {
    "cp874": "cp874", "gb18030": "gb18030", "cp932": "cp932", "cp949": "cp949", "mac-roman": "mac-roman",
    "iso8859-2": "iso-8859-2", "koi8-r": "koi8-r", "big5hkscs": "cp950", "euc_jis_2004": "euc-jp",
}  # fmt: skip
"""The encodings that translation files come in: chardet's name for each, and the codec that reads it."""
# For a language that chardet lacks, one that it has with the same encodings.
_ENCODED_LIKE = {"bs": "hr", "sq": "hr", "kk": "ru", "ky": "ru", "mn": "ru", "ur": "ar"}
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]+")
_JUDGED_RUNS = 2000
_JUDGED_LINES = 200  # One damaged byte among them rules an encoding out.
_LEAST_CONFIDENCE = 0.005
AS_SURROGATE = "termloom.mark"
codecs.register_error(AS_SURROGATE, lambda error: ("\udcff", error.end))


class Clues(NamedTuple):
    """What is known about a file's encoding. Without any clue, a file that is not Unicode is refused."""

    written: tuple[str, ...] = ()
    """The languages of the text."""
    beside: tuple[str, ...] = ()
    """The pair's other language, for a file with one side: English saved on a Chinese computer is in GB18030."""
    encoding: str | None = None
    """The encoding that the user names. Only a byte-order mark overrules it."""
    declaration: re.Pattern[bytes] | None = None
    """The format's pattern for the encoding that a file names. Its first group is the name."""
    fallback: str | None = None
    """The encoding that the format prescribes for a file that isn't UTF-8."""


def _unmarked_utf16(head: bytes) -> str | None:
    """Return the byte order of UTF-16 that has no byte-order mark, or None for any other text."""
    if b"\0" not in head:
        return None
    import chardet

    orders = ("utf-16-le", "utf-16-be")
    return chardet.detect(head, include_encodings=orders, no_match_encoding=None, compat_names=False)["encoding"]


def declared_encoding(head: bytes, clues: Clues) -> str | None:
    """Return the encoding that a file names at its format's place for that."""
    declared = clues.declaration and clues.declaration.search(head[:_HEAD])
    with suppress(LookupError, UnicodeError):  # A template has `charset=CHARSET`.
        if declared and "a".encode(name := declared[1].decode()):  # Some codecs, such as base64, are not for text.
            return codecs.lookup(name).name
    return None


def _given_encoding(head: bytes, clues: Clues) -> str | None:
    """Return the encoding that a byte-order mark or the user gives, or that zero bytes show to be UTF-16."""
    named = next((name for mark, name in BYTE_ORDER_MARKS.items() if head.startswith(mark)), clues.encoding)
    if not named:
        return _unmarked_utf16(head)
    name = codecs.lookup(named).name.removesuffix("-sig")
    return (_unmarked_utf16(head) or f"{name}-le") if name in ("utf-16", "utf-32") else name


def _is_utf8(sample: bytes) -> bool:
    """Return whether text beyond ASCII is UTF-8, if perhaps damaged. Other encodings seldom look like it."""
    runs = [run[0] for run in islice(_BEYOND_ASCII.finditer(sample), _JUDGED_RUNS)]
    sound = sum(not UNDECODED.search(run.decode("utf-8", AS_SURROGATE)) for run in runs)
    return sound > len(runs) / 5


def _detected_encoding(sample: bytes, languages: tuple[str, ...]) -> str | None:
    """Return chardet's choice among the encodings of these languages."""
    import chardet
    from chardet.registry import REGISTRY

    def encodings_of(code: str) -> list[str]:
        listed = [name for name in _LEGACY if _ENCODED_LIKE.get(code, code) in REGISTRY[name].languages]
        return listed or encodings_of("en")

    suitable = {name for code in languages for name in encodings_of(code)}
    lines = b"\n".join([line for line in sample.splitlines() if not line.isascii()][:_JUDGED_LINES])
    high = b"".join(_BEYOND_ASCII.findall(lines))
    # chardet goes by letters, and so misses English with Chinese quotes and dashes, whose codes start with 0xA1.
    if "gb18030" in suitable and len(re.findall(rb"\xa1[\xa1-\xfe]", lines)) > len(high) / 3:
        return "gb18030"
    # Mac Roman takes any bytes, so it would win wherever one is damaged. It has to show its own letters.
    if len(re.findall(rb"[\x86-\x90\x98-\x9f]", high)) < len(high) / 8:
        suitable.discard("mac-roman")
    found = chardet.detect(lines, include_encodings=suitable, no_match_encoding=None, compat_names=False)
    if b"\0\0" in lines or found["confidence"] < _LEAST_CONFIDENCE:  # A binary file, or text in another script.
        return None
    return _LEGACY.get(found["encoding"] or "")


def choose_encoding(head: bytes, sample: bytes, name: object, clues: Clues) -> str:
    """Return a file's encoding, from its start and from a sample that has its first bytes beyond ASCII."""
    if given := _given_encoding(head, clues):
        return given
    if _is_utf8(sample):  # An editor that saves a file as UTF-8 leaves its declaration as it was.
        return "utf-8"
    declared = declared_encoding(head, clues)
    if declared and not declared.startswith(("utf", "ascii")):
        return _SUPERSETS.get(declared, declared)
    if sample.isascii():
        return "utf-8"
    if clues.fallback:
        return clues.fallback
    if clues.written and (detected := _detected_encoding(sample, clues.written + clues.beside)):
        log.warning("%s: it is not UTF-8, and is read as %s. If that is wrong, give --encoding.", name, detected)
        return detected
    return "utf-8"


def decode(stream: io.BufferedReader, name: object, clues: Clues) -> Iterator[str]:
    """Yield the stream's text in chunks. It never waits for more than a line, so it also serves a pipe."""
    head = stream.read1(CHUNK)
    while any(0 < len(head) < len(mark) and mark.startswith(head) for mark in BYTE_ORDER_MARKS) and stream.peek():
        head += stream.read1(1)
    chunk = head.removeprefix(next((mark for mark in BYTE_ORDER_MARKS if head.startswith(mark)), b""))
    chunks = iter(lambda: stream.read1(CHUNK), b"")
    if not (encoding := _given_encoding(head, clues)):
        while chunk.isascii():  # So far, every encoding reads the same.
            if not chunk:
                return
            yield chunk.decode()
            chunk = next(chunks, b"")
        if len(chunk) == CHUNK:  # It is no pipe, so more evidence costs no waiting.
            chunk += stream.read(CHUNK)
        if not chunk.endswith(b"\n"):
            chunk += stream.readline(CHUNK)
        encoding = choose_encoding(head, chunk, name, clues)
    yield from codecs.iterdecode(chain([chunk], chunks), encoding, AS_SURROGATE)
