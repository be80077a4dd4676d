"""A glossary, ready for looking up the terms of a new sentence."""

from collections.abc import Iterable, Sequence

from termloom_data.formats.glossary import Sense
from termloom_data.terms.matcher import Match, TermMatcher, term_key
from termloom_data.terms.stems import stem
from termloom_data.terms.term import Term

_MOST_MINED = 10
"""Training shows a sentence at most this many mined terms."""


def _is_hint(sense: Sense) -> bool:
    """An entity that one pair shows is often a tagger's slip, and a model would copy a verb uninflected."""
    verb_or_adjective = sense.kind == "tfidf" and " " not in sense.source
    return not verb_or_adjective and (sense.kind, sense.count) != ("entity", 1)


class GlossaryIndex:
    def __init__(self, senses: Iterable[Sense]) -> None:
        self._approved: dict[str, list[Sense]] = {}
        self._mined: dict[str, list[Sense]] = {}
        for sense in senses:
            if sense.status == "approved":
                self._approved.setdefault(term_key(sense.source), []).append(sense)
            elif sense.status == "mined" and _is_hint(sense):
                self._mined.setdefault(term_key(sense.source), []).append(sense)
        self._find_approved, self._find_mined = TermMatcher(self._approved).find, TermMatcher(self._mined).find

    def look_up(self, sentence: str) -> tuple[list[Term], list[Term]]:
        """The sentence's approved terms, and the best mined ones that overlap none of those."""
        approved = self._find_approved(sentence)
        mined = self._find_mined(sentence, beside=approved)
        mined.sort(key=lambda match: -self._mined[match.term][0].score)
        return _terms(sentence, approved, self._approved), _terms(sentence, mined[:_MOST_MINED], self._mined)


def _terms(sentence: str, matches: Sequence[Match], entries: dict[str, list[Sense]]) -> list[Term]:
    terms = []
    for start, end, key in sorted(matches):
        best, *others = (sense.target for sense in entries[key])
        terms.append(Term(sentence[start:end], best, tuple(others), start))
    return terms


def shows(translation: str, term: Term, language: str) -> bool:
    """Whether the translation has the words of any sense of the term, perhaps inflected or in a compound."""
    stemmed = " ".join(stem(word, language) for word in translation.split())
    return any(
        all(word in translation.lower() or stem(word, language) in stemmed for word in words)
        for words in (sense.lower().replace("-", " ").split() for sense in (term.target, *term.alternatives))
    )
