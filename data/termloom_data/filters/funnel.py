"""What the filters did: counts for each source (VARCO-MT's table A.1), and the dropped pairs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from termloom_data.errors import InputError
from termloom_data.files import atomic_path, json_line, write_lines
from termloom_data.spill import Parts
from termloom_data.stage import SPLITS, kept_pairs
from termloom_data.text.repairs import REPAIRS

SUMMARY_FORMAT = 1
REASONS = {
    "above_header": "Remove the text above the header.",
    "malformed": "Give each row exactly one source and one target.",
    "undecodable": "Save the file as UTF-8, or name its encoding.",
    "line_too_long": "Put a sentence on each line.",
    "other_language": "Check the two languages against those of the file.",
    "not_translatable": "Use a file with translated units.",
    "obsolete": "Use a catalog with current entries.",
    "untranslated": "Use a file with translations.",
    "fuzzy": "Review the fuzzy and unconfirmed entries.",
    "empty": "Check that both sides have text.",
    "symbols_only": "Check that the files hold sentences.",
    "too_short": "Lower `filter.min_length`.",
    "too_long": "Raise `filter.max_length` or the source's `max_length`.",
    "length_ratio": "Check that the sides are aligned, or raise `filter.max_ratio`.",
    "duplicate": "Check that the sources differ.",
    "copy": "Check that the second side is the translation, or set `filter.copies: false` (--keep-copies).",
    "test_set": "Check that `filter.exclude` (--exclude) names test sets, and not the corpus.",
    "out_of_domain": "Raise `domain.keep`.",
    "language": "Check the two languages and their order, or set `filter.language: false` (--no-language).",
    "low_similarity": "Check that the sides are aligned, or lower `similarity.min` (--min-similarity).",
    "high_similarity": "Raise `similarity.max`.",
    "low_quality": "Check that the sides are aligned, or lower `similarity.min_quality` (--min-quality).",
    "held_out": "Lower the shares under `split`, or add text that the held-out sets don't have.",
}
"""Why a pair is dropped, in the order of the checks, and what to do when that is most pairs."""


def _tally(table: pl.DataFrame | Parts) -> pl.DataFrame:
    """How many pairs there are of each kind, and the first of them."""
    found = []
    for part in [table] if isinstance(table, pl.DataFrame) else table:
        kinds = [name for name in ("corpus", "role", "reason", "split") if name in part.columns]
        first = pl.col("row", "file", "line").sort_by("row").first()
        found.append(
            part.group_by(kinds).agg(
                pl.col(list(REPAIRS)).sum().cast(pl.Int64), first, pairs=pl.len().cast(pl.Int64)
            )
        )
    return pl.concat(found)


def _counts(tally: pl.DataFrame) -> dict[str, Any]:
    found = dict(tally.group_by("reason").agg(pl.col("pairs").sum()).iter_rows())
    rejected = {reason: found[reason] for reason in REASONS if reason in found}
    counts = {"raw": sum(found.values()), "kept": found.get(None, 0), "rejected": rejected}
    counts["repairs"] = {name: int(tally[name].sum()) for name in REPAIRS}
    if "split" in tally.columns:
        counts["splits"] = {name: int(kept_pairs(tally).filter(split=name)["pairs"].sum()) for name in SPLITS}
    return counts


def summarise(table: pl.DataFrame | Parts, names: Sequence[str]) -> dict[str, Any]:
    """Raw, kept, rejected and repaired pairs, in all and for each named source."""
    tally = _tally(table)
    sources = {name: _counts(tally.filter(pl.col("corpus") == name)) for name in names}
    return {"format": SUMMARY_FORMAT, **_counts(tally), "sources": sources}


def require_survivors(table: pl.DataFrame | Parts) -> None:
    """Stop when no training pair is left, and say what dropped them."""
    parts = [table] if isinstance(table, pl.DataFrame) else table
    if any((kept_pairs(part)["role"] == "train").any() for part in parts):
        return
    training = _tally(parts).filter(pl.col("role") == "train")
    if training.is_empty():
        raise InputError("The corpus has no rows. Check that its files are the ones you meant.")
    rejected = _counts(training)["rejected"]
    told = ", ".join(f"{count:,} {reason}" for reason, count in rejected.items())
    worst = max(rejected, key=lambda reason: (reason != "duplicate", rejected[reason]))
    first = training.filter(pl.col("reason") == worst).sort("row").row(0, named=True)
    raise InputError(
        f"The filters kept none of the {sum(rejected.values()):,} pairs: {told} "
        f"(the first is {first['file']}, line {first['line']}). {REASONS[worst]}"
    )


def write_rejected(path: Path, parts: Parts) -> None:
    """From parts in the corpus's order."""

    def rejected(pairs: pl.DataFrame) -> pl.DataFrame:
        scores = [name for name in ("language_doubt", "similarity", "quality") if name in pairs.columns]
        return pairs.filter(pl.col("reason").is_not_null()).select(
            "line", "source", "target", "reason", "corpus", "file", pl.col(scores).cast(pl.Float64).round(4)
        )

    write_lines(path, (json_line(row) for part in parts for row in rejected(part).iter_rows(named=True)))


def write_scores(path: Path, parts: Parts) -> None:
    """A row for every pair, from parts in the corpus's order. A filter that it never reached has no score."""
    with atomic_path(path) as draft, draft.open("wb") as file:
        for number, part in enumerate(parts):
            scores = [n for n in ("length_ratio", "language_doubt", "similarity", "quality") if n in part.columns]
            rows = part.select("line", "reason", *scores)
            rows.write_csv(file, separator="\t", float_precision=4, include_header=not number)
