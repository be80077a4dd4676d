"""One system on one trial: its translations, and their scorecards."""

from collections.abc import Mapping, Sequence
from typing import Any

from termloom_data.progress import progress
from termloom_models.comparison.systems import System
from termloom_models.comparison.trials import OFFERED, RIGHT, Trial
from termloom_models.metrics.comet import comet_scores
from termloom_models.metrics.consistency import Align
from termloom_models.metrics.scorecard import Scorecard
from termloom_models.metrics.success import term_counts
from termloom_models.model import Model
from termloom_models.senses.chooser import Chooser

Outputs = Mapping[str, Mapping[str, Any]]
"""For each way of giving terms: the `translations`, and the senses that were `given`."""


def translate_trial(system: System, model: Model, chooser: Chooser | None, trial: Trial, beam: int) -> Outputs:
    given = trial.given
    if RIGHT in given:
        offered = chooser.choose(trial.sources, given[OFFERED]) if chooser else given[OFFERED]
        given = {OFFERED: offered} if system.chooses else {RIGHT: given[RIGHT]}
    size, together = len(trial.sources), [own for terms in given.values() for own in terms]
    switches = {"vdba": "vdba" in system.options, "gated_decoding": "no_gating" not in system.options}
    with progress(f"translate with {system.name}", len(together), "sentences") as advance:
        found = model.translate(trial.sources * len(given), together, beam, advance, **switches)
    return {
        name: {
            "translations": found[at * size : (at + 1) * size],
            "given": [[t.target for t in own] for own in terms],
        }
        for at, (name, terms) in enumerate(given.items())
    }


def _add_choices(card: Scorecard, trial: Trial, chosen: Sequence[Sequence[str]]) -> None:
    """Disambiguation accuracy: of all constraints, and of the ambiguous ones."""
    rows = [
        [
            (sense.lower() == right.target.lower(), bool(term.alternatives))
            for sense, right, term in zip(*own, strict=True)
        ]
        for own in zip(chosen, trial.wanted, trial.given[OFFERED], strict=True)
    ]
    card.add("disambiguation", [(sum(right for right, _ in own), len(own)) for own in rows])
    card.add("disambiguation_of_ambiguous", [(sum(map(all, own)), sum(many for _, many in own)) for own in rows])


def score_trial(
    system: System, trial: Trial, outputs: Outputs, language: str, align: Align | None, comet: Sequence[str]
) -> dict[str, Scorecard]:
    """In the modes, the two slow metrics are left out: TERm and consistency. VARCO-MT's tables have neither."""
    cards = {}
    for name, own in outputs.items():
        texts = trial.sources, own["translations"], trial.references
        card = cards[name] = Scorecard.of(*texts, trial.wanted, language, align, brief=RIGHT not in trial.given)
        if comet:
            card.add("comet", comet_scores(comet, *texts))
        if RIGHT in trial.given:
            card.ambiguous = [any(term.alternatives for term in terms) for terms in trial.given[OFFERED]]
        else:
            given = zip(*texts[:2], trial.given[name], strict=True)
            card.add("given_term_success", [term_counts(*sentence, language) for sentence in given])
        if system.chooser:
            _add_choices(card, trial, own["given"])
    return cards
