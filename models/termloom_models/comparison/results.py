"""The content of `comparison.json`: every system's figures, with paired intervals."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from termloom_models.comparison.systems import System
from termloom_models.metrics.bootstrap import intervals
from termloom_models.metrics.scorecard import Scorecard, Weights

COMPARISON_FORMAT = 1
Cards = Mapping[str, Mapping[str, Scorecard]]
"""The scorecards by system, and then by the way in which terms were given."""


def _results(cards: Mapping[str, Scorecard], chosen: Weights, resamples: int) -> dict[str, Any]:
    """Return each system's figures on the chosen sentences.

    `bootstrap` pairs a system with the baseline, and `rival` with the same system after `most_frequent`.
    """
    results = {}
    for name, card in cards.items():
        system, baseline = System.parse(name), None if name == "baseline" else cards["baseline"]
        results[name] = card.figures(chosen) | {"bootstrap": intervals(card, baseline, chosen, resamples)}
        rival = system._replace(chooser="most_frequent").name
        if system.chooser and rival != name and rival in cards:
            results[name]["rival"] = intervals(card, cards[rival], chosen, resamples)
    return results


def constraint_results(cards: Cards, resamples: int) -> dict[str, Any]:
    """Return the results of `all` sentences, and of the `ambiguous` ones if there are any."""
    by_system = {name: card for name, by_terms in cards.items() for card in by_terms.values()}
    ambiguous = np.array(by_system["baseline"].ambiguous)
    subsets = {"all": np.ones_like(ambiguous)} | ({"ambiguous": ambiguous} if ambiguous.any() else {})
    return {subset: _results(by_system, chosen, resamples) for subset, chosen in subsets.items()}


def mode_results(cards: Cards, resamples: int) -> dict[str, Any]:
    """Return the results in each of VARCO-MT's modes."""
    return {
        mode: _results({name: cards[name][mode] for name in cards}, np.ones(len(baseline.ambiguous)), resamples)
        for mode, baseline in cards["baseline"].items()
    }
