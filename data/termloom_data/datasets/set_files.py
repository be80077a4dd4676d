"""The files of the sets: Parquet, read with only pyarrow, so that a training host needs no Polars."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from termloom_data.datasets.parquet import Write, read_batches, table_writer
from termloom_data.glossary.term import Term

SETS_FORMAT = 1
MODES = (1, 2, 3)
"""1: no terms. 2: proper terms. 3: random phrases."""
_BATCH_ROWS = 50_000
_TERM = pa.struct({"source": pa.string(), "target": pa.string(), "start": pa.int32()})
_SCHEMA = pa.schema(
    dict.fromkeys(["id", "corpus", "source", "target"], pa.string()) | {"terms": pa.list_(_TERM)},
    {"termloom_format": str(SETS_FORMAT)},
)


class Example(NamedTuple):
    """A pair of a set, with the terms that one mode gives it."""

    id: str
    corpus: str
    source: str
    target: str
    terms: list[Term]


def _path(folder: Path, split: str, mode: int) -> Path:
    return folder / f"{split}.mode{mode}.parquet"


def set_writer(folder: Path, split: str, mode: int) -> AbstractContextManager[Write]:
    return table_writer(_path(folder, split, mode), _SCHEMA)


def write_set(folder: Path, split: str, mode: int, examples: Iterable[Example]) -> None:
    rows = (example._asdict() | {"terms": [term._asdict() for term in example.terms]} for example in examples)
    with set_writer(folder, split, mode) as write:
        while batch := list(islice(rows, _BATCH_ROWS)):
            write(pa.Table.from_pylist(batch, _SCHEMA))


def set_size(folder: Path, split: str) -> int:
    return int(pq.read_metadata(_path(folder, split, 1)).num_rows)


def stream_set(folder: Path, split: str, mode: int, rows: range | None = None) -> Iterator[Example]:
    """Yield a set's examples. They are in the order of their ids, so any range of them is a random sample."""
    for batch in read_batches(_path(folder, split, mode), SETS_FORMAT, rows):
        for row in batch.to_pylist():
            yield Example(**row | {"terms": [Term(**term) for term in row["terms"]]})


def read_set(folder: Path, split: str, mode: int, rows: range | None = None) -> list[Example]:
    return list(stream_set(folder, split, mode, rows))


def training_ids(folder: Path) -> Iterator[str]:
    for batch in read_batches(_path(folder, "train", 1), SETS_FORMAT, columns=["id"]):
        yield from batch["id"].to_pylist()
