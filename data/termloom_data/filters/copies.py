"""Finding pairs whose target is the source, left untranslated.

A short copy may be right (`Firefox`, `Status`). The rest of the corpus shows whether its words get translated.
"""

from collections.abc import Callable

import polars as pl

from termloom_data.filters.prose import prose
from termloom_data.spill import Parts, first_rows
from termloom_data.stage import kept_pairs
from termloom_data.text.normalisation import WORD_PATTERN

_LONGEST_NAME = 3
"""A copy of more words than this is a sentence."""
_SAMPLE_PAIRS = 50_000
"""How many pairs are read to learn whether a word is translated."""
_USUALLY_KEPT = 0.3


def _words(side: str) -> pl.Expr:
    return prose(pl.col(side)).str.to_lowercase().str.extract_all(WORD_PATTERN)


def _sides_equal() -> pl.Expr:
    source, target = (
        pl.col(side).str.to_lowercase().str.strip_chars(" .!?:…。！？：") for side in ("source", "target")
    )
    return source == target


def translated_words(parts: Parts) -> pl.Series:
    """Return the words that the corpus translates: those that are seldom on both sides of a pair.

    The parts are in the order of their ids, so their first pairs are a random sample.
    """
    translations = (kept_pairs(part).filter(~_sides_equal()).select("source", "target") for part in parts)
    words = first_rows(translations, _SAMPLE_PAIRS).select(_words("source"), _words("target"))
    either = words["source"].list.set_union(words["target"]).explode().drop_nulls().value_counts(name="either")
    both = words["source"].list.set_intersection(words["target"]).explode().value_counts(name="both")
    counts = either.join(both, on="source", how="left").fill_null(0)
    return counts.filter(pl.col("both") < _USUALLY_KEPT * pl.col("either"))["source"]


def is_untranslated(pairs: pl.DataFrame, translated: Callable[[], pl.Series]) -> pl.Series:
    """Tell for each pair whether it is a copy of a sentence, or of a word that other pairs translate.

    `translated` gives those words. Finding them takes time, so it is called only if there is a short copy.
    """
    pairs = pairs.select("reason", "source", "target").with_row_index()
    copies = kept_pairs(pairs).filter(_sides_equal()).select("index", words=_words("source"), text="source")
    sentence = (pl.col("words").list.len() > _LONGEST_NAME) | pl.col("text").str.contains(r"\p{Han}{8}")
    short = copies.filter(~sentence).explode("words")
    if len(short):
        short = short.filter(pl.col("words").is_in(translated().implode()))
    return pairs["index"].is_in(pl.concat([copies.filter(sentence)["index"], short["index"]]).implode())
