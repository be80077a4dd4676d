"""Selecting each pair's terms from its candidates. The tables here have a row for each term, with its `pair`."""

import random
from collections.abc import Iterator, Sequence
from itertools import pairwise, starmap

import polars as pl

from termloom_data.datasets.tfidf import tfidf_weights
from termloom_data.mining.candidates import PROPER_KINDS
from termloom_data.mining.settings import TermSettings
from termloom_data.stage import unpacked


def _top_ngrams(weights: pl.DataFrame, share: float) -> pl.DataFrame:
    """Return the share of each pair's n-grams that have the highest TF-IDF among those of their length.

    Across lengths, the longest would always win. Of equal weights, the earlier row wins.
    """
    weights = weights.with_columns(spaces=pl.col("stems").str.count_matches(" ", literal=True))
    rank = pl.col("weight").rank("ordinal", descending=True)
    return weights.filter((rank <= (share * pl.len()).ceil()).over("pair", "spaces")).select("pair", "stems")


def select_terms(
    pairs: pl.DataFrame, statistics: pl.DataFrame, settings: TermSettings
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the mode 2 terms, and the phrases that mode 3 draws from: noun phrases and n-grams of high TF-IDF."""
    top = _top_ngrams(tfidf_weights(pairs["features"], statistics), settings.tfidf_share).with_columns(top=True)
    candidates = unpacked(pairs, "candidates").join(top, on=["pair", "stems"], how="left", maintain_order="left")
    kind = pl.col("kind")
    phrases = candidates.filter((kind == "noun_phrase") | ((kind == "tfidf") & pl.col("top")))
    return candidates.filter(kind.is_in(PROPER_KINDS)), phrases


def rows_by_pair(terms: pl.DataFrame, pair_count: int) -> Iterator[range]:
    """Yield the range of rows that each pair has in a table that is sorted by `pair`."""
    borders = terms["pair"].search_sorted(pl.int_range(pair_count + 1, dtype=pl.UInt32, eager=True))
    return starmap(range, pairwise(borders.to_list()))


def _character_bits(terms: pl.DataFrame, side: str) -> list[int]:
    """Return a number for each term, with a bit set for each character of the sentence that it covers."""
    sizes, starts = terms[side].str.len_chars().to_list(), terms[f"{side}_start"].to_list()
    return [((1 << size) - 1) << start for size, start in zip(sizes, starts, strict=True)]


def draw_terms(phrases: pl.DataFrame, ids: Sequence[str], settings: TermSettings) -> pl.DataFrame:
    """Draw each pair's mode 3 terms, so that none overlaps another.

    The draw depends on the seed and the pair's id, and not on the pair's place in the corpus.
    """
    source_bits, target_bits = _character_bits(phrases, "source"), _character_bits(phrases, "target")
    stems = phrases["stems"].to_list()
    chosen = []
    for id_, rows in zip(ids, rows_by_pair(phrases, len(ids)), strict=True):
        drawn: dict[str, int] = {}
        source_taken = target_taken = 0
        for row in random.Random(f"{settings.seed} {id_}").sample(rows, len(rows)) if len(rows) > 1 else rows:
            if not (source_taken & source_bits[row] or target_taken & target_bits[row] or stems[row] in drawn):
                drawn[stems[row]] = row
                source_taken, target_taken = source_taken | source_bits[row], target_taken | target_bits[row]
        chosen += list(drawn.values())[: settings.max_per_sentence]
    return phrases[pl.Series(chosen, dtype=pl.UInt32)]
