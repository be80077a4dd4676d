"""The files of D-LCNMT's simulated constraints and their inventory. Reading them needs only pyarrow."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from termloom_data.datasets.constraints import Phrase
from termloom_data.datasets.inventory import Inventory
from termloom_data.datasets.parquet import Write, read_batches, table_writer
from termloom_data.errors import InputError

log = logging.getLogger("termloom")
CONSTRAINTS_FORMAT = 1
MOST_SENSES = 3_000_000
INVENTORY = "inventory.parquet"
_VERSION = {"termloom_format": str(CONSTRAINTS_FORMAT)}
_PHRASES = pa.list_(
    pa.struct(
        dict.fromkeys(["source", "target"], pa.string())
        | dict.fromkeys(["source_start", "target_start", "words"], pa.int32())
    )
)
_PAIRS = pa.schema({"phrases": _PHRASES, "drawn": _PHRASES}, _VERSION)
_SENSES = pa.schema({"source": pa.string(), "target": pa.string(), "count": pa.int64()}, _VERSION)


class SimulatedConstraints(NamedTuple):
    """The simulated constraints of one pair. Their file has a row for each row of the split's sets."""

    phrases: list[Phrase]
    """Every phrase that could be a constraint."""
    drawn: list[Phrase]


def constraints_file(folder: Path, split: str) -> Path:
    """Return the path of a split's constraints. Raise an error if the file is missing."""
    path = folder / f"constraints.{split}.parquet"
    if not path.exists():
        raise InputError(f"{folder}: these sets have no simulated constraints. Run the rebuild flow again.")
    return path


def constraints_writer(folder: Path, split: str) -> AbstractContextManager[Write]:
    return table_writer(folder / f"constraints.{split}.parquet", _PAIRS)


def stream_constraints(folder: Path, split: str, rows: range | None = None) -> Iterator[SimulatedConstraints]:
    for batch in read_batches(constraints_file(folder, split), CONSTRAINTS_FORMAT, rows):
        for row in batch.to_pylist():
            yield SimulatedConstraints(
                *([Phrase(**phrase) for phrase in row[name]] for name in SimulatedConstraints._fields)
            )


def read_constraints(folder: Path, split: str, rows: range | None = None) -> list[SimulatedConstraints]:
    return list(stream_constraints(folder, split, rows))


def inventory_writer(folder: Path) -> AbstractContextManager[Write]:
    return table_writer(folder / INVENTORY, _SENSES)


def write_inventory(folder: Path, inventory: Inventory) -> None:
    rows = [dict(zip(_SENSES.names, row, strict=True)) for row in inventory.rows()]
    with inventory_writer(folder) as write:
        write(pa.Table.from_pylist(rows, _SENSES))


def _least_count(path: Path) -> int:
    """Return how often a translation must have been seen, for those that remain to fit in memory."""
    batches = read_batches(path, CONSTRAINTS_FORMAT, columns=["count"])
    senses_by_count = Counter(count for batch in batches for count in batch["count"].to_pylist())
    total = remaining = senses_by_count.total()
    for count in sorted(senses_by_count):
        if remaining <= MOST_SENSES:
            if remaining < total:
                log.warning(
                    "The inventory has %s translations. Those seen %d times or more are used.", f"{total:,}", count
                )
            return count
        remaining -= senses_by_count[count]
    return 0


def _sense_rows(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[str, str, int]]:
    for batch in batches:
        yield from zip(*(batch[name].to_pylist() for name in _SENSES.names), strict=True)


def read_inventory(folder: Path) -> Inventory:
    """Read the inventory. If it has too many translations, leave out the rarest."""
    least = _least_count(folder / INVENTORY)
    rows = _sense_rows(read_batches(folder / INVENTORY, CONSTRAINTS_FORMAT))
    return Inventory(row for row in rows if row[2] >= least)


def inventory_of(folder: Path, phrases: Iterable[Phrase]) -> Inventory:
    """Read the part of the inventory that has these phrases, with all their translations."""
    sources = pa.array({phrase.source.lower() for phrase in phrases}, pa.string())
    batches = read_batches(folder / INVENTORY, CONSTRAINTS_FORMAT, batch_size=1_000_000)
    return Inventory(_sense_rows(batch.filter(pc.is_in(batch["source"], sources)) for batch in batches))
