"""Paired bootstrap intervals (Koehn): every system is scored on the same resamples of the sentences."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from termloom_models.metrics.scorecard import Scorecard, Weights

RESAMPLES = 1000
_SEED = 12345


def _resampled(card: Scorecard, name: str, chosen: Weights, resamples: int) -> NDArray[np.float64]:
    draw, size = np.random.default_rng(_SEED), int(chosen.sum())
    weights = draw.multinomial(size, chosen / size, resamples)
    return np.array([card.figure(name, own) for own in weights], dtype=float)  # None becomes NaN.


def _middle(values: NDArray[np.float64]) -> list[float]:
    return list(np.nanpercentile(values, [2.5, 97.5]).tolist())


def intervals(
    card: Scorecard, other: Scorecard | None, chosen: Weights, resamples: int = RESAMPLES
) -> dict[str, dict[str, Any]]:
    """Each metric's 95% `interval`. Against another system, also the `difference` and its `difference_interval`.

    Consistency has none: a resample repeats sentences, which would make any system look more consistent.
    """
    found: dict[str, dict[str, Any]] = {}
    for name in card.counts:
        if "/" in name or (figure := card.figure(name, chosen)) is None:
            continue
        own = _resampled(card, name, chosen, resamples)
        found[name] = {"interval": _middle(own)}
        if other and name in other.counts and (theirs := other.figure(name, chosen)) is not None:
            differences = own - _resampled(other, name, chosen, resamples)
            found[name] |= {"difference": figure - theirs, "difference_interval": _middle(differences)}
    return found
