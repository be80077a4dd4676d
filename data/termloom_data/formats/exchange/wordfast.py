"""Wordfast's translation memories: a line for each unit, with tabs between its fields."""

import re
from collections.abc import Iterator

from termloom_data.formats.documents.unit import Unit
from termloom_data.formats.io.lines import Unreadable, read_lines
from termloom_data.formats.segment import Details, Segment
from termloom_data.formats.sides import Sides

HEADER = re.compile(r"%\d{8}~\d{6}\t")
_ESCAPE = re.compile(r"&'([0-9A-Fa-f]{2});|&t\S{1,2}?;")
"""A character by its code in Windows-1252, or an inline code."""


def _text(field: str) -> str:
    return _ESCAPE.sub(lambda escape: bytes.fromhex(escape[1] or "").decode("cp1252", "replace"), field).strip()


def read(sides: Sides) -> Iterator[Unit]:
    for number, line in enumerate(read_lines(sides.path, sides.clues, tolerant=True), 1):
        fields = line.split("\t")
        if HEADER.match(line) or not line.strip():
            continue
        if isinstance(line, Unreadable) or len(fields) < 7:
            yield Unit([Segment(sides.path, number, str(line), "", getattr(line, "reason", "malformed"))])
            continue
        date, _, _, source_tag, source, target_tag, target, *_ = fields
        # Wordfast writes `-01` for a language with no region, and starts the date of a deleted unit with `x`.
        backwards = sides.is_backwards(source_tag.removesuffix("-01"), target_tag.removesuffix("-01"))
        reason = "other_language" if backwards is None else "obsolete" if date.lower().startswith("x") else None
        source, target = (target, source) if backwards else (source, target)
        details = Details(date=date.replace("~", "T"))
        yield Unit([Segment(sides.path, number, _text(source), _text(target), reason, details)])
