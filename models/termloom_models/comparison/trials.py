"""What the systems are tested on."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from termloom_data.datasets.constraint_files import Constraints, read_constraints, read_inventory
from termloom_data.datasets.inventory import Inventory
from termloom_data.datasets.set_files import MODES, read_set
from termloom_data.files import read_json, write_json
from termloom_data.formats.corpora.wmt import TestSet
from termloom_data.glossary.entries import REFUSED, Sense, by_term
from termloom_data.glossary.term import Term
from termloom_data.matching.matcher import TermMatcher
from termloom_data.text.tokens import term_key
from termloom_models.training.chunks import chunks_of

RIGHT, OFFERED = "right", "offered"
Terms = list[list[Term]]


class Trial(NamedTuple):
    sources: list[str]
    references: list[str]
    wanted: Terms
    """What the output is scored against."""
    given: dict[str, Terms]
    """What a system may be given: the terms of each mode; or the `RIGHT` senses, and all that are `OFFERED`."""

    @classmethod
    def in_modes(cls, test: TestSet) -> Self:
        given = {f"mode{mode}": terms for mode, terms in test.terms.items()}
        return cls(test.sources, test.references, test.terms.get(2, test.terms[1]), given)

    def save(self, path: Path) -> None:
        write_json(path, self._asdict())

    @classmethod
    def load(cls, path: Path) -> Self:
        def terms(rows: list[list[Any]]) -> Terms:
            return [[Term(s, t, tuple(others), start) for s, t, others, start in own] for own in rows]

        values = read_json(path)
        given = {name: terms(own) for name, own in values["given"].items()}
        return cls(values["sources"], values["references"], terms(values["wanted"]), given)


def held_out(sets: Path) -> Trial:
    modes = {mode: read_set(sets, "test", mode) for mode in MODES}
    terms = {mode: [example.terms for example in own] for mode, own in modes.items()}
    return Trial.in_modes(TestSet([e.source for e in modes[1]], [e.target for e in modes[1]], terms))


class _Glossary:
    """A termbase's terms as constraints. A term's senses are the termbase's, and any other that training shows."""

    def __init__(self, senses: Sequence[Sense], inventory: Inventory) -> None:
        self.entries = by_term((sense for sense in senses if sense.status not in REFUSED), term_key)
        self.matcher, self.inventory, self.unmet = TermMatcher(self.entries), inventory, 0

    def constraints(self, source: str, reference: str, own: Constraints) -> Iterator[tuple[Term, Term]]:
        """Each term with its right sense: a listed one that the reference has, or else the aligned one."""
        for start, end, key in self.matcher.find(source):
            listed = [sense.target for sense in self.entries[key]]
            term = self.inventory.offer(Term(source[start:end], listed[0], tuple(listed[1:]), start))
            shown = [sense for sense in listed if any(TermMatcher([sense]).every(reference))]
            aligned = [p.target for p in own.phrases if (p.source_start, p.source) == (start, term.source)]
            known = {sense.lower(): sense for sense in term.senses}
            if right := [known[sense.lower()] for sense in (*shown, *aligned) if sense.lower() in known]:
                yield Term(term.source, right[0], start=start), term
            else:
                self.unmet += 1


def _counts(offered: Terms) -> dict[str, int]:
    ambiguous = [sum(bool(term.alternatives) for term in own) for own in offered]
    sentences = {"constrained": sum(map(bool, offered)), "ambiguously_constrained": sum(map(bool, ambiguous))}
    return {
        "sentences": len(offered),
        **sentences,
        "constraints": sum(map(len, offered)),
        "ambiguous": sum(ambiguous),
    }


def constrained(sets: Path, glossary: Sequence[Sense] | None) -> tuple[Trial, dict[str, dict[str, int]]]:
    """The test set with its constraints; and each split's counts, as in D-LCNMT's tables 1 and 2.

    A glossary gives the held-out sets their constraints. Those of the training set are always simulated.
    """
    inventory, counts = read_inventory(sets), dict[str, dict[str, int]]()
    for split, rows in (*(("train", own) for own in chunks_of(sets)), ("dev", None), ("test", None)):
        examples, constraints = read_set(sets, split, 1, rows), read_constraints(sets, split, rows)
        listed = _Glossary(glossary, inventory) if glossary is not None and split != "train" else None
        if listed:
            pairs = [
                list(listed.constraints(e.source, e.target, c)) for e, c in zip(examples, constraints, strict=True)
            ]
        else:
            pairs = [[(phrase.term(), inventory.offer(phrase.term())) for phrase in c.drawn] for c in constraints]
        right, offered = ([[pair[side] for pair in own] for own in pairs] for side in (0, 1))
        found = _counts(offered) | {"unmet": listed.unmet if listed else 0}
        counts[split] = {name: count + counts.get(split, {}).get(name, 0) for name, count in found.items()}
    texts = [example.source for example in examples], [example.target for example in examples]
    return Trial(*texts, right, {RIGHT: right, OFFERED: offered}), counts
