"""The report's histogram of each filter's score, with the pairs on either side of its threshold."""

from typing import Any

import numpy as np
import polars as pl

from termloom_data.filters.rules import FilterSettings
from termloom_data.filters.similarity import SimilaritySettings
from termloom_data.spill import Parts

DISTRIBUTIONS_FORMAT = 1
_BINS = 40
_SHOWN = 5


def _distribution(
    parts: Parts, name: str, setting: str, threshold: float, reason: str, limits: tuple[float, float]
) -> dict[str, Any]:
    """Describe one score. Pairs that fail its threshold have `reason`, and the histogram spans `limits`."""
    score = pl.col(name)
    order = [(score - threshold).abs(), pl.col("id"), pl.col("row")]
    kept, dropped = pl.col("reason").is_null(), pl.col("reason") == reason
    has_both_sides = (pl.col("source") != "") & (pl.col("target") != "")
    counts, dropped_count, nearest = np.zeros(_BINS, np.int64), 0, list[pl.DataFrame]()
    for part in parts:
        scored = part.filter(score.is_not_null(), pl.col("role") == "train", has_both_sides)
        part_counts, edges = np.histogram(scored[name].clip(*limits).to_numpy(), _BINS, limits)
        counts, dropped_count = counts + part_counts, dropped_count + len(scored.filter(dropped))
        candidates = pl.concat([*nearest, scored])
        nearest = [candidates.filter(outcome).bottom_k(_SHOWN, by=order) for outcome in (kept, dropped)]
    columns = ["file", "line", "source", "target", score.cast(pl.Float64).round(3).alias("score")]
    return {
        "name": name,
        "setting": setting,
        "threshold": threshold,
        "keeps": "above" if reason.startswith("low_") else "below",
        "edges": edges.round(6).tolist(),
        "counts": counts.tolist(),
        "dropped": dropped_count,
        "nearest_kept": nearest[0].sort(order).select(columns).to_dicts(),
        "nearest_dropped": nearest[1].sort(order).select(columns).to_dicts(),
    }


def distributions(parts: Parts, rules: FilterSettings, band: SimilaritySettings | None) -> dict[str, Any]:
    """Describe each score that the table has. The first and last bins also count what lies beyond them."""
    scores = [
        (
            "length_ratio",
            "filter.max_ratio",
            rules.max_ratio,
            "length_ratio",
            (1.0, max(4.0, rules.max_ratio + 1)),
        ),
        ("language_doubt", "filter.max_language_doubt", rules.max_language_doubt, "language", (0.0, 1.0)),
    ]
    if band:
        scores += [
            ("similarity", "similarity.min", band.min, "low_similarity", (min(band.min, 0.0), 1.0)),
            ("quality", "similarity.min_quality", band.min_quality, "low_quality", (0.0, 1.0)),
        ]
    columns = next(iter(parts)).columns
    described = [_distribution(parts, *score) for score in scores if score[0] in columns]
    return {"format": DISTRIBUTIONS_FORMAT, "scores": described}
