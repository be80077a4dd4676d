"""Apple's .strings files."""

import re
from collections.abc import Iterator

from termloom_data.errors import InputError
from termloom_data.formats.documents.unit import Block, Document, LineCounter, Unit, flat_outline
from termloom_data.formats.resources.entry import StringUnit, Value, noted
from termloom_data.formats.sides import Sides

_COMMENT = re.compile(r"//([^\n]*)|/\*((?s:.*?))\*/")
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


def read(sides: Sides, document: Document) -> Iterator[Unit]:
    text, line_of, blocks, done = document.text, LineCounter(document.text), list[Block](), 0
    document.outline = lambda: flat_outline(".strings", text, blocks)
    while (gap := _SKIPPED.match(text, done)) and gap.end() < len(text):
        line = line_of(gap.end())
        if not (entry := _ENTRY.match(text, gap.end())):
            raise InputError(
                f'{sides.place(line)}: this is no entry. Write it as "key" = "text"; with its semicolon.'
            )
        key, units = entry["bare"] or unescaped(entry["key"]), []
        if entry["value"] is not None:
            comments = _COMMENT.findall(gap[0].partition("\n")[2] if done else gap[0])
            details = noted(key, "".join(comments[-1]) if comments else "", has_accelerator=False)
            value = Value(unescaped(entry["value"]), entry.span("value"), escaped)
            units.append(StringUnit(sides, line, details, value))
        blocks.append(Block(key, entry.span(), units, entry.span("value") if units else None))
        yield from units
        done = entry.end()
