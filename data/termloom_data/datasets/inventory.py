"""The constraint inventory: every translation that a source phrase has in the training set, with its count."""

from collections.abc import Iterable, Iterator, Sequence

from termloom_data.glossary.term import Term


def _capitalise(text: str) -> str:
    return text[0].upper() + text[1:] if text.partition(" ")[0].islower() else text


class Inventory:
    """The translations of each source phrase, with their counts. Look-ups ignore case."""

    def __init__(self, rows: Iterable[tuple[str, str, int]]) -> None:
        """Take rows of a phrase in lower case, a translation and a count, with the most frequent first."""
        self._senses: dict[str, dict[str, int]] = {}
        for source, target, count in rows:
            self._senses.setdefault(source, {})[target] = count

    def rows(self) -> Iterator[tuple[str, str, int]]:
        return ((source, *sense) for source, senses in self._senses.items() for sense in senses.items())

    def counts(self, source: str, senses: Sequence[str]) -> list[int]:
        known = {target.lower(): count for target, count in self._senses.get(source.lower(), {}).items()}
        return [known.get(sense.lower(), 0) for sense in senses]

    def offer(self, term: Term) -> Term:
        """Return the term as a dictionary would give it: with every sense, the most frequent first.

        The term's translations are among them. Those that the training set lacks come last.
        """
        senses = {sense.lower(): sense for sense in self._senses.get(term.source.lower(), {})}
        for sense in term.senses:
            senses.setdefault(sense.lower(), sense)
        starts_sentence = term.start == 0 and term.source[:1].isupper()
        first, *others = (_capitalise(sense) if starts_sentence else sense for sense in senses.values())
        return term._replace(target=first, alternatives=tuple(others))
