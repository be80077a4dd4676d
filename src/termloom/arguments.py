"""What the public functions take, and how it becomes paths, settings and a table."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import ValidationError

from termloom_data.errors import InputError
from termloom_data.formats.row import Row
from termloom_data.presets import PRESETS, overlay
from termloom_data.settings import Settings

if TYPE_CHECKING:
    import polars as pl

log = logging.getLogger("termloom")
File = str | PathLike[str]
Corpus = File | Sequence[File]
"""One bilingual file, several, or two line-aligned files with the source first."""
S = TypeVar("S", bound=Settings)
_SHARD = 100_000


def paths(corpus: Corpus) -> list[Path]:
    return [Path(corpus)] if isinstance(corpus, str | PathLike) else [Path(file) for file in corpus]


def given(**values: Any) -> dict[str, Any]:
    """The arguments that aren't None."""
    return {name: value for name, value in values.items() if value is not None}


def section(kind: type[S], name: str, preset: str | None, changes: Mapping[str, Any]) -> S:
    """A section of the settings: the preset's values, with the changes laid over them."""
    try:
        return kind.model_validate(overlay(PRESETS[preset].get(name, {}) if preset else {}, changes))
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, (name, *problem["loc"])))
        raise InputError(f"{place}: {problem['msg'].removeprefix('Value error, ')}. Correct it.") from None


def table(rows: Iterable[Row], files: Sequence[Path]) -> "pl.DataFrame":
    """The rows as the table that the stages work on, as one source named after its first file."""
    import polars as pl

    from termloom_data.ingest import Source, tabulate

    return pl.concat(tabulate(rows, Source(name=files[0].stem, files=tuple(files)), _SHARD))


def warn_of_unusable(rows: Iterable[Row], fate: str) -> None:
    """One warning for each reason why rows are no pairs, with the place of the first."""
    by_reason: dict[str, list[Row]] = {}
    for row in rows:
        if row.reason:
            by_reason.setdefault(row.reason, []).append(row)
    for reason, (first, *others) in by_reason.items():
        more = f", as are {len(others):,} more" if others else ""
        log.warning("%s, line %d: %s (%s)%s.", first.file, first.line, fate, reason, more)
