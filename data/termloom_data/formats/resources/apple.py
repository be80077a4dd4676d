"""Apple's .strings files."""

import re

from termloom_data.errors import InputError
from termloom_data.formats.documents.text_file import TextFile
from termloom_data.formats.documents.unit import Document, LineCounter
from termloom_data.formats.resources.entry import entry_unit
from termloom_data.formats.sides import Sides

_GAP = r"(?:[\s\ufeff]++|//[^\n]*+|/\*(?s:.*?)\*/)*+"
_TEXT = r'(?:[^"\\]++|\\(?s:.))*+'
_ENTRY = re.compile(rf'(?:"(?P<key>{_TEXT})"|(?P<bare>[\w.$:/-]+)){_GAP}(?:={_GAP}"(?P<value>{_TEXT})"{_GAP})?;')
_SKIPPED = re.compile(_GAP)
_ESCAPE = re.compile(r"(?s)\\(?:[uU]([0-9A-Fa-f]{4})|(.))")
_CONTROLS = dict(zip("ntr", "\n\t\r", strict=True))
_ESCAPED = str.maketrans(
    {"\\": "\\\\", '"': '\\"'} | {control: f"\\{letter}" for letter, control in _CONTROLS.items()}
)


def unescaped(text: str) -> str:
    """Read the escapes of a string in Apple's files or in Android's."""
    plain = _ESCAPE.sub(
        lambda escape: chr(int(escape[1], 16)) if escape[1] else _CONTROLS.get(escape[2], escape[2]), text
    )
    return plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def escaped(text: str) -> str:
    return text.translate(_ESCAPED)


def open_document(file: TextFile, sides: Sides) -> Document:
    text, line_of, units, done = file.text, LineCounter(file.text), [], 0
    while (gap := _SKIPPED.match(text, done)) and gap.end() < len(text):
        line = line_of(gap.end())
        if not (entry := _ENTRY.match(text, gap.end())):
            raise InputError(
                f'{sides.place(line)}: this is no entry. Write it as "key" = "text"; with its semicolon.'
            )
        if entry["value"] is not None:
            key = entry["bare"] or unescaped(entry["key"])
            units.append(entry_unit(line, key, unescaped(entry["value"]), entry.span("value"), escaped))
        done = entry.end()
    return Document(units)
