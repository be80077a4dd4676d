"""Finding the terms of a new sentence, in a glossary or in a list that was given for it."""

from collections.abc import Collection, Iterable, Sequence

from termloom_data.glossary.entries import VERBATIM, Sense, by_term
from termloom_data.glossary.identity import share_part_of_speech
from termloom_data.glossary.term import Term
from termloom_data.matching.demand import Demand
from termloom_data.matching.matcher import TermMatcher
from termloom_data.morphology import morphology_of
from termloom_data.morphology.plain import is_acronym
from termloom_data.text.languages import Languages
from termloom_data.text.placeholders import protected_spans
from termloom_data.text.spans import SpanSet
from termloom_data.text.tokens import Snippet, indices_of, term_key, tokens_of

_MOST_MINED = 10
"""Training shows a sentence at most this many mined terms."""


def _makes_a_good_hint(sense: Sense) -> bool:
    """Return False for a mined verb or adjective, whose translation depends on its clause, and for a rare entity.

    An entity that one pair shows is often a tagger's mistake.
    """
    verb_or_adjective = sense.kind == "tfidf" and " " not in sense.source
    return not verb_or_adjective and (sense.kind, sense.count) != ("entity", 1)


def _is_banned(sense: Sense, senses: Sequence[Sense]) -> bool:
    """Return whether a translation is forbidden, and the same word is not approved as another part of speech."""
    return sense.status == "forbidden" and not any(
        other.status == "approved"
        and term_key(other.target) == term_key(sense.target)
        and not share_part_of_speech(sense, other)
        for other in senses
    )


class _SpellingIndex:
    """Senses, to be found by the spelling of their term."""

    def __init__(self, senses: Iterable[Sense], languages: Languages) -> None:
        self._senses = by_term(senses)
        self._source = morphology_of(languages.source)
        self._matcher = TermMatcher(self._senses, languages.source)

    def _applies(self, written: str, sense: Sense, in_capitals: bool) -> bool:
        """Return whether the sense is meant by the words as the sentence has them.

        `it` is not `IT`, `AIDS` is no plural of `aid`, and `windows` is not the untranslatable `Windows`.
        """
        listed = sense.source
        if sense.kind == VERBATIM and not listed.islower() and written.islower():
            return not self._source.lemmas(written)
        if listed.isupper() and len(listed) <= 4 and not written[: len(listed)].isupper():
            return len(listed) > 1 and not self._source.is_everyday(written)
        if self._source.is_participle(written.lower()) and not self._source.is_participle(listed.lower()):
            return sense.kind != VERBATIM
        return not (is_acronym(written) and written.lower() != listed.lower() and not in_capitals)

    def find(self, sentence: str, beside: Sequence[Snippet] = ()) -> dict[Snippet, list[Sense]]:
        """Return the senses of each occurrence that doesn't overlap `beside`."""
        if not self._senses:
            return {}
        senses_of: dict[str, list[Sense]] = {}
        in_capitals = sentence.isupper()

        def pick(written: str, spellings: list[str]) -> str | None:
            senses = [
                sense
                for term in spellings
                for sense in self._senses[term]
                if self._applies(written, sense, in_capitals)
            ]
            if not senses:
                return None
            # Where the glossary has `Apple` and `apple`, the one in the sentence's case comes first.
            senses_of.setdefault(written, sorted(senses, key=lambda sense: sense.source[0] != written[0]))
            return written

        return {match: senses_of[match.term] for match in self._matcher.find(sentence, beside, pick)}


