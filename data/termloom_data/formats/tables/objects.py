"""Formats whose entries name their own fields: JSON, JSON Lines and Parquet."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from termloom_data.errors import AmbiguousInputError, InputError
from termloom_data.formats.io.compression import check_growth, ending, open_bytes, open_seekable
from termloom_data.formats.io.decoding import UNDECODED, decode
from termloom_data.formats.io.lines import MAX_LINE, Unreadable, read_lines
from termloom_data.formats.row import Record, place
from termloom_data.formats.sides import Sides
from termloom_data.formats.tables.header import SIDES, languages_named, name_columns

MAX_DOCUMENT = 64_000_000
"""In characters. A JSON document is held whole, unlike JSON Lines."""
_BATCH = 256
_NESTED = ("translation", "translations")
"""Hugging Face's datasets have the languages one level down."""


def _merged(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    """A term that is listed twice has two senses."""
    found = dict(fields)
    if len(found) < len(fields):
        listed: dict[str, list[Any]] = {}
        for name, value in fields:
            listed.setdefault(name, []).extend(value if isinstance(value, list) else [value])
        return {name: values[0] if len(values) == 1 else values for name, values in listed.items()}
    return found


# A number stays as it is written.
_loads = json.JSONDecoder(
    object_pairs_hook=_merged, parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False
).decode


def _text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, list):
        return " | ".join(str(own) for own in value if isinstance(own, str))
    return "" if value is None or value != value else str(value)


def _shown(value: object) -> str:
    return str(Unreadable.of(json.dumps(value, ensure_ascii=False, default=str), ""))


class _Fields:
    """Turns objects into records. A list of translations gives a record for each."""

    def __init__(self, sides: Sides) -> None:
        self._sides, self._line = sides, 0
        self.names = lru_cache(maxsize=256)(self._names)

    def _names(self, keys: tuple[str, ...]) -> tuple[str, ...] | None:
        return name_columns(keys, self._sides, place(self._sides.path, self._line or 1))

    def why_unnamed(self, entry: dict[str, Any]) -> str:
        """Why an object without both sides is no pair."""
        tags = [tag for tag in languages_named([key for key in entry if key != "id"], self._sides) if tag]
        return "other_language" if len(tags) > 1 else "malformed"

    def records(self, line: int, entry: Any) -> Iterator[Record]:
        self._line = line
        if isinstance(entry, list) and len(entry) == 2:
            entry = dict(zip(self._sides.reading.columns or SIDES, entry, strict=True))
        if not isinstance(entry, dict):
            yield line, SIDES, [_shown(entry)], "malformed"
            return
        for name in _NESTED:
            if isinstance(entry.get(name), dict):
                entry = {key: value for key, value in entry.items() if key != name} | entry[name]
        if not (names := self.names(tuple(entry))):
            # A term that is not to be translated needs no target.
            if not (names := self.names((*entry, "target"))) or not {"dnt", "status"} & set(names):
                yield line, SIDES, [_shown(entry)], self.why_unnamed(entry)
                return
            entry = entry | {"target": ""}
        values, at = list(entry.values()), names.index("target")
        cells = [value if type(value) is str else _text(value) for value in values]
        for target in values[at] or [""] if isinstance(values[at], list) else [values[at]]:
            cells = [*cells[:at], _text(target), *cells[at + 1 :]]
            whole = "".join(cell for name, cell in zip(names, cells, strict=True) if name)
            if any(isinstance(own, dict | list) for own in (target, values[names.index("source")])):
                yield line, SIDES, [_shown(entry)], "malformed"
            elif len(whole) > MAX_LINE or UNDECODED.search(whole):
                yield line, SIDES, [_shown(entry)], "line_too_long" if len(whole) > MAX_LINE else "undecodable"
            else:
                yield line, names, cells, None


