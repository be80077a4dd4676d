"""Untranslated copies. A short copy may be right (`Firefox`, `Status`), and the rest of the corpus says which."""

from collections.abc import Callable

import polars as pl

from termloom_data.spill import Parts, first_rows
from termloom_data.stage import kept_pairs
from termloom_data.text.normalisation import PLACEHOLDER_PATTERN, WORD_PATTERN

_LONGEST_NAME = 3
"""In words. A longer copy is a sentence."""
_WITNESSES = 50_000
"""The pairs that are asked how a word is treated."""
_USUALLY_KEPT = 0.3


def _words(side: str) -> pl.Expr:
    return pl.col(side).str.replace_all(PLACEHOLDER_PATTERN, " ").str.to_lowercase().str.extract_all(WORD_PATTERN)


def _same() -> pl.Expr:
    source, target = (
        pl.col(side).str.to_lowercase().str.strip_chars(" .!?:…。！？：") for side in ("source", "target")
    )
    return source == target


def translated_words(parts: Parts) -> pl.Series:
    """The words that pairs have on one side, and seldom on both. The parts are in the order of their ids."""
    others = first_rows(
        (kept_pairs(part).filter(~_same()).select("source", "target") for part in parts), _WITNESSES
    )
    sides = others.select(_words("source"), _words("target"))
    either, both = (
        sides.select(word=joined("target").explode())["word"].drop_nulls().value_counts(name=name)
        for joined, name in (
            (pl.col("source").list.set_union, "either"),
            (pl.col("source").list.set_intersection, "both"),
        )
    )
    counts = either.join(both, on="word", how="left").fill_null(0)
    return counts.filter(pl.col("both") < _USUALLY_KEPT * pl.col("either"))["word"]


def untranslated(pairs: pl.DataFrame, translated: Callable[[], pl.Series]) -> pl.Series:
    """For each pair, whether its sides are the same, and are a sentence or have a word that others translate."""
    pairs = pairs.select("reason", "source", "target").with_row_index()
    copies = kept_pairs(pairs).filter(_same()).select("index", words=_words("source"), text="source")
    sentence = (pl.col("words").list.len() > _LONGEST_NAME) | pl.col("text").str.contains(r"\p{Han}{8}")
    short = copies.filter(~sentence).explode("words")
    if len(short):
        short = short.filter(pl.col("words").is_in(translated().implode()))
    return pairs["index"].is_in(pl.concat([copies.filter(sentence)["index"], short["index"]]).implode())
