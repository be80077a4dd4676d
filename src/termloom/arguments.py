"""What the public functions take, and how it becomes paths, settings and a table."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import ValidationError

from termloom_data.errors import InputError
from termloom_data.formats.row import Row
from termloom_data.presets import align_quality, with_preset
from termloom_data.settings import Settings

if TYPE_CHECKING:
    import polars as pl

    from termloom_data.alignment.aligner import AlignSettings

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
        return kind.model_validate(with_preset(preset, {name: changes})[name] if preset else changes)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, (name, *problem["loc"])))
        raise InputError(f"{place}: {problem['msg'].removeprefix('Value error, ')}. Correct it.") from None


def alignment(preset: str, quality: str | None, tuned: File | None, **changes: Any) -> "AlignSettings":
    """The aligner's settings. A file to tune into asks for the `accurate` quality, unless another is named."""
    from termloom_data.alignment.aligner import AlignSettings

    base = align_quality(preset, quality or ("accurate" if tuned else None))
    settings = section(AlignSettings, "align", preset, base | given(tuned=tuned, **changes))
    if quality == "accurate" and settings.method != "context":
        raise InputError("--quality accurate tunes the method `context`. Leave out --method.")
    if changes.get("threshold") is not None and settings.method == "context":
        raise InputError("--threshold is for the method `softmax`. With `context`, use --confidence.")
    if changes.get("confidence") is not None and settings.method != "context":
        raise InputError("--confidence is for the method `context`. Add --method context, or use --threshold.")
    return settings


def shards(
    rows: Iterable[Row], files: Sequence[Path], repair: bool = True, as_written: bool = False
) -> "Iterator[pl.DataFrame]":
    """The rows as the tables that the stages work on, as one source named after its first file."""
    from termloom_data.ingest import Source, tabulate

    return tabulate(rows, Source(name=files[0].stem, files=tuple(files)), _SHARD, repair, as_written)


def table(rows: Iterable[Row], files: Sequence[Path]) -> "pl.DataFrame":
    import polars as pl

    return pl.concat(shards(rows, files))


def warn_of_unusable(rows: Iterable[Row], fate: str) -> None:
    """One warning for each reason why rows are no pairs, with the place of the first."""
    by_reason: dict[str, list[Row]] = {}
    for row in rows:
        if row.reason:
            by_reason.setdefault(row.reason, []).append(row)
    for reason, (first, *others) in by_reason.items():
        more = f", as are {len(others):,} more" if others else ""
        log.warning("%s, line %d: %s (%s)%s.", first.file, first.line, fate, reason, more)
