"""The rule filters: those of VARCO-MT section 3.1, duplicates and untranslated copies."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import polars as pl
from pydantic import Field

from termloom_data.filters.copies import is_untranslated, translated_words
from termloom_data.settings import Settings
from termloom_data.spill import Parts, SpillBuffer, by_id

VERSION = 4
KANA_OR_HANGUL = r"[\p{Hiragana}\p{Katakana}\p{Hangul}]"
_RATIO_FLOOR = 8
"""A shorter side counts as this long in the ratio: `OK` and `Einverstanden` are a fair pair."""


class FilterSettings(Settings):
    """Rules and language. Lengths are in letters: a Chinese character counts as 3, kana and Hangul as 2."""

    repair: bool = True
    """Repair mojibake, HTML entities and control characters before anything else."""
    exclude: tuple[Path, ...] = ()
    """Your own test sets, as text or bilingual files. A pair that has one of their sentences is dropped."""
    copies: bool = True
    """Drop pairs whose target is the source, left untranslated."""
    min_length: int = Field(2, ge=0)
    """A pair with a shorter side is dropped."""
    max_length: int = Field(1500, gt=0)
    """A pair with a longer side is dropped."""
    max_ratio: float = Field(3.0, gt=1)
    """A pair is dropped when one side is this many times the other."""
    language: bool = True
    """Drop pairs with a side in the wrong language."""
    max_language_doubt: float = Field(0.95, gt=0, le=1)
    """A side is in the wrong language when the detector's doubt, from 0 to 1, is above this."""


def length(text: pl.Expr) -> pl.Expr:
    """Count about as many letters as the text would take in English."""
    return text.str.len_chars() + 2 * text.str.count_matches(r"\p{Han}") + text.str.count_matches(KANA_OR_HANGUL)


def drop(pairs: pl.DataFrame, where: pl.Expr, reason: str) -> pl.DataFrame:
    """Give the reason to the training pairs that meet the condition. An earlier reason stands."""
    new_reason = pl.when(where & (pl.col("role") == "train")).then(pl.lit(reason))
    return pairs.with_columns(reason=pl.coalesce("reason", new_reason))


def _apply_pair_rules(pairs: pl.DataFrame, settings: FilterSettings) -> pl.DataFrame:
    """Add `length_ratio`, and apply the rules that look at one pair alone."""
    source, target = pl.col("source"), pl.col("target")
    lengths = pairs.select(length(source), length(target))
    pairs = pairs.with_columns(shorter=lengths.min_horizontal(), longer=lengths.max_horizontal())
    shorter, longer = pl.col("shorter"), pl.col("longer")
    pairs = pairs.with_columns(
        length_ratio=longer / shorter.clip(lower_bound=_RATIO_FLOOR),
        # A named held-out set is taken as it is, but nothing can be done with an empty side.
        reason=pl.coalesce("reason", pl.when(shorter == 0).then(pl.lit("empty"))),
    )
    rules = {
        "symbols_only": ~(source.str.contains(r"\p{L}") & target.str.contains(r"\p{L}")),
        "too_short": shorter < settings.min_length,
        "too_long": longer > pl.min_horizontal("cap", pl.lit(settings.max_length)),
        "length_ratio": pl.col("length_ratio") >= settings.max_ratio,
    }
    for reason, where in rules.items():
        pairs = drop(pairs, where, reason)
    return pairs.drop("shorter", "longer", "cap")


def _number_rows(shards: Parts) -> Iterator[pl.DataFrame]:
    before = 0
    for shard in shards:
        yield shard.with_columns(row=pl.int_range(before, before + pl.len(), dtype=pl.Int64))
        before += len(shard)


def _drop_duplicates(parts: Parts) -> Iterator[pl.DataFrame]:
    """Drop each repeat of a pair. In the order of ids, equal pairs are neighbours, but may be in two parts."""
    last = None
    for part in parts:
        keys = part.select("id", "role", "reason")
        keys = keys if last is None else pl.concat([last, keys])
        first = keys.select(pl.struct(pl.all()).is_first_distinct()).to_series()
        last = keys.filter(first, pl.col("id") == pl.col("id").last())
        yield drop(part, pl.lit(~first.tail(len(part))), "duplicate")


def rule_parts(shards: Parts, settings: FilterSettings) -> Iterator[pl.DataFrame]:
    """Apply all the rules to the corpus, and yield its table in parts, in the order of the pairs' ids.

    The shards are in the corpus's order, and are read once. The table gains `length_ratio`, and `row`: the pair's
    place in the corpus.
    """
    parts = SpillBuffer(
        _drop_duplicates(by_id(_apply_pair_rules(shard, settings) for shard in _number_rows(shards)))
    )
    translated = cache(lambda: translated_words(parts))
    for part in parts:
        yield drop(part, pl.lit(is_untranslated(part, translated)), "copy") if settings.copies else part
