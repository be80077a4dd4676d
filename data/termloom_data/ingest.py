"""From a named source's files to the table of pairs that every later stage extends."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal

import polars as pl
from pydantic import Field

from termloom_data.formats.row import Row
from termloom_data.settings import Settings
from termloom_data.text import pair_id, tidy

VERSION = 1
_SCHEMA = pl.Schema(
    {
        "id": pl.String,
        "file": pl.String,
        "line": pl.Int64,
        "source": pl.String,
        "target": pl.String,
        "reason": pl.String,
    }
)


class Source(Settings):
    """One named corpus."""

    name: str = Field(min_length=1)
    """Its name in counts and reports."""
    files: tuple[Path, ...] = Field(min_length=1)
    """Two line-aligned files (source first), or bilingual files. A name may hold `*`."""
    role: Literal["train", "dev", "test"] = "train"
    """`dev` or `test` makes the whole source that set, unfiltered, in the place of a sample."""
    max_length: int | None = Field(None, gt=0)
    """A cap for this source alone, in the units of `filter.max_length`."""


def short_names(files: Sequence[Path]) -> dict[Path, str]:
    """Each file's name below the files' common folder, which stays the same when a project moves."""
    common = os.path.commonpath([path.absolute().parent for path in files])
    return {path: path.absolute().relative_to(common).as_posix() for path in files}


def tabulate(rows: Iterable[Row], source: Source, shard_size: int) -> Iterator[pl.DataFrame]:
    """The rows as tables, at least one. `reason` is null for a pair until something drops it."""
    names = short_names(source.files)
    remaining = iter(rows)
    while True:
        records = []
        for row in islice(remaining, shard_size):
            sides = tidy(row.source), tidy(row.target)
            records.append((pair_id(*sides), names[row.file], row.line, *sides, row.reason))
        yield pl.DataFrame(records, _SCHEMA, orient="row").with_columns(
            corpus=pl.lit(source.name), role=pl.lit(source.role), cap=pl.lit(source.max_length, pl.Int64)
        )
        if len(records) < shard_size:
            return
