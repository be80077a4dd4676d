"""Finding how the corpus translates terms that the user lists."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import polars as pl

from termloom_data.glossary.entries import Sense
from termloom_data.matching.matcher import TermMatcher
from termloom_data.mining.phrases import whole_words
from termloom_data.mining.senses import Sighting, make_sighting, tally
from termloom_data.mining.spans import AlignedPair
from termloom_data.morphology import morphology_of
from termloom_data.morphology.plain import WORDS
from termloom_data.text.languages import Languages
from termloom_data.text.placeholders import cuts_placeholder
from termloom_data.text.tokens import Snippet, term_key

_ENOUGH_PAIRS = 100
"""The most pairs to align for one term. More would seldom change its best sense."""
_PARTIAL_WEIGHT = 0.3


class ListedTerms:
    """Finds the listed terms, and those that are base forms also with their last word inflected."""

    def __init__(self, terms: Sequence[str], texts: pl.Series, language: str) -> None:
        self._terms: dict[str, list[str]] = defaultdict(list)
        forms = defaultdict(list)
        for word in texts.str.extract_all(WORDS.pattern).explode().drop_nulls().unique().sort():
            for base in morphology_of(language).guess_lemmas(word):
                forms[base].append(word)
        for term in terms:
            last = (WORDS.findall(term) or [""])[-1]
            inflected = (
                [term.removesuffix(last) + form for form in forms[last.lower()]] if term.endswith(last) else []
            )
            for key in dict.fromkeys(map(term_key, (term, *inflected))):
                self._terms[key].append(term)
        self._matcher = TermMatcher(self._terms)

    def find(self, text: str) -> Iterator[Snippet]:
        for start, end, key in self._matcher.every(text):
            if not cuts_placeholder(text, start, end):
                yield from (Snippet(start, end, term) for term in self._terms[key])


def pairs_with_terms(pairs: pl.DataFrame, listed: ListedTerms) -> pl.DataFrame:
    """Return the pairs that need aligning: a sample for each term, which prefers the term as it is listed."""
    places = defaultdict(set)
    for pair_id, text in pairs.select("id", "source").iter_rows():
        for start, end, term in listed.find(text):
            places[term].add((text[start:end].lower() != term.lower(), pair_id))
    wanted = {pair_id for occurrences in places.values() for _, pair_id in sorted(occurrences)[:_ENOUGH_PAIRS]}
    return pairs.filter(pl.col("id").is_in(sorted(wanted)))


def _sightings(pair: AlignedPair, listed: ListedTerms) -> Iterator[tuple[str, Sighting]]:
    matches = list(listed.find(pair.source.text))
    for match in matches:
        if span := pair.source.covering(match.start, match.end):
            sighting = make_sighting(span, pair.source, pair.target)
            # As part of a longer word or term, it may well be translated as part of another word.
            nested = any(
                start <= match.start and match.end <= end and (start, end) != match[:2]
                for start, end, _ in matches
            )
            part = nested or pair.source.characters(span) != match[:2] or not whole_words(pair.source, span)
            weight = sighting.weight * (_PARTIAL_WEIGHT if part else 1)
            yield match.term, sighting._replace(term=pair.source.text[match.start : match.end], weight=weight)


def look_up(
    pairs: pl.DataFrame, terms: Sequence[str], listed: ListedTerms, languages: Languages, threshold: float
) -> list[Sense]:
    """Return the senses of each listed source term, in the list's order. A term with none has no row."""
    seen: dict[str, list[tuple[Sighting, int]]] = defaultdict(list)
    for number, row in enumerate(pairs.iter_rows(named=True)):
        for term, sighting in _sightings(AlignedPair(row, languages, threshold), listed):
            seen[term].append((sighting, number))
    examples = pairs.select("source", "target").rows()
    source, target = map(morphology_of, languages.sides.values())
    senses = []
    for term in terms:
        if tallies := tally(seen[term], target, term):
            share = round(tallies[0].count / sum(evidence.count for evidence in tallies), 3)
            senses += [evidence.sense(term, examples, source, target, "listed", share) for evidence in tallies]
    return senses
