"""The terms of a new sentence: looked up in a glossary, or given for it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from termloom_data.glossary.entries import VERBATIM, Sense, by_term
from termloom_data.glossary.term import Term
from termloom_data.matching.matcher import TermMatcher
from termloom_data.morphology import morphology_of
from termloom_data.text.languages import Languages
from termloom_data.text.placeholders import protected_spans
from termloom_data.text.spans import cuts, overlaps
from termloom_data.text.tokens import Match, term_key, tokens_of

_MOST_MINED = 10
"""Training shows a sentence at most this many mined terms."""


class Demand(NamedTuple):
    """One occurrence of a term, and what a translation owes to it."""

    term: Term
    """Its source is as the sentence has it. Its target is empty where translations are only forbidden."""
    entry: str
    """The term as it is listed."""
    binding: bool = True
    """False for a hint."""
    verbatim: bool = False
    """Whether it must not be translated, inflected or respelled."""
    forbidden: tuple[str, ...] = ()
    senses: tuple[str, ...] = ()
    """Once one is chosen, all that there were."""

    @property
    def span(self) -> tuple[int, int] | None:
        start = self.term.start
        return None if start is None else (start, start + len(self.term.source))


def _is_hint(sense: Sense) -> bool:
    """An entity that one pair shows is often a tagger's slip, and a verb's translation depends on its clause."""
    verb_or_adjective = sense.kind == "tfidf" and " " not in sense.source
    return not verb_or_adjective and (sense.kind, sense.count) != ("entity", 1)


class _Entries:
    """Senses by the spelling of their term."""

    def __init__(self, senses: Iterable[Sense], languages: Languages) -> None:
        self._senses, self._languages = by_term(senses), languages
        self._matcher = TermMatcher(self._senses, languages.source)

    def _fits(self, seen: str, sense: Sense) -> bool:
        """`it` is not `IT`, nor `windows` the untranslatable `Windows`, nor `booked` a noun."""
        listed, source = sense.source, self._languages.source
        if sense.kind == VERBATIM and not listed.islower() and seen.islower():
            return not morphology_of(source).lemmas(seen)
        if listed.isupper() and len(listed) <= 4 and not seen[: len(listed)].isupper():
            return len(listed) > 1 and not morphology_of(source).is_everyday(seen)
        if morphology_of(source).is_participle(seen.lower()) and not morphology_of(source).is_participle(
            listed.lower()
        ):
            return sense.kind != VERBATIM and not morphology_of(self._languages.target).is_noun(sense.target)
        return True

    def find(self, sentence: str, beside: Sequence[Match] = ()) -> dict[Match, list[Sense]]:
        found: dict[str, list[Sense]] = {}

        def pick(seen: str, spellings: list[str]) -> str | None:
            senses = [sense for own in spellings for sense in self._senses[own] if self._fits(seen, sense)]
            # Where the glossary has `Apple` and `apple`, the one in the sentence's case leads.
            senses.sort(key=lambda sense: sense.source[0] != seen[0])
            if senses:
                found.setdefault(seen, senses)
            return seen if senses else None

        protected = protected_spans(sentence)
        matches = self._matcher.find(sentence, beside, pick)
        return {match: found[match.term] for match in matches if not cuts(match.start, match.end, protected)}


class GlossaryIndex:
    """With `force_mined`, mined entries bind as approved ones do."""

    def __init__(self, senses: Sequence[Sense], languages: Languages, force_mined: bool = False) -> None:
        self._own = _Entries((own for own in senses if own.status in ("approved", "forbidden")), languages)
        mined = (own for own in senses if own.status == "mined" and (force_mined or _is_hint(own)))
        self._mined, self._force_mined = _Entries(mined, languages), force_mined

    def look_up(self, sentence: str) -> list[Demand]:
        """From left to right: the user's terms, and the best mined ones that overlap no approved one."""
        own = self._own.find(sentence)
        approved = [match for match, senses in own.items() if any(s.status == "approved" for s in senses)]
        mined = sorted(self._mined.find(sentence, approved).items(), key=lambda found: -found[1][0].score)
        for match, senses in mined[: None if self._force_mined else _MOST_MINED]:
            own[match] = senses + own.get(match, [])
        return [self._demand(match, senses) for match, senses in sorted(own.items())]

    def _demand(self, match: Match, senses: Sequence[Sense]) -> Demand:
        forbidden = tuple(dict.fromkeys(own.target for own in senses if own.status == "forbidden"))
        banned = set(map(term_key, forbidden))
        allowed = [own for own in senses if term_key(own.target) not in banned] or [Sense(senses[0].source, "")]
        first, verbatim = allowed[0], allowed[0].kind == VERBATIM
        best, *others = dict.fromkeys(own.target for own in (allowed[:1] if verbatim else allowed))
        term = Term(match.term, best, tuple(others), match.start)
        return Demand(term, first.source, first.status == "approved" or self._force_mined, verbatim, forbidden)


def _holding_word(sentence: str, term: str, taken: Sequence[Match]) -> list[Match]:
    """The first free word, and no name, that has the term inside it, as `homepage` has `page`."""
    words = (
        own
        for own in tokens_of(sentence)
        if term in own.term and own.term.isalpha() and sentence[own.start + 1 : own.end].islower()
    )
    return [own for own in words if not overlaps(own[:2], [each[:2] for each in taken])][:1]


def given_demands(sentence: str, terms: Sequence[Term], language: str) -> list[Demand]:
    """A demand for each place of each term. One that the sentence doesn't show is still owed once.

    A term that is given with several translations, each as an entry of its own, takes them in turn.
    """
    demands = []
    entries: dict[str, list[Term]] = {}
    for term in dict.fromkeys(terms):
        if term.start is not None and sentence.startswith(term.source, term.start):
            demands.append(Demand(term, term.source))
        else:
            entries.setdefault(term_key(term.source), []).append(term)
    taken = [Match(*own.span, own.entry) for own in demands if own.span]
    protected = protected_spans(sentence)
    matches = [
        own
        for own in TermMatcher(entries, language).find(sentence, taken)
        if not cuts(own.start, own.end, protected)
    ]
    taken += [*matches, *(Match(*span, "") for span in protected)]
    unplaced = []
    for key, listed in entries.items():
        places = [match for match in matches if match.term == key] or _holding_word(sentence, key, taken)
        taken += places
        for index, (start, end, _) in enumerate(places):
            term = listed[min(index, len(listed) - 1)]
            demands.append(Demand(term._replace(source=sentence[start:end], start=start), term.source))
        unplaced += listed[len(places) :]
    for term in unplaced:
        if all(term.target.casefold() != own.term.target.casefold() for own in demands):
            demands.append(Demand(term._replace(start=None), term.source))
    return sorted(demands, key=lambda own: own.span or (len(sentence), 0))
