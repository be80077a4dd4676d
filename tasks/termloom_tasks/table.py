"""The table of pairs, as the tasks see it: a step's parts, and the columns that the cache holds for each pair."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from termloom_data.spill import Parts
from termloom_data.stage import PairStage, attach, kept_pairs, stage_key
from termloom_tasks.cache import Cache


def part_name(number: int) -> str:
    return f"{number:06}.parquet"


def write_parts(folder: Path, parts: Parts) -> None:
    for number, part in enumerate(parts):
        part.write_parquet(folder / part_name(number))


class StoredResults:
    """A per-pair stage's results in the cache.

    Each file covers a range of ids, as each part of the table does, so a part needs only a few of the files.
    """

    def __init__(self, files: Sequence[Path]) -> None:
        self._files = files
        self.schema = (
            pl.scan_parquet(files[0], glob=False).collect_schema() if files else pl.Schema({"id": pl.String})
        )

    @cached_property
    def _ranges(self) -> dict[Path, tuple[str, str]]:
        columns = ((file, pl.read_parquet(file, columns=["id"], glob=False)["id"]) for file in self._files)
        return {file: (str(ids.min()), str(ids.max())) for file, ids in columns}

    def read(self, ids: pl.Series, columns: Sequence[str] = ()) -> pl.DataFrame:
        """Return `id` and the columns, for those of the ids that have a result."""
        low, high = str(ids.min()), str(ids.max())
        files = [file for file, (first, last) in self._ranges.items() if first <= high and low <= last]
        rows = pl.scan_parquet(files, glob=False) if files and len(ids) else pl.LazyFrame(schema=self.schema)
        return rows.select("id", *columns).filter(pl.col("id").is_in(ids.implode())).collect()


@dataclass(frozen=True)
class PairTable:
    """The table that a step wrote, in the order of the pairs' ids. The columns of `stages` can be read with it."""

    cache: Cache
    folders: Sequence[Path]
    stages: Sequence[PairStage] = ()

    @property
    def files(self) -> list[Path]:
        return [file for folder in self.folders for file in sorted(folder.glob("*.parquet"))]

    def identity(self) -> Sequence[object]:
        """Return what stands for the table in the inputs of a step."""
        return [self.files, [stage_key(stage) for stage in self.stages]]

    def parts(self, *columns: str, where: pl.Expr | bool = True) -> "TableView":
        """Return the rows that meet the condition, in parts, with these columns of the stages."""
        results = [StoredResults(self.cache.stored(stage)) for stage in self.stages if columns]
        return TableView(self.files, columns, results, where)


class IngestedTable(PairTable):
    """The table before the rules: a folder for each source, with its rows in the order of the corpus."""

    def identity(self) -> Sequence[object]:
        return self.folders


@dataclass(frozen=True)
class TableView:
    """A table's parts, which are read from disk at each iteration."""

    files: Sequence[Path]
    columns: Sequence[str]
    results: Sequence[StoredResults]
    where: pl.Expr | bool

    def add_columns(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Join the view's columns to some of the table's pairs."""
        for stored in self.results:
            if missing := [name for name in self.columns if name in stored.schema and name not in pairs.columns]:
                pairs = attach(pairs, stored.read(kept_pairs(pairs)["id"], missing))
        return pairs

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return (self.add_columns(pl.read_parquet(file, glob=False).filter(self.where)) for file in self.files)
