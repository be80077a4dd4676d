"""The constraint inventory: every translation that a source phrase has in the training set, with its count."""

from collections.abc import Iterable, Iterator, Sequence

from termloom_data.glossary.term import Term


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:] if text.partition(" ")[0].islower() else text


class Inventory:
    """Case makes no difference, to a phrase or to a translation."""

    def __init__(self, rows: Iterable[tuple[str, str, int]]) -> None:
        """Rows of a phrase in lower case, a translation and a count. A phrase's most frequent comes first."""
        self._senses: dict[str, dict[str, int]] = {}
        for source, target, count in rows:
            self._senses.setdefault(source, {})[target] = count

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