class GlossaryIndex:
    """A glossary, ready for looking sentences up. With `force_mined`, mined entries bind as approved ones do."""

    def __init__(self, senses: Sequence[Sense], languages: Languages, force_mined: bool = False) -> None:
        reviewed = (sense for sense in senses if sense.status in ("approved", "forbidden"))
        mined = (
            sense for sense in senses if sense.status == "mined" and (force_mined or _makes_a_good_hint(sense))
        )
        self._reviewed, self._mined = _SpellingIndex(reviewed, languages), _SpellingIndex(mined, languages)
        self._force_mined = force_mined

    def look_up(self, sentence: str) -> list[Demand]:
        """Return from left to right the user's terms, and the best mined ones that overlap no approved one."""
        senses_at = self._reviewed.find(sentence)
        approved = [match for match in senses_at if any(sense.status == "approved" for sense in senses_at[match])]
        mined = sorted(self._mined.find(sentence, approved).items(), key=lambda entry: -entry[1][0].score)
        for match, senses in mined[: None if self._force_mined else _MOST_MINED]:
            senses_at[match] = senses + senses_at.get(match, [])
        return [self._demand(match, senses) for match, senses in sorted(senses_at.items())]

    def _demand(self, match: Snippet, senses: Sequence[Sense]) -> Demand:
        forbidden = tuple(dict.fromkeys(sense.target for sense in senses if _is_banned(sense, senses)))
        banned = set(map(term_key, forbidden))
        allowed = [
            sense for sense in senses if sense.status != "forbidden" and term_key(sense.target) not in banned
        ] or [Sense(senses[0].source, "")]
        first, verbatim = allowed[0], allowed[0].kind == VERBATIM
        best, *others = dict.fromkeys(sense.target for sense in (allowed[:1] if verbatim else allowed))
        term = Term(match.term, best, tuple(others), match.start)
        binding = first.status == "approved" or self._force_mined
        return Demand(term, first.source, binding, verbatim, forbidden, rows=tuple(allowed))


def _words_containing(sentence: str, keys: Collection[str]) -> dict[str, list[Snippet]]:
    """Return for each key the words, and no names, that have it inside them, as `homepage` has `page`."""
    found: dict[str, list[Snippet]] = {key: [] for key in keys}
    sizes = {len(key) for key in keys if key.isalpha()}
    for word in tokens_of(sentence) if sizes else ():
        if word.term.isalpha() and sentence[word.start + 1 : word.end].islower():
            parts = (word.term[start : start + size] for size in sizes for start in range(len(word.term)))
            for key in found.keys() & parts:
                found[key].append(word)
    return found


def given_demands(sentence: str, terms: Sequence[Term], language: str) -> list[Demand]:
    """Return a demand for each place of each given term. A term that the sentence lacks is still demanded once.

    A term that is given several times, with different translations, takes them in turn.
    """
    demands = []
    entries: dict[str, list[Term]] = {}
    for term in dict.fromkeys(terms):
        if term.start is not None and sentence.startswith(term.source, term.start):
            demands.append(Demand(term, term.source))
        else:
            entries.setdefault(term_key(term.source), []).append(term)
    taken = [Snippet(*demand.span, demand.entry) for demand in demands if demand.span]
    matches = TermMatcher(entries, language).find(sentence, taken)
    indices = indices_of(match.term for match in matches)
    longer = _words_containing(sentence, entries.keys() - indices.keys())
    used = SpanSet([*protected_spans(sentence), *(match[:2] for match in (*taken, *matches))])
    unplaced = []
    for key, listed in entries.items():
        places = [matches[index] for index in indices.get(key, ())]
        if word := next((word for word in longer.get(key, ()) if not used.overlaps(word[:2])), None):
            places.append(word)
            used.add(word[:2])
        for index, (start, end, _) in enumerate(places):
            term = listed[min(index, len(listed) - 1)]
            demands.append(Demand(term._replace(source=sentence[start:end], start=start), term.source))
        unplaced += listed[len(places) :]
    targets = {demand.term.target.casefold() for demand in demands}
    for term in unplaced:
        if term.target.casefold() not in targets:
            targets.add(term.target.casefold())
            demands.append(Demand(term._replace(start=None), term.source))
    return sorted(demands, key=lambda demand: demand.span or (len(sentence), 0))
