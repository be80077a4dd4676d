"""Paired bootstrap intervals (Koehn): every system is scored on the same resamples of the sentences."""

from typing import Any

import numpy as np

from termloom_models.metrics.scorecard import Scorecard, Weights

_SEED = 12345
_PERCENTILES = (2.5, 97.5)


def intervals(
    card: Scorecard, other: Scorecard | None, chosen: Weights, resamples: int = 1000
) -> dict[str, dict[str, Any]]:
    """Return each metric's 95% `interval`, and against `other` the `difference` and its `difference_interval`.

    Consistency has none: a resample repeats sentences, which would make any system look more consistent.
    """
    size = int(chosen.sum())
    samples = np.random.default_rng(_SEED).multinomial(size, chosen / size, resamples)  # [resamples, sentences]
    results: dict[str, dict[str, Any]] = {}
    for name in card.counts:
        if "/" in name or (figure := card.figure(name, chosen)) is None:
            continue
        scores = card.resampled(name, samples)
        results[name] = {"interval": np.nanpercentile(scores, _PERCENTILES).tolist()}
        if other and name in other.counts and (other_figure := other.figure(name, chosen)) is not None:
            results[name] |= {
                "difference": figure - other_figure,
                "difference_interval": np.nanpercentile(
                    scores - other.resampled(name, samples), _PERCENTILES
                ).tolist(),
            }
    return results
