"""From objects that name their own fields, as those of JSON and Parquet do, to records."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from termloom_data.formats.io.decoding import UNDECODED
from termloom_data.formats.io.lines import MAX_LINE, excerpt
from termloom_data.formats.segment import SIDES, Record
from termloom_data.formats.sides import Sides
from termloom_data.formats.tables.header import languages_named, name_columns

NESTED = ("translation", "translations")
"""Hugging Face's datasets have the languages one level down, in such a field."""


def _cell_text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, list):
        return " | ".join(text for text in value if isinstance(text, str))
    return "" if value is None or value != value else str(value)  # Only NaN differs from itself.


def _rejected(line: int, entry: object, reason: str) -> Record:
    return line, SIDES, [excerpt(json.dumps(entry, ensure_ascii=False, default=str))], reason


class ObjectReader:
    """A reader of one file's objects, which remembers what their fields mean."""

    def __init__(self, sides: Sides) -> None:
        self._sides, self._line = sides, 1
        self.meanings = lru_cache(maxsize=256)(lambda keys: name_columns(keys, sides, self._line))

    def has_other_languages(self, entry: dict[str, Any]) -> bool:
        """Return whether an object that lacks a side has two languages all the same."""
        return sum(map(bool, languages_named([key for key in entry if key != "id"], self._sides))) > 1

    def records(self, line: int, entry: Any) -> Iterator[Record]:
        """Yield an object's record, or one for each of a list of translations."""
        self._line = line
        if isinstance(entry, list) and len(entry) == 2:
            entry = dict(zip(self._sides.reading.columns or SIDES, entry, strict=True))
        if not isinstance(entry, dict):
            yield _rejected(line, entry, "malformed")
            return
        for name in NESTED:
            if isinstance(entry.get(name), dict):
                entry = {key: value for key, value in entry.items() if key != name} | entry[name]
        if not (names := self.meanings(tuple(entry))):
            # A term that is not to be translated needs no target.
            if not (names := self.meanings((*entry, "target"))) or not {"dnt", "status"} & set(names):
                yield _rejected(line, entry, "other_language" if self.has_other_languages(entry) else "malformed")
                return
            entry = entry | {"target": ""}
        values, index = list(entry.values()), names.index("target")
        cells = [value if type(value) is str else _cell_text(value) for value in values]
        for target in values[index] or [""] if isinstance(values[index], list) else [values[index]]:
            cells = [*cells[:index], _cell_text(target), *cells[index + 1 :]]
            text = "".join(cell for name, cell in zip(names, cells, strict=True) if name)
            if any(isinstance(side, dict | list) for side in (target, values[names.index("source")])):
                yield _rejected(line, entry, "malformed")
            elif len(text) > MAX_LINE or UNDECODED.search(text):
                yield _rejected(line, entry, "line_too_long" if len(text) > MAX_LINE else "undecodable")
            else:
                yield line, names, cells, None
