"""From a pair's candidates to its terms."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import polars as pl

from termloom_data.terms.candidates import PROPER_KINDS, Candidate
from termloom_data.terms.settings import TermSettings


class Selection(NamedTuple):
    pair: dict[str, Any]
    proper: list[Candidate]
    """Mode 2 terms."""
    phrases: list[Candidate]
    """Noun phrases and n-grams with high TF-IDF: what mode 3 terms are drawn from."""


def _high(features: Sequence[str], idf: dict[str, float], unseen: float, share: float) -> set[str]:
    """The n-grams with high TF-IDF among those of their length. Across lengths, the longest always win."""
    weights = {stems: count * idf.get(stems, unseen) for stems, count in Counter(features).items()}
    by_length = defaultdict(list)
    for stems in sorted(weights, key=lambda stems: (-weights[stems], stems)):
        by_length[stems.count(" ")].append(stems)
    return {stems for ranked in by_length.values() for stems in ranked[: math.ceil(share * len(ranked))]}


def select_terms(pairs: pl.DataFrame, statistics: pl.DataFrame, settings: TermSettings) -> Iterator[Selection]:
    idf = dict(statistics.select("stems", "idf").iter_rows())
    unseen = max(idf.values(), default=1.0) + math.log(2)  # What the smoothed formula gives for no pair.
    for pair in pairs.iter_rows(named=True):
        candidates = [Candidate(**candidate) for candidate in pair["candidates"]]
        high = _high(pair["features"], idf, unseen, settings.tfidf_share)
        proper = [candidate for candidate in candidates if candidate.kind in PROPER_KINDS]
        phrases = [c for c in candidates if c.kind == "noun_phrase" or (c.kind == "tfidf" and c.stems in high)]
        yield Selection(pair, proper, phrases)


def draw(selection: Selection, settings: TermSettings) -> list[Candidate]:
    """The pair's mode 3 terms. The draw depends on the seed and the pair, not on its place in the corpus."""
    order = random.Random(f"{settings.seed} {selection.pair['id']}")
    drawn: list[Candidate] = []
    for term in order.sample(selection.phrases, len(selection.phrases)):
        if not any(term.overlaps(other) or term.stems == other.stems for other in drawn):
            drawn.append(term)
    return drawn[: settings.max_per_sentence]
