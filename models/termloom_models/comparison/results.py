"""`comparison.json`: every system's figures, with paired intervals."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from termloom_models.comparison.systems import System
from termloom_models.metrics.bootstrap import intervals
from termloom_models.metrics.scorecard import Scorecard, Weights

COMPARISON_FORMAT = 1
Cards = Mapping[str, Mapping[str, Scorecard]]
"""By system, and then by the way in which terms were given."""


def _figures(name: str, cards: Mapping[str, Scorecard], chosen: Weights, resamples: int) -> dict[str, Any]:
    """`bootstrap` is against the baseline. `rival` is against the same system with the most frequent sense."""
    card, system = cards[name], System.parse(name)
    paired = {"bootstrap": intervals(card, None if name == "baseline" else cards["baseline"], chosen, resamples)}
    rival = system._replace(chooser="most_frequent").name
    if system.chooser and rival != name and rival in cards:
        paired["rival"] = intervals(card, cards[rival], chosen, resamples)
    return card.figures(chosen) | paired


def constraint_results(cards: Cards, resamples: int) -> dict[str, Any]:
    """For `all` sentences and for the `ambiguous` ones, if there are any."""
    single = {name: card for name, own in cards.items() for card in own.values()}
    ambiguous = np.array(single["baseline"].ambiguous)
    subsets = {"all": np.ones_like(ambiguous)} | ({"ambiguous": ambiguous} if ambiguous.any() else {})
    return {
        subset: {name: _figures(name, single, chosen, resamples) for name in single}
        for subset, chosen in subsets.items()
    }


def mode_results(cards: Cards, resamples: int) -> dict[str, Any]:
    results = {}
    for mode, baseline in cards["baseline"].items():
        single, chosen = {name: own[mode] for name, own in cards.items()}, np.ones(len(baseline.ambiguous))
        results[mode] = {name: _figures(name, single, chosen, resamples) for name in single}
    return results