def _entries(document: Any, fields: _Fields) -> Iterable[Any]:
    """A list of entries, such a list inside an object, or an object from terms to their translations."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if (
        len(document) <= 20
        and fields.names(tuple(document))
        and not any(
            isinstance(own, list) and any(isinstance(item, dict) for item in own) for own in document.values()
        )
    ):
        return [document]
    for name in ("entries", "terms", "glossary", "pairs", "data", "items", "translations"):
        inner = document.get(name)
        listed = isinstance(inner, list) and any(isinstance(own, dict | list) for own in inner)
        if listed or (isinstance(inner, dict) and not fields.names(("source", *inner))):
            return _entries(inner, fields)
    return (
        {"source": term} | (sense if isinstance(sense, dict) else {"target": sense})
        for term, senses in document.items()
        for sense in (senses if isinstance(senses, list) and senses else [senses])
    )


def _is_document(sides: Sides) -> bool:
    """Either form is saved under either name."""
    with open_bytes(sides.path) as stream:
        head = "".join(islice(decode(stream, sides.path, sides.clues), 2))
    first, _, rest = head.strip().partition("\n")
    if ending(sides.path) != ".json":
        return first.strip() in ("[", "{") or first.startswith("[{")
    try:
        _loads(first)
    except (ValueError, RecursionError):
        return bool(first)
    return not rest


def _document(sides: Sides) -> Any:
    chunks, size = [], 0
    with open_bytes(sides.path) as stream:
        for chunk in decode(stream, sides.path, sides.clues):
            chunks.append(chunk)
            if (size := size + len(chunk)) > MAX_DOCUMENT:
                raise InputError(
                    f"{sides.path}: a JSON document may have {MAX_DOCUMENT:,} characters. "
                    "Write JSON Lines, with an object on each line."
                )
    try:
        return _loads("".join(chunks))
    except (ValueError, RecursionError) as error:
        where = f"{sides.path}, line {getattr(error, 'lineno', 1)}"
        cause = getattr(error, "msg", "it is nested too deeply")
        raise InputError(f"{where}: this is not JSON ({cause}). Mend it, or export it again.") from None


def json_records(sides: Sides, plain: Sequence[str] | None) -> Iterator[Record]:
    fields = _Fields(sides)
    if sides.path.is_file() and _is_document(sides):
        for number, entry in enumerate(_entries(_document(sides), fields), 1):
            yield from fields.records(number, entry)
        return
    for number, line in enumerate(read_lines(sides.path, sides.clues, tolerant=True), 1):
        if isinstance(line, Unreadable):
            yield number, SIDES, [str(line)], line.reason
        elif not line.strip():
            yield number, SIDES, ["", ""], None
        else:
            try:
                found = list(fields.records(number, _loads(line.lstrip("\ufeff").rstrip(", "))))
            except (ValueError, RecursionError):
                found = [(number, SIDES, [line], "malformed")]
            yield from found


def parquet_records(sides: Sides, plain: Sequence[str] | None) -> Iterator[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    fields, path, unpacked, number = _Fields(sides), sides.path, 0, 0
    with open_seekable(path) as file:
        size = file.seek(0, 2)
        try:
            table = pq.ParquetFile(file)
            groups = (table.metadata.row_group(at) for at in range(table.num_row_groups))
            check_growth(path, size, sum(group.total_byte_size for group in groups))
            columns = {
                own.name: field.name
                for field in table.schema_arrow
                for own in (field.type if field.name in _NESTED and pa.types.is_struct(field.type) else [field])
            }
            if not (names := fields.names(tuple(columns))):
                if fields.why_unnamed(columns) == "other_language":
                    raise sides.mismatch(path, f"its columns are {', '.join(columns)}")
                raise AmbiguousInputError.by("columns", f"{path}: its columns are {', '.join(columns)}.")
            used = [top for at, top in enumerate(columns.values()) if names[at] or sides.reading.columns]
            for batch in table.iter_batches(_BATCH, columns=list(dict.fromkeys(used))):
                check_growth(path, size, unpacked := unpacked + batch.nbytes)
                rows = enumerate(batch.to_pylist(), number + 1)
                yield from chain.from_iterable(fields.records(line, entry) for line, entry in rows)
                number += len(batch)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{path}: this is not readable Parquet ({cause}). Copy or write it again.") from None
