"""What training needs of a source of terms."""

import random
from collections.abc import Sequence
from pathlib import Path

from termloom_data.datasets.set_files import Example, read_set
from termloom_data.glossary.term import Term
from termloom_models.methods.placing import in_target

Shown = tuple[str, str, list[Term]]
"""A source, a target and their terms."""


class Supply:
    """By itself it gives no terms."""

    def __init__(self, sets: Path) -> None:
        self.sets = sets

    def draw(self, index: int, draw: random.Random) -> list[Term]:
        """Terms for a sentence of the training set."""
        return []

    def substitute(self, term: Term, draw: random.Random) -> str:
        """Another translation than the reference's, as a user's termbase might ask for."""
        return term.target

    def show(self, example: Example, terms: Sequence[Term], swap_share: float, draw: random.Random) -> Shown:
        """With some translations replaced, in the target and in the terms. Only obeying gets those right."""
        target, swapped = example.target, {}
        for start, end, term in reversed(in_target(example.source, target, terms) if swap_share else []):
            if draw.random() < swap_share:
                swapped[term] = term._replace(target=self.substitute(term, draw))
                target = target[:start] + swapped[term].target + target[end:]
        return example.source, target, [swapped.get(term, term) for term in terms]

    def development(self, count: int) -> list[Example]:
        """Sentences that, in one pass, score all that the model is for."""
        return read_set(self.sets, "dev", 1, range(count))
