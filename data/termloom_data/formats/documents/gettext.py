"""gettext catalogs, as text (.po) or compiled (.mo)."""

import re
import struct
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import polib

from termloom_data.errors import InputError
from termloom_data.formats.io.compression import open_bytes
from termloom_data.formats.io.lines import Unreadable, excerpt, read_lines
from termloom_data.formats.row import DETAILED, SIDES, Record
from termloom_data.formats.sides import Sides
from termloom_data.text.languages import parse_language

_ENTRIES_AT_ONCE = 50
_CHARSET = re.compile(rb'Content-Type:[^"]*charset=([\w-]+)')
_ENTRY_START = re.compile(r"(?:#~ *)?(?:msgctxt|msgid\s)|#(?!~ *[\"m])")
_TRANSLATION_START = re.compile(r"(?:#~ *)?msgstr")
_WHOLE_LINE = re.compile(r'(?:msg\w+(?:\[\d+\])?\s*)?"(?:[^"\\]++|\\.)*+"|#.*|')
# polib breaks lines wherever str.splitlines does. Inside a message these are only white space.
_BREAKS_TO_SPACES = dict.fromkeys(map(ord, "\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"), " ")
_Block = tuple[int, list[str]]  # The number of an entry's first line, and its lines.


def _unreadable(sides: Sides, cause: object, line: int | None = None) -> InputError:
    where = f"{sides.path}, line {line}" if line else sides.path
    return InputError(f"{where}: this is not a readable gettext catalog ({cause}). Copy or export it again.")


def _blocks(sides: Sides) -> Iterator[_Block]:
    """Split a catalog into its entries, and refuse one that ends inside an entry."""
    start, lines, translated, number = 1, list[str](), False, 0
    for number, line in enumerate(read_lines(sides.path, sides.clues._replace(declaration=_CHARSET), True), 1):
        line = line if isinstance(line, Unreadable) else line.strip()
        if translated and _ENTRY_START.match(line):
            yield start, lines
            lines, translated = [], False
        if line:
            start = start if lines else number
            lines.append(line)
            translated = translated or bool(_TRANSLATION_START.match(line))
    only_comments = all(line[0] == "#" for line in lines)
    if not only_comments and (
        not translated or (re.match('msg|"', lines[-1]) and not _WHOLE_LINE.fullmatch(lines[-1]))
    ):
        raise _unreadable(sides, "it ends inside an entry", number)
    if translated:
        yield start, lines


def _parse(blocks: list[_Block]) -> polib.POFile | None:
    lines = [line for _, block_lines in blocks for line in block_lines]
    if any(isinstance(line, Unreadable) or not _WHOLE_LINE.fullmatch(line) for line in lines):
        return None
    try:  # The last newline stops polib from taking the text for a file's name.
        return polib.pofile("\n".join(lines).translate(_BREAKS_TO_SPACES) + "\n", encoding="utf-8")
    except (OSError, ValueError):
        return None


def _entry_records(entry: Any, line: int, backwards: bool, date: str | None) -> Iterator[Record]:
    forms = [text for _, text in sorted(entry.msgstr_plural.items())]
    if not forms:
        texts = [(entry.msgid, entry.msgstr)]
    elif len(forms) == 1:  # One form serves every count, so it translates the plural.
        texts = [(entry.msgid_plural, forms[0])]
    else:
        texts = [(entry.msgid, forms[0]), *((entry.msgid_plural, form) for form in forms[1:])]
    fuzzy = "fuzzy" if "fuzzy" in getattr(entry, "flags", ()) else None
    for original, translation in texts:
        reason = "obsolete" if entry.obsolete else fuzzy if translation else "untranslated"
        cells = [translation, original] if backwards else [original, translation]
        yield (line, SIDES, cells, reason) if date is None else (line, DETAILED, [*cells, date], reason)


def _date(metadata: dict[str, str], sides: Sides) -> str | None:
    """Return the catalog's date, which serves for all its entries, or None if no details are asked for."""
    return metadata.get("PO-Revision-Date", "") if sides.detailed else None


def _is_backwards(metadata: dict[str, str], sides: Sides) -> bool:
    """Return whether a catalog translates into the source language. One of another pair is refused."""
    declared = [metadata.get(name, "") for name in ("X-Source-Language", "Language")]
    source, target = (tag if parse_language(tag.partition(".")[0]) else "" for tag in declared)
    backwards = sides.is_backwards(source if source != target else "", target)
    if backwards is None:
        fields = f"Language: {target}" + f" and X-Source-Language: {source}" * bool(source)
        raise sides.mismatch(sides.path, f"its header says {fields}")
    return backwards


def _entries(blocks: list[_Block]) -> Iterable[tuple[_Block, Any]]:
    """Pair each block with its entry, or with None if it is damaged.

    polib parses many blocks at once far faster, but one bad line stops it.
    """
    catalog = _parse(blocks)
    if catalog is not None and len(catalog) == len(blocks):
        return zip(blocks, catalog, strict=True)
    alone = ((block, _parse([block])) for block in blocks)
    return [(block, entry) for block, parsed in alone for entry in ([None] if parsed is None else parsed)]


def read_po(sides: Sides) -> Iterator[Record]:
    """Yield a record for each entry, or for each form of a plural."""
    blocks = _blocks(sides)
    batch = list(islice(blocks, 1))
    header = _parse(batch)
    metadata = {} if header is None else header.metadata
    backwards = _is_backwards(metadata, sides)
    while batch:
        for (line, lines), entry in _entries(batch):
            if entry is None:
                reason = next((text.reason for text in lines if isinstance(text, Unreadable)), "malformed")
                yield line, SIDES, [excerpt("\n".join(lines)), ""], reason
            else:
                yield from _entry_records(entry, line, backwards, _date(metadata, sides))
        batch = list(islice(blocks, _ENTRIES_AT_ONCE))


def _require_whole(data: bytes) -> None:
    """Refuse a compiled catalog that is cut off. polib would take its strings as far as they go."""
    order = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}.get(data[:4])
    if not order:
        raise ValueError("it doesn't start as one")
    count, *tables = struct.unpack_from(f"{order}3I", data, 8)
    spans = [
        span for start in tables for span in struct.iter_unpack(f"{order}2I", data[start : start + 8 * count])
    ]
    if len(spans) < 2 * count or max([sum(size for size, _ in spans), *map(sum, spans)]) > len(data):
        raise ValueError("it is cut off")


def read_mo(sides: Sides) -> Iterator[Record]:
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
        yield from _entry_records(entry, number, backwards, _date(catalog.metadata, sides))
