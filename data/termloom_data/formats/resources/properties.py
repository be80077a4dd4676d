"""Java's .properties files."""

import codecs
import re
from collections.abc import Iterator

from termloom_data.errors import InputError
from termloom_data.formats.documents.unit import Block, Document, LineCounter, Unit, flat_outline
from termloom_data.formats.resources.entry import StringUnit, Value, noted
from termloom_data.formats.sides import Sides
from termloom_data.text.dialects import ICU_CHOICES, JAVA, JAVA_LIKE, PRINTF

_ENTRY = re.compile(
    r"(?<![^\r\n])\ufeff?[ \t\f]*+(?:[#!][^\r\n]*|(?P<key>(?:\\\r?\n\s*|\\.|[^\s=:\\])++)"
    r"[ \t\f]*+[=:]?[ \t\f]*+(?P<value>(?:\\\r?\n|\\.|[^\r\n\\])*+))"
)
_ESCAPE = re.compile(r"\\(?:u(.{0,4})|\r?\n[ \t\f]*|(.))")
_CONTROLS = dict(zip("ntrf", "\n\t\r\f", strict=True))
_ESCAPED = str.maketrans({"\\": "\\\\"} | {control: f"\\{letter}" for letter, control in _CONTROLS.items()})
_MESSAGE_FORMAT = re.compile(r"\{\d")
_DIALECTS = (JAVA, ICU_CHOICES, JAVA_LIKE, PRINTF)
AS_ESCAPES = "termloom.java"


def _unicode_escapes(error: UnicodeError) -> tuple[str, int]:
    """Return Java's escapes for the characters that an encoding lacks, and where the codec goes on."""
    assert isinstance(error, UnicodeEncodeError)
    units = error.object[error.start : error.end].encode("utf-16-be").hex()
    return "".join(f"\\u{units[start : start + 4]}" for start in range(0, len(units), 4)), error.end


codecs.register_error(AS_ESCAPES, _unicode_escapes)


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        return (
            chr(int(escape[1].ljust(4, "?"), 16))
            if escape[1] is not None
            else _CONTROLS.get(escape[2], escape[2] or "")
        )

    return _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass").decode("utf-16")


def read(sides: Sides, document: Document) -> Iterator[Unit]:
    """Read the strings. A file in ASCII gets escapes for other characters, which every version of Java reads."""
    line_of, blocks, in_ascii = LineCounter(document.text), list[Block](), document.text.isascii()
    document.outline = lambda: flat_outline(".properties", document.text, blocks)

    def encode(translation: str) -> str:
        written = re.sub(r"^[ =:]", r"\\\g<0>", translation.translate(_ESCAPED))
        return written.encode("ascii", AS_ESCAPES).decode() if in_ascii else written

    comments, last_line = list[str](), 0
    for entry in _ENTRY.finditer(document.text):
        line = line_of(entry.start())
        comments, last_line = comments if line == last_line + 1 else [], line
        if not entry["key"]:
            comments.append(entry[0].lstrip("\ufeff \t\f#!"))
            continue
        try:
            key, text = _unescaped(entry["key"]), _unescaped(entry["value"])
        except ValueError:
            raise InputError(
                f"{sides.place(line)}: a \\u needs four hexadecimal digits. Write \\\\ for a backslash."
            ) from None
        value = Value(
            text, entry.span("value"), encode, text.replace("''", "'") if _MESSAGE_FORMAT.search(text) else text
        )
        yield (unit := StringUnit(sides, line, noted(key, " ".join(comments), dialects=_DIALECTS), value))
        has_separator = entry.end("key") < entry.start("value")
        blocks.append(
            Block(key, (entry.start("key"), entry.end()), [unit], entry.span("value") if has_separator else None)
        )
        comments = []
