"""From the candidates of pairs to their terms. A table here has a row for each term, with its `pair`."""

import random
from collections.abc import Sequence
from itertools import accumulate

import polars as pl

from termloom_data.mining.candidates import PROPER_KINDS
from termloom_data.mining.settings import TermSettings
from termloom_data.stage import unpacked


def _high(pairs: pl.DataFrame, statistics: pl.DataFrame, share: float) -> pl.DataFrame:
    """Each pair's n-grams with high TF-IDF among those of their length. Across lengths, the longest always win."""
    numbered = statistics.select("stems", "idf", words=pl.col("stems").str.count_matches(" ", literal=True))
    counts = unpacked(pairs, "features").group_by("pair", stems="features").len()
    weighed = counts.join(numbered, on="stems").with_columns(weight=pl.col("len") * pl.col("idf"))
    ranked = weighed.sort("pair", "words", -pl.col("weight"), "stems").with_row_index()
    place = pl.col("index") - pl.col("index").min().over("pair", "words")
    return ranked.filter(place < (share * pl.len().over("pair", "words")).ceil()).select("pair", "stems")


def select_terms(
    pairs: pl.DataFrame, statistics: pl.DataFrame, settings: TermSettings
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Mode 2 terms; and the noun phrases and n-grams with high TF-IDF, which mode 3 terms are drawn from."""
    candidates, kind = unpacked(pairs, "candidates"), pl.col("kind")
    high = _high(pairs, statistics, settings.tfidf_share).with_columns(high=True)
    candidates = candidates.join(high, on=["pair", "stems"], how="left", maintain_order="left")
    phrases = candidates.filter((kind == "noun_phrase") | ((kind == "tfidf") & pl.col("high")))
    return candidates.filter(kind.is_in(PROPER_KINDS)), phrases


def spans_of(terms: pl.DataFrame, pairs: int) -> list[range]:
    """Each pair's rows."""
    counts = dict(terms["pair"].value_counts().iter_rows())
    ends = list(accumulate((counts.get(pair, 0) for pair in range(pairs)), initial=0))
    return list(map(range, ends, ends[1:]))


def _characters(terms: pl.DataFrame, side: str) -> list[int]:
    """For each term, a bit for each character of the sentence that it covers."""
    sizes, starts = terms[side].str.len_chars().to_list(), terms[f"{side}_start"].to_list()
    return [((1 << size) - 1) << start for size, start in zip(sizes, starts, strict=True)]


def draw(phrases: pl.DataFrame, ids: Sequence[str], settings: TermSettings) -> pl.DataFrame:
    """The mode 3 terms, none overlapping another. The draw depends on the seed and the pair, not on its place."""
    sources, targets, stems = (
        _characters(phrases, "source"),
        _characters(phrases, "target"),
        phrases["stems"].to_list(),
    )
    rows = []
    for id_, own in zip(ids, spans_of(phrases, len(ids)), strict=True):
        drawn: dict[str, int] = {}
        source = target = 0
        for row in random.Random(f"{settings.seed} {id_}").sample(own, len(own)) if len(own) > 1 else own:
            if not (source & sources[row] or target & targets[row] or stems[row] in drawn):
                drawn[stems[row]] = row
                source, target = source | sources[row], target | targets[row]
        rows += list(drawn.values())[: settings.max_per_sentence]
    return phrases[pl.Series(rows, dtype=pl.UInt32)]
