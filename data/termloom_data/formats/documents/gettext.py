"""Reading the pairs of gettext catalogs, as text (.po) or compiled (.mo)."""

import re
import struct
from collections.abc import Iterator, Mapping
from itertools import chain

import polib

from termloom_data.formats.documents.po_syntax import Entry, blocks, charset_of, counts_by_form, unreadable
from termloom_data.formats.io.compression import open_bytes
from termloom_data.formats.io.decoding import PO_DECLARATION
from termloom_data.formats.io.lines import Unreadable, excerpt, read_lines
from termloom_data.formats.row import DETAILED, NO_PRINTF, ONE_COUNT, SIDES, Record
from termloom_data.formats.sides import Sides
from termloom_data.text.languages import parse_language

_CHARSET = re.compile(rb'Content-Type:[^"]*charset=([\w-]+)')
_FORMAT_FLAG = re.compile(r"(?<![\w-])(?!no-)[\w-]+-format")


def language_tags(header: Mapping[str, str]) -> tuple[str, str]:
    """Return a catalog's source and target languages. Each is empty if the header doesn't name it."""
    declared = [header.get(name, "") for name in ("X-Source-Language", "Language")]
    source, target = (tag if parse_language(tag.partition(".")[0]) else "" for tag in declared)
    return source if source != target else "", target


class _Catalog:
    """What a catalog's header says of its entries. One of another language pair is refused."""

    def __init__(self, header: Mapping[str, str], sides: Sides, flags_formats: bool = False) -> None:
        source, target = language_tags(header)
        self._backwards = sides.is_backwards(source, target)
        if self._backwards is None:
            fields = f"Language: {target}" + f" and X-Source-Language: {source}" * bool(source)
            raise sides.mismatch(sides.path, f"its header says {fields}")
        self._date, self._detailed, self._flags_formats = (
            header.get("PO-Revision-Date", ""),
            sides.detailed,
            flags_formats,
        )
        self._counts = counts_by_form(header.get("Plural-Forms", ""))

    def _has_printf(self, entry: Entry) -> bool:
        """Return whether `%` starts a placeholder. In a catalog with such flags, the entry's flags decide."""
        if any(map(_FORMAT_FLAG.fullmatch, entry.flags)):
            return True
        return not self._flags_formats and not any(flag.endswith("-format") for flag in entry.flags)

    def records(self, entry: Entry, line: int) -> Iterator[Record]:
        """Yield a record for the entry, or for each form of a plural. The form for 1 translates the singular."""
        forms, fuzzy = entry.translations, "fuzzy" if "fuzzy" in entry.flags else None
        counts = (
            self._counts if self._counts and len(self._counts) == len(forms) else [[1], *[[2, 3, 4]] * len(forms)]
        )
        for translation, served in zip(forms, counts, strict=False):
            originals = [entry.msgid, entry.msgid_plural or ""]
            if entry.msgid_plural and (1 not in served or len(forms) == 1):
                originals.reverse()
            reason = "obsolete" if entry.obsolete else fuzzy if translation else "untranslated"
            cells = [translation, originals[0]] if self._backwards else [originals[0], translation]
            flags = NO_PRINTF * (not self._has_printf(entry)) + ONE_COUNT * (len(served) <= 2 <= len(forms))
            details = (
                [self._date, "", "", "" if self._backwards else originals[1], flags] if self._detailed else []
            )
            yield (
                line,
                DETAILED if details else SIDES,
                cells + details,
                "not_translatable" if entry.is_credits else reason,
            )


def read_po(sides: Sides) -> Iterator[Record]:
    def lines() -> Iterator[str]:
        return read_lines(sides.path, sides.clues._replace(declaration=PO_DECLARATION), True)

    remaining = blocks(lines(), sides.path)
    first = next(remaining, None)
    entry = Entry.parse(first.lines) if first else None
    header = entry.header_fields() if entry and entry.is_header else {}
    flags_formats = sides.detailed and any(line.startswith("#,") and _FORMAT_FLAG.search(line) for line in lines())
    catalog, charset = _Catalog(header, sides, flags_formats), charset_of(header)
    for numbers, texts in chain(filter(None, [first]), remaining):
        if (entry := Entry.parse(texts, charset)) is None:
            reason = next((text.reason for text in texts if isinstance(text, Unreadable)), "malformed")
            yield numbers[0], SIDES, [excerpt("\n".join(texts)), ""], reason
        elif not entry.is_header:
            yield from catalog.records(entry, numbers[0])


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
        compiled = polib.mofile(data, encoding=encoding)  # type: ignore[call-overload]
    except (OSError, ValueError, LookupError, struct.error) as error:
        raise unreadable(sides.path, error) from None
    catalog = _Catalog(compiled.metadata, sides)
    for number, entry in enumerate(compiled, 1):
        forms = [text for _, text in sorted(entry.msgstr_plural.items())] or [entry.msgstr]
        yield from catalog.records(Entry(entry.msgid, entry.msgid_plural or None, entry.msgctxt, forms), number)
