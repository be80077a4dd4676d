"""The constraint inventory: every translation that a source phrase has in the training set, with its count."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Self

from termloom_data.terms.constraints import Phrase
from termloom_data.terms.term import Term


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:] if text.partition(" ")[0].islower() else text


class Inventory:
    """Case makes no difference, to a phrase or to a translation."""

    def __init__(self, rows: Iterable[tuple[str, str, int]]) -> None:
        """Rows of a phrase in lower case, a translation and a count. A phrase's most frequent comes first."""
        self._senses: dict[str, dict[str, int]] = {}
        for source, target, count in rows:
            self._senses.setdefault(source, {})[target] = count

    @classmethod
    def of(cls, phrases: Iterable[Phrase]) -> Self:
        """Each translation is spelled as it most often is, away from the start of a sentence if it can be."""
        spellings: dict[tuple[str, str], Counter[tuple[bool, str]]] = defaultdict(Counter)
        for phrase in phrases:
            spellings[phrase.source.lower(), phrase.target.lower()][phrase.target_start > 0, phrase.target] += 1
        rows = [
            (source, max(seen, key=lambda spelling: (spelling[0], seen[spelling], spelling))[1], seen.total())
            for (source, _), seen in spellings.items()
        ]
        return cls(sorted(rows, key=lambda row: (row[0], -row[2], row[1])))

    def rows(self) -> Iterator[tuple[str, str, int]]:
        return ((source, *sense) for source, senses in self._senses.items() for sense in senses.items())

    def senses(self, source: str) -> list[str]:
        """The most frequent first."""
        return list(self._senses.get(source.lower(), ()))

    def counts(self, source: str, senses: Sequence[str]) -> list[int]:
        known = {target.lower(): count for target, count in self._senses.get(source.lower(), {}).items()}
        return [known.get(sense.lower(), 0) for sense in senses]

    def offer(self, term: Term) -> Term:
        """The term as a dictionary would give it: with every sense, the most frequent first.

        Its own translations are among them. Those that the training set lacks come last.
        """
        senses = {sense.lower(): sense for sense in self.senses(term.source)}
        for sense in term.senses:
            senses.setdefault(sense.lower(), sense)
        opens = term.start == 0 and term.source[:1].isupper()
        first, *others = (_capitalised(sense) if opens else sense for sense in senses.values())
        return term._replace(target=first, alternatives=tuple(others))
