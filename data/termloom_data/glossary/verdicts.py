"""What the user has decided about terms, laid over what was mined."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from termloom_data.glossary.entries import REFUSED, Sense, by_term
from termloom_data.morphology import morphology_of
from termloom_data.text.languages import Languages
from termloom_data.text.tokens import term_key

log = logging.getLogger("termloom")
_ANY = ""


class Verdicts:
    """The termbase wins over the review file, and both over mined entries.

    A verdict holds for every form of its term and its translation, since a rebuild may spell the entry otherwise.
    """

    def __init__(self, termbase: Sequence[Sense], review: Sequence[Sense], languages: Languages) -> None:
        self._languages = languages
        self._known = {word for sense in (*termbase, *review) for word in sense.source.lower().split()}
        # A later line of the review outdates an earlier one, unless it is a correction of the form alone.
        latest = {(term_key(s.source), s.target): s for s in review}
        verdicts = [*termbase, *latest.values()]
        self._rejected = {self._key(s.source, s.target) for s in verdicts if s.status in REFUSED}
        self._forbidden = list(dict.fromkeys(sense for sense in verdicts if sense.status == "forbidden"))
        own = {self._key(s.source, s.target): s.status for s in termbase}
        for sense in review:
            status = own.get(self._key(sense.source, sense.target))
            if status and (status in REFUSED) != (sense.status in REFUSED):
                log.warning(
                    "%s → %s: the termbase and the review differ, and the termbase wins.",
                    sense.source,
                    sense.target,
                )
        reviewed = [s for s in latest.values() if self._key(s.source, s.target) not in own]
        self._approved = [sense for sense in (*termbase, *reviewed) if sense.status not in REFUSED]
        self._wanted = {self._key(sense.source, sense.target) for sense in self._approved}

    def _term(self, source: str) -> str:
        return term_key(morphology_of(self._languages.source).base_key(source, known=self._known))

    def _sense(self, target: str) -> str:
        return target and morphology_of(self._languages.target).sense_key(target)

    def _key(self, source: str, target: str) -> tuple[str, str]:
        return self._term(source), self._sense(target)

    @property
    def rejects_some(self) -> bool:
        return bool(self._rejected)

    def rejects(self, source: str, target: str) -> bool:
        if not self.rejects_some:
            return False
        key = self._key(source, target)
        return key not in self._wanted and (key in self._rejected or (key[0], _ANY) in self._rejected)

    def _merged(self, approved: Sequence[Sense], mined: Sequence[Sense]) -> list[Sense]:
        """One term's senses. An approved one takes over the count and the example of its mined twin."""
        twins = {self._sense(s.target): s for s in reversed(mined)}
        senses = []
        for sense in dict.fromkeys(approved):
            twin = twins.get(self._sense(sense.target), sense)
            mined_fields = ("count", "score", "example_source", "example_target")
            senses.append(replace(sense, **{name: getattr(twin, name) for name in mined_fields}))
        taken = {self._sense(sense.target) for sense in approved}
        others = [s for s in mined if self._sense(s.target) not in taken]
        kept = [sense for sense in others if not self.rejects(sense.source, sense.target)]
        return senses + [replace(sense, source=approved[0].source) if approved else sense for sense in kept]

    def apply(self, mined: Sequence[Sense]) -> list[Sense]:
        """The user's terms first, each with the user's senses first, and then the other mined terms in order.

        Forbidden translations come last.
        """
        if not self._approved and not self._rejected:
            return list(mined)
        found, approved = by_term(mined, self._term), by_term(self._approved, self._term)
        first = [sense for term, own in approved.items() for sense in self._merged(own, found[term])]
        rest = [s for s in mined if self._term(s.source) not in approved and not self.rejects(s.source, s.target)]
        return first + rest + self._forbidden

    def apply_to_listed(self, terms: Sequence[str], mined: Sequence[Sense]) -> list[Sense]:
        """Only the listed terms, in order and as they are listed."""
        approved, found = by_term(self._approved, self._term), by_term(mined)
        return [
            sense
            for term in terms
            for sense in self._merged([replace(s, source=term) for s in approved[self._term(term)]], found[term])
        ]
