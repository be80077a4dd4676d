"""gettext catalogs, as text (.po) or compiled (.mo)."""

import re
import struct
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from termloom_data.errors import InputError
from termloom_data.formats.io.compression import open_bytes
from termloom_data.formats.io.lines import Unreadable, read_lines
from termloom_data.formats.row import Row
from termloom_data.formats.sides import Sides
from termloom_data.text.languages import parse_language

if TYPE_CHECKING:
    import polib

_AT_ONCE = 50
_CHARSET = re.compile(rb'Content-Type:[^"]*charset=([\w-]+)')
_STARTS = re.compile(r"(?:#~ *)?(?:msgctxt|msgid\s)|#(?!~ *[\"m])")
_TRANSLATES = re.compile(r"(?:#~ *)?msgstr")
_WHOLE_LINE = re.compile(r'(?:msg\w+(?:\[\d+\])?\s*)?"(?:[^"\\]++|\\.)*+"|#.*|')
# polib breaks lines wherever str.splitlines does. Inside a message these are only white space.
_SHIELD = dict.fromkeys(map(ord, "\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"), " ")
Block = tuple[int, list[str]]
"""An entry's first line, and its lines."""


def _unreadable(sides: Sides, cause: object, line: int | None = None) -> InputError:
    where = f"{sides.path}, line {line}" if line else sides.path
    return InputError(f"{where}: this is not a readable gettext catalog ({cause}). Copy or export it again.")


def _blocks(sides: Sides) -> Iterator[Block]:
    start, lines, translated, number = 1, list[str](), False, 0
    for number, line in enumerate(read_lines(sides.path, sides.clues._replace(declaration=_CHARSET), True), 1):
        line = line if isinstance(line, Unreadable) else line.strip()
        if translated and _STARTS.match(line):
            yield start, lines
            lines, translated = [], False
        if line:
            start = start if lines else number
            lines.append(line)
            translated = translated or bool(_TRANSLATES.match(line))
    if any(line[0] != "#" for line in lines):
        if not translated or (re.match('msg|"', lines[-1]) and not _WHOLE_LINE.fullmatch(lines[-1])):
            raise _unreadable(sides, "it ends inside an entry", number)
        yield start, lines
    elif translated:
        yield start, lines


def _parsed(blocks: list[Block]) -> "polib.POFile | None":
    import polib

    lines = [line for _, own in blocks for line in own]
    if any(isinstance(line, Unreadable) or not _WHOLE_LINE.fullmatch(line) for line in lines):
        return None
    try:  # The last newline stops polib from taking the text for a file's name.
        return polib.pofile("\n".join(lines).translate(_SHIELD) + "\n", encoding="utf-8")
    except (OSError, ValueError):
        return None


def _entry_rows(entry: Any, line: int, sides: Sides, backwards: bool) -> Iterator[Row]:
    forms = [text for _, text in sorted(entry.msgstr_plural.items())]
    if not forms:
        texts = [(entry.msgid, entry.msgstr)]
    elif len(forms) == 1:  # One form serves every count, so it translates the plural.
        texts = [(entry.msgid_plural, forms[0])]
    else:
        texts = [(entry.msgid, forms[0]), *((entry.msgid_plural, form) for form in forms[1:])]
    for original, translation in texts:
        reason = None
        if entry.obsolete:
            reason = "obsolete"
        elif not translation:
            reason = "untranslated"
        elif "fuzzy" in getattr(entry, "flags", ()):
            reason = "fuzzy"
        yield Row(sides.path, line, *((translation, original) if backwards else (original, translation)), reason)


def _is_backwards(metadata: dict[str, str], sides: Sides) -> bool:
    """A catalog in the source language is read backwards."""
    declared = [metadata.get(name, "") for name in ("X-Source-Language", "Language")]
    source, target = (tag if parse_language(tag.partition(".")[0]) else "" for tag in declared)
    backwards = sides.backwards(source if source != target else "", target)
    if backwards is None:
        told = f"Language: {target}" + f" and X-Source-Language: {source}" * bool(source)
        raise sides.mismatch(sides.path, f"its header says {told}")
    return backwards


def _entries(blocks: list[Block]) -> Iterable[tuple[Block, Any]]:
    """Each block with its entry, or None. polib parses many at once far faster, but one bad line stops it."""
    catalog = _parsed(blocks)
    if catalog is not None and len(catalog) == len(blocks):
        return zip(blocks, catalog, strict=True)
    alone = ((block, _parsed([block])) for block in blocks)
    return [(block, entry) for block, own in alone for entry in ([None] if own is None else own)]


def po_rows(sides: Sides) -> Iterator[Row]:
    """Every entry, a plural as a row for each form."""
    blocks = _blocks(sides)
    batch = list(islice(blocks, 1))
    header = _parsed(batch)
    backwards = _is_backwards({} if header is None else header.metadata, sides)
    while batch:
        for (line, lines), entry in _entries(batch):
            if entry is None:
                reason = next((own.reason for own in lines if isinstance(own, Unreadable)), "malformed")
                yield Row(sides.path, line, str(Unreadable.of("\n".join(lines), reason)), "", reason)
            else:
                yield from _entry_rows(entry, line, sides, backwards)
        batch = list(islice(blocks, _AT_ONCE))


def _require_whole(data: bytes) -> None:
    """polib would take the strings of a cut-off file as far as they go."""
    order = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}.get(data[:4])
    if not order:
        raise ValueError("it doesn't start as one")
    count, *tables = struct.unpack_from(f"{order}3I", data, 8)
    spans = [span for at in tables for span in struct.iter_unpack(f"{order}2I", data[at : at + 8 * count])]
    if len(spans) < 2 * count or max([sum(size for size, _ in spans), *map(sum, spans)]) > len(data):
        raise ValueError("it is cut off")


def mo_rows(sides: Sides) -> Iterator[Row]:
    import polib

    with open_bytes(sides.path) as stream:
        data = stream.read()
    try:
        _require_whole(data)
        declared = _CHARSET.search(data.replace(b"charset=CHARSET", b""))
        encoding = sides.reading.encoding or (declared[1].decode() if declared else "utf-8")
        catalog = polib.mofile(data, encoding=encoding)  # type: ignore[call-overload]
    except (OSError, ValueError, LookupError, struct.error) as error:
        raise _unreadable(sides, error) from None
    backwards = _is_backwards(catalog.metadata, sides)
    for number, entry in enumerate(catalog, 1):
        yield from _entry_rows(entry, number, sides, backwards)
