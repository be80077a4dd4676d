"""Trials: the test sentences of a comparison, with their terms."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import TypeAdapter

from termloom_data.datasets.constraint_files import read_constraints, read_inventory
from termloom_data.datasets.constraints import Phrase
from termloom_data.datasets.inventory import Inventory
from termloom_data.datasets.set_files import MODES, Example, read_set
from termloom_data.files import read_json, write_json
from termloom_data.formats.corpora.wmt import TestSet
from termloom_data.glossary.entries import REFUSED, Sense, by_term
from termloom_data.glossary.term import Term
from termloom_data.matching.matcher import TermMatcher
from termloom_data.text.tokens import term_key
from termloom_models.training.chunks import chunks_of

RIGHT, OFFERED = "right", "offered"
TermsBySentence = list[list[Term]]


class Trial(NamedTuple):
    """A test set. Outputs are scored against the `wanted` terms.

    `given` has the terms that a system may get. Its keys are the modes, or else `RIGHT` for the right senses and
    `OFFERED` for all senses.
    """

    sources: list[str]
    references: list[str]
    wanted: TermsBySentence
    given: dict[str, TermsBySentence]

    @classmethod
    def in_modes(cls, test: TestSet) -> Self:
        given = {f"mode{mode}": terms for mode, terms in test.terms.items()}
        return cls(test.sources, test.references, test.terms.get(2, test.terms[1]), given)

    def save(self, path: Path) -> None:
        write_json(path, self._asdict())

    @classmethod
    def load(cls, path: Path) -> Self:
        return TypeAdapter(cls).validate_python(read_json(path))


def held_out_trial(sets: Path) -> Trial:
    """Return the project's test set in the three modes."""
    modes = {mode: read_set(sets, "test", mode) for mode in MODES}
    terms = {mode: [example.terms for example in examples] for mode, examples in modes.items()}
    return Trial.in_modes(TestSet([e.source for e in modes[1]], [e.target for e in modes[1]], terms))


class _GlossaryConstraints:
    """A glossary's terms as constraints. A term has the glossary's senses, and any other from the training set."""

    def __init__(self, senses: Sequence[Sense], inventory: Inventory) -> None:
        self.entries = by_term((sense for sense in senses if sense.status not in REFUSED), term_key)
        self.matcher, self.inventory, self.unmet = TermMatcher(self.entries), inventory, 0

    def find(self, example: Example, phrases: Sequence[Phrase]) -> Iterator[tuple[Term, Term]]:
        """Yield each term of the source twice: with its right sense, and with all its senses.

        The right one is a listed sense that the reference has, or else the aligned one. `unmet` counts the terms
        that have neither.
        """
        for start, end, key in self.matcher.find(example.source):
            listed = [sense.target for sense in self.entries[key]]
            term = self.inventory.offer(Term(example.source[start:end], listed[0], tuple(listed[1:]), start))
            used = [sense for sense in listed if any(TermMatcher([sense]).every(example.target))]
            aligned = [p.target for p in phrases if (p.source_start, p.source) == (start, term.source)]
            known = {sense.lower(): sense for sense in term.senses}
            if right := [known[sense.lower()] for sense in (*used, *aligned) if sense.lower() in known]:
                yield Term(term.source, right[0], start=start), term
            else:
                self.unmet += 1


def _counts(offered: TermsBySentence, unmet: int) -> dict[str, int]:
    ambiguous = [sum(bool(term.alternatives) for term in terms) for terms in offered]
    return {
        "sentences": len(offered),
        "constrained": sum(map(bool, offered)),
        "ambiguously_constrained": sum(map(bool, ambiguous)),
        "constraints": sum(map(len, offered)),
        "ambiguous": sum(ambiguous),
        "unmet": unmet,
    }


def constraint_trial(sets: Path, glossary: Sequence[Sense] | None) -> tuple[Trial, dict[str, Counter[str]]]:
    """Return the test set with its constraints, and each split's counts for D-LCNMT's tables 1 and 2.

    A glossary gives the held-out sets their constraints. Those of the training set are always simulated.
    """
    inventory, counts = read_inventory(sets), defaultdict[str, Counter[str]](Counter)
    for split, rows in (*(("train", chunk) for chunk in chunks_of(sets)), ("dev", None), ("test", None)):
        examples, constraints = read_set(sets, split, 1, rows), read_constraints(sets, split, rows)
        listed = _GlossaryConstraints(glossary, inventory) if glossary is not None and split != "train" else None
        if listed:
            pairs = [list(listed.find(e, c.phrases)) for e, c in zip(examples, constraints, strict=True)]
        else:
            pairs = [[(phrase.term(), inventory.offer(phrase.term())) for phrase in c.drawn] for c in constraints]
        right, offered = ([[pair[side] for pair in sentence] for sentence in pairs] for side in (0, 1))
        counts[split].update(_counts(offered, listed.unmet if listed else 0))
    # The test set came last, so these are its examples and terms.
    given = {RIGHT: right, OFFERED: offered}
    return Trial([e.source for e in examples], [e.target for e in examples], right, given), counts
