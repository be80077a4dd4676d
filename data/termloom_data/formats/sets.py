"""The files of the sets: Parquet, read with pyarrow alone so that a training host needs no Polars."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from termloom_data.errors import check_format
from termloom_data.terms.term import Term

SETS_FORMAT = 1
MODES = (1, 2, 3)
"""1: no terms. 2: proper terms. 3: random phrases."""
_TERM = pa.struct({"source": pa.string(), "target": pa.string(), "start": pa.int32()})
_SCHEMA = pa.schema(
    dict.fromkeys(["id", "corpus", "source", "target"], pa.string()) | {"terms": pa.list_(_TERM)},
    {"termloom_format": str(SETS_FORMAT)},
)


class Example(NamedTuple):
    id: str
    corpus: str
    source: str
    target: str
    terms: list[Term]


def _path(folder: Path, split: str, mode: int) -> Path:
    return folder / f"{split}.mode{mode}.parquet"


def write_set(folder: Path, split: str, mode: int, examples: Iterable[Example]) -> None:
    rows = [example._asdict() | {"terms": [term._asdict() for term in example.terms]} for example in examples]
    pq.write_table(pa.Table.from_pylist(rows, _SCHEMA), _path(folder, split, mode), compression="zstd")


def set_size(folder: Path, split: str) -> int:
    return int(pq.read_metadata(_path(folder, split, 1)).num_rows)


def read_set(folder: Path, split: str, mode: int) -> list[Example]:
    path = _path(folder, split, mode)
    table = pq.read_table(path)
    check_format(int((table.schema.metadata or {}).get(b"termloom_format", 0)), SETS_FORMAT, path)
    return [Example(**row | {"terms": [Term(**term) for term in row["terms"]]}) for row in table.to_pylist()]
