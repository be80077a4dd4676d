"""The terms that training shows: VARCO-MT's modes, or D-LCNMT's simulated constraints."""

import random
from itertools import chain
from pathlib import Path

from termloom_data.datasets.constraint_files import inventory_of, read_constraints, stream_constraints
from termloom_data.datasets.constraints import draw_constraints
from termloom_data.datasets.inventory import Inventory
from termloom_data.datasets.set_files import MODES, Example, read_set, stream_set
from termloom_data.glossary.term import Term
from termloom_data.text.languages import Languages
from termloom_models.methods.method import Method
from termloom_models.settings import TrainSettings
from termloom_models.training.supply import Supply
from termloom_models.training.termbase import Termbase

_PROPER_SHARE = 0.85
"""How often a sentence that has proper terms gets those, and not mode 3's."""
_OWN_SENSE_SHARE = 0.5
"""How often a swapped constraint gets another sense of its own. Any other phrase teaches it to copy rare words."""


class Modes(Supply):
    def __init__(self, sets: Path, rows: range) -> None:
        super().__init__(sets)
        self.proper, self.phrases = ([e.terms for e in stream_set(sets, "train", mode, rows)] for mode in (2, 3))
        self.translations = sorted({term.target for terms in (*self.proper, *self.phrases) for term in terms})

    def draw(self, index: int, draw: random.Random) -> list[Term]:
        proper, phrases = self.proper[index], self.phrases[index]
        if not phrases or (proper and draw.random() < _PROPER_SHARE):
            return proper
        # A user gives a sentence one term as often as many, so any number of them is shown.
        chosen = draw.sample(range(len(phrases)), draw.randint(1, len(phrases)))
        return [phrases[at] for at in sorted(chosen)]

    def substitute(self, term: Term, draw: random.Random) -> str:
        return draw.choice(self.translations)

    def development(self, count: int) -> list[Example]:
        modes = [read_set(self.sets, "dev", mode, range(count)) for mode in MODES]
        return [modes[index % len(modes)][index] for index in range(len(modes[0]))]


class Simulated(Supply):
    def __init__(self, sets: Path, rows: range, most: int, all_senses: bool) -> None:
        super().__init__(sets)
        self.most, self.all_senses = most, all_senses
        self.phrases = [own.phrases for own in stream_constraints(sets, "train", rows)]
        self.inventory = inventory_of(sets, chain.from_iterable(self.phrases))
        self.translations = sorted({target for _, target, _ in self.inventory.rows()})

    def _shown(self, term: Term, inventory: Inventory) -> Term:
        return inventory.offer(term) if self.all_senses else term

    def draw(self, index: int, draw: random.Random) -> list[Term]:
        drawn = draw_constraints(self.phrases[index], draw.randint(1, self.most), draw)
        return [self._shown(phrase.term(), self.inventory) for phrase in drawn]

    def substitute(self, term: Term, draw: random.Random) -> str:
        others = [sense for sense in self.inventory.offer(term).senses if sense.lower() != term.target.lower()]
        return draw.choice(others if others and draw.random() < _OWN_SENSE_SHARE else self.translations)

    def development(self, count: int) -> list[Example]:
        drawn = [own.drawn for own in read_constraints(self.sets, "dev", range(count))]
        inventory = inventory_of(self.sets, chain.from_iterable(drawn))
        pairs = zip(read_set(self.sets, "dev", 1, range(count)), drawn, strict=True)
        return [e._replace(terms=[self._shown(phrase.term(), inventory) for phrase in own]) for e, own in pairs]


def term_supply(sets: Path, method: Method, settings: TrainSettings, languages: Languages, rows: range) -> Supply:
    """For a stretch of the training set."""
    if not method.uses_terms:
        return Supply(sets)
    if settings.terms_for(method) == "termbase":
        return Termbase(sets, languages, rows)
    if settings.terms_for(method) == "modes":
        return Modes(sets, rows)
    return Simulated(sets, rows, settings.most_constraints, method.takes_senses)
