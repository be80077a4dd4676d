"""The sets' files for D-LCNMT: each pair's aligned phrases, and the inventory. They need pyarrow alone."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from termloom_data.errors import InputError, check_format
from termloom_data.terms.constraints import Phrase
from termloom_data.terms.inventory import Inventory

CONSTRAINTS_FORMAT = 1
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


class Constraints(NamedTuple):
    """Of one pair. The file has a row for each row of the split's sets."""

    phrases: list[Phrase]
    """Every one that could be a constraint."""
    drawn: list[Phrase]


def constraints_file(folder: Path, split: str) -> Path:
    """The path of a split's constraints, which must be there."""
    path = folder / f"constraints.{split}.parquet"
    if not path.exists():
        raise InputError(f"{folder}: these sets have no simulated constraints. Run the rebuild flow again.")
    return path


def _read(path: Path) -> list[dict[str, Any]]:
    table = pq.read_table(path)
    check_format(int((table.schema.metadata or {}).get(b"termloom_format", 0)), CONSTRAINTS_FORMAT, path)
    return list(table.to_pylist())


def write_constraints(folder: Path, split: str, pairs: Iterable[Constraints]) -> None:
    table = pa.Table.from_pylist([pair._asdict() for pair in pairs], _PAIRS)
    pq.write_table(table, folder / f"constraints.{split}.parquet", compression="zstd")


def read_constraints(folder: Path, split: str) -> list[Constraints]:
    return [
        Constraints(*([Phrase(**phrase) for phrase in row[name]] for name in Constraints._fields))
        for row in _read(constraints_file(folder, split))
    ]


def write_inventory(folder: Path, inventory: Inventory) -> None:
    rows = [dict(zip(_SENSES.names, row, strict=True)) for row in inventory.rows()]
    pq.write_table(pa.Table.from_pylist(rows, _SENSES), folder / INVENTORY, compression="zstd")


def read_inventory(folder: Path) -> Inventory:
    return Inventory((row["source"], row["target"], row["count"]) for row in _read(folder / INVENTORY))
