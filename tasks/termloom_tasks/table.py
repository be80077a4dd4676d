"""The table of pairs, as the tasks see it: a step's parts, and the columns that the cache holds for each pair."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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


class Results:
    """A stage's stored results. A shard is a range of ids, as a part is, so a part needs few of their files."""

    def __init__(self, files: Sequence[Path]) -> None:
        ids = (pl.read_parquet(file, columns=["id"], glob=False)["id"] for file in files)
        self._ranges = {file: (str(own.min()), str(own.max())) for file, own in zip(files, ids, strict=True)}
        self.schema = (
            pl.scan_parquet(files[0], glob=False).collect_schema() if files else pl.Schema({"id": pl.String})
        )

    def read(self, ids: pl.Series, columns: Sequence[str] = ()) -> pl.DataFrame:
        low, high = str(ids.min()), str(ids.max())
        files = [file for file, (first, last) in self._ranges.items() if first <= high and low <= last]
        rows = pl.scan_parquet(files, glob=False) if files and len(ids) else pl.LazyFrame(schema=self.schema)
        return rows.select("id", *columns).filter(pl.col("id").is_in(ids.implode())).collect()


@dataclass(frozen=True)
class PairTable:
    """Its parts are in the order of the pairs' ids."""

    cache: Cache
    folder: Path
    stages: tuple[PairStage, ...] = ()
    """Those whose columns can be read with it."""

    @property
    def files(self) -> list[Path]:
        return sorted(self.folder.glob("*.parquet"))

    @property
    def rows(self) -> int:
        return sum(pl.scan_parquet(file, glob=False).select(pl.len()).collect().item() for file in self.files)

    def identity(self) -> list[object]:
        return [self.files, [stage_key(stage) for stage in self.stages]]

    def parts(self, *columns: str, where: pl.Expr | None = None) -> "View":
        """The rows that meet the condition, with these columns of the stages."""
        return View(self, columns, pl.lit(True) if where is None else where)


class View:
    def __init__(self, table: PairTable, columns: Sequence[str], where: pl.Expr) -> None:
        self._files, self._where, self._columns = table.files, where, columns
        self._results = [Results(table.cache.stored(stage)) for stage in table.stages if columns]

    def extended(self, pairs: pl.DataFrame) -> pl.DataFrame:
        for results in self._results:
            if own := [name for name in self._columns if name in results.schema and name not in pairs.columns]:
                pairs = attach(pairs, results.read(kept_pairs(pairs)["id"], own))
        return pairs

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return (self.extended(pl.read_parquet(file, glob=False).filter(self._where)) for file in self._files)
