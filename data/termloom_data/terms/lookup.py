"""Finding how the corpus translates terms that the user lists."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from termloom_data.formats.glossary import Sense
from termloom_data.glossary import Tally, ranked, sense_key
from termloom_data.languages import Languages
from termloom_data.terms.candidates import AlignedPair
from termloom_data.terms.matcher import TermMatcher, term_key
from termloom_data.terms.spans import soft, strict


def pairs_with_terms(pairs: pl.DataFrame, terms: Sequence[str]) -> pl.DataFrame:
    """Only these need aligning."""
    matcher = TermMatcher(terms)
    return pairs.filter(pl.Series([any(matcher.every(text)) for text in pairs["source"]], dtype=pl.Boolean))


def look_up(pairs: pl.DataFrame, terms: Sequence[str], languages: Languages, threshold: float) -> list[Sense]:
    """The senses of each listed source term, in the list's order. A term with none has no row."""
    matcher = TermMatcher(terms)
    tallies: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
    for row in pairs.iter_rows(named=True):
        pair = AlignedPair(row, languages, threshold)
        found = {}
        for match in matcher.every(row["source"]):
            span = pair.source.covering(match.start, match.end)
            if there := strict(span, pair.source, pair.target) or soft(span, pair.source, pair.target):
                target = row["target"][slice(*pair.target.characters(there))]
                found[term_key(match.term), sense_key(target, languages.target)] = target
        for (term, sense), target in found.items():
            tallies[term][sense].add(term, target, (), (row["source"], row["target"]))
    senses = []
    for term in terms:
        own = ranked(tallies[term_key(term)].values())
        total = sum(sense.count for sense in own)
        senses += [replace(s, source=term, kind="listed", score=round(own[0].count / total, 3)) for s in own]
    return senses
