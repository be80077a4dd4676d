"""For the report: how each filter's score is spread, and the pairs on either side of its threshold."""

from typing import Any

import numpy as np
import polars as pl

from termloom_data.filters.rules import FilterSettings
from termloom_data.filters.similarity import SimilaritySettings

DISTRIBUTIONS_FORMAT = 1
_BINS = 40
_SHOWN = 5


def _distribution(
    pairs: pl.DataFrame, name: str, setting: str, threshold: float, reason: str, limits: tuple[float, float]
) -> dict[str, Any]:
    score = pl.col(name)
    scored = pairs.filter(score.is_not_null(), pl.col("role") == "train")
    counts, edges = np.histogram(scored[name].clip(*limits).to_numpy(), _BINS, limits)
    columns = ["file", "line", "source", "target", score.cast(pl.Float64).round(3).alias("score")]

    def nearest(own: pl.Expr) -> list[dict[str, Any]]:
        order = [(score - threshold).abs(), pl.col("id")]
        return scored.filter(own).bottom_k(_SHOWN, by=order).sort(order).select(columns).to_dicts()

    return {
        "name": name,
        "setting": setting,
        "threshold": threshold,
        "keeps": "above" if reason.startswith("low_") else "below",
        "edges": edges.round(6).tolist(),
        "counts": counts.tolist(),
        "dropped": int((scored["reason"] == reason).sum()),
        "nearest_kept": nearest(pl.col("reason").is_null()),
        "nearest_dropped": nearest(pl.col("reason") == reason),
    }


def distributions(pairs: pl.DataFrame, rules: FilterSettings, band: SimilaritySettings | None) -> dict[str, Any]:
    """Of the scores that the table has. The last bin, and the first, take in what lies beyond them."""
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
        scores.append(("similarity", "similarity.min", band.min, "low_similarity", (min(band.min, 0.0), 1.0)))
        scores.append(("quality", "similarity.min_quality", band.min_quality, "low_quality", (0.0, 1.0)))
    found = [_distribution(pairs, *score) for score in scores if score[0] in pairs.columns]
    return {"format": DISTRIBUTIONS_FORMAT, "scores": found}
