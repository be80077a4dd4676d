"""Turning a source's rows into the table of pairs that every later stage extends."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal

import polars as pl
from pydantic import Field

from termloom_data.collector import collector_paused
from termloom_data.formats.reading import DEFAULT_READING, Reading
from termloom_data.formats.segment import Segment
from termloom_data.settings import Settings
from termloom_data.text.normalisation import UNTIDY_PATTERN, pair_id, tidy
from termloom_data.text.repairs import REPAIRS, SUSPECT, repair

VERSION = 4


class Source(Settings):
    """One named corpus."""

    name: str = Field(min_length=1)
    """Its name in counts and reports."""
    files: tuple[Path, ...] = Field(min_length=1)
    """Bilingual files, two line-aligned files (source first), or folders. A name may hold `*`, or `{lang}` for
    the target's code. `mtdata:ID` names a public corpus."""
    role: Literal["train", "dev", "test"] = "train"
    """`dev` or `test` makes the whole source that set, unfiltered, in the place of a sample."""
    max_length: int | None = Field(None, gt=0)
    """A cap for this source alone, in the units of `filter.max_length`."""
    read: Reading = DEFAULT_READING
    """What the files leave open, if anything: `encoding`, `separator`, `columns` (such as [2, 3]) or `sheet`.
    With `drafts: true`, fuzzy and unconfirmed translations count."""


def short_names(files: Sequence[Path]) -> dict[Path, str]:
    """Return each file's name below the files' common folder, which stays the same when a project moves."""
    common = os.path.commonpath([path.absolute().parent for path in files])
    return {path: path.absolute().relative_to(common).as_posix() for path in files}


def _repair_texts(texts: pl.Series, repaired_rows: dict[str, set[int]]) -> pl.Series:
    """Return the texts repaired, and add each one's row to `repaired_rows` under the repairs that it needed."""
    rows, repaired = texts.str.contains(SUSPECT).arg_true(), []
    for row, text in zip(rows, texts.gather(rows), strict=True):
        text, repairs = repair(text)
        repaired.append(text)
        for name in repairs:
            repaired_rows[name].add(row)
    return texts.clone().scatter(rows, pl.Series(repaired, dtype=pl.String))


def _has_uncomposed_letters(texts: pl.Series) -> pl.Series:
    """Tell which texts are not in NFC. Normalising is slow, and changes no text of plain Latin letters."""
    doubtful = texts.str.contains(r"[^\x00-\u02ff\u2010-\u2026]")
    some = texts.filter(doubtful)
    return doubtful.clone().scatter(doubtful.arg_true(), some.str.normalize("NFC") != some)


def _to_table(
    rows: Sequence[Segment], names: Mapping[Path, str], repairing: bool, as_written: bool
) -> pl.DataFrame:
    files, lines, *sides, reasons, _, _ = zip(*rows, strict=True) if rows else [()] * len(Segment._fields)
    repaired_rows: dict[str, set[int]] = {name: set() for name in REPAIRS}
    texts = {}
    for side, values in zip(("source", "target"), sides, strict=True):
        written = pl.Series(values, dtype=pl.String)
        written = _repair_texts(written, repaired_rows) if repairing else written
        # Polars finds the few texts that need tidying, so that Python sees only those.
        untidy = written.str.contains(UNTIDY_PATTERN) | _has_uncomposed_letters(written)
        tidied = pl.Series(list(map(tidy, written.filter(untidy))), dtype=pl.String)
        texts[side] = written.clone().scatter(untidy.arg_true(), tidied)
        if as_written:
            texts[f"{side}_written"] = written.clone().scatter((~untidy).arg_true(), None)
    return pl.DataFrame(
        {
            "id": pl.Series(map(pair_id, texts["source"].to_list(), texts["target"].to_list()), dtype=pl.String),
            "file": pl.Series([names[path] for path in files], dtype=pl.String),
            "line": pl.Series(lines, dtype=pl.Int64),
            **texts,
            "reason": pl.Series(reasons, dtype=pl.String),
        }
    ).with_columns(**{name: pl.int_range(pl.len()).is_in(sorted(repaired_rows[name])) for name in REPAIRS})


def tabulate(
    rows: Iterable[Segment],
    source: Source,
    shard_size: int = 100_000,
    repairing: bool = True,
    as_written: bool = False,
) -> Iterator[pl.DataFrame]:
    """Yield the rows as tables, at least one. `reason` is null for a pair until something drops it.

    Each of `REPAIRS` has a column that says whether the pair needed it. `as_written` adds `source_written` and
    `target_written`, which are repaired but not tidied, and null where that makes no difference.
    """
    names = short_names(source.files)
    remaining = iter(rows)
    while True:
        with collector_paused():
            table = _to_table(list(islice(remaining, shard_size)), names, repairing, as_written)
        yield table.with_columns(
            corpus=pl.lit(source.name), role=pl.lit(source.role), cap=pl.lit(source.max_length, pl.Int64)
        )
        if len(table) < shard_size:
            return


def tabulate_files(
    rows: Iterable[Segment], files: Sequence[Path], repairing: bool = True, as_written: bool = False
) -> Iterator[pl.DataFrame]:
    """Yield the rows of a command's files as tables of one source, which is named after the first file."""
    source = Source(name=files[0].stem, files=tuple(files))
    return tabulate(rows, source, repairing=repairing, as_written=as_written)
