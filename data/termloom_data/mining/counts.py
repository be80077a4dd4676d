"""Counting each term of a corpus in all its forms. Only what the glossary will need stays in memory."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator
from functools import reduce
from typing import Any

import numpy as np
import polars as pl

from termloom_data.mining.candidates import LISTED_KINDS, PROPER_KINDS
from termloom_data.morphology import Morphology
from termloom_data.morphology.plain import WORDS
from termloom_data.spill import Parts, SpillBuffer, regroup

log = logging.getLogger("termloom")
_LOWER = pl.col("term").str.to_lowercase()


class _HashedWords:
    """A set of the words in the terms' spellings, which takes eight bytes for each."""

    def __init__(self, forms: Parts) -> None:
        def hashes(part: pl.DataFrame) -> np.ndarray:
            words = part.select(_LOWER.str.extract_all(WORDS.pattern).explode().drop_nulls().unique())
            return np.fromiter(map(hash, words["term"].to_list()), np.int64)

        self._hashes = reduce(np.union1d, map(hashes, forms), np.zeros(0, np.int64))

    def __contains__(self, word: object) -> bool:
        index = self._hashes.searchsorted(hash(word))
        return bool(index < len(self._hashes) and self._hashes[index] == hash(word))


def _count_signs(sightings: pl.DataFrame) -> pl.DataFrame:
    """Return for each spelling how often it is seen, and how often as a verb, as a copy, and so on."""
    shape = pl.col("shape")
    signs = {
        "verbs": shape == "verb",
        "adjectives": shape == "adjective",
        "copies": pl.col("translation").str.to_lowercase() == _LOWER,
        "free": pl.col("free"),
        "opening": ~pl.col("term_cased"),
        "proper": shape.is_in(PROPER_KINDS),
        "listed": shape.is_in(LISTED_KINDS),
    }
    ones = sightings.select("term", seen=True, **signs).cast(dict.fromkeys(["seen", *signs], pl.Int64))
    return ones.group_by("term").sum()


def _separate_names(forms: pl.DataFrame) -> pl.DataFrame:
    """Give a name a key apart from the word that it looks like: `Windows` is copied, and `window` translated."""
    term, copies, seen = pl.col("term"), pl.col("copies"), pl.col("seen")
    plain = pl.col("key") == _LOWER
    translated = (copies.filter(plain).sum() < 0.2 * seen.filter(plain).sum()).over("key")
    name = (term != _LOWER) & ~plain & (copies >= 0.6 * seen) & (copies > 1) & translated
    return forms.with_columns(key=pl.when(name).then(_LOWER).otherwise("key"))


def _count_forms(sightings: Parts, morphology: Morphology) -> SpillBuffer:
    """Return a row for each spelling, with its counts and its `key`. The forms of one key are in one part."""
    forms = SpillBuffer(
        group.group_by("term").sum() for group in regroup(map(_count_signs, sightings), _LOWER.hash())
    )
    known = _HashedWords(forms)

    def with_keys(part: pl.DataFrame) -> pl.DataFrame:
        rows = part.select("term", verb=(2 * pl.col("verbs").sum() > pl.col("seen").sum()).over(_LOWER)).rows()
        keys = [morphology.base_key(term, verb, known) for term, verb in rows]
        return part.with_columns(key=pl.Series(keys, dtype=pl.String))

    by_key = pl.col("key").hash()
    return SpillBuffer(regroup(map(_separate_names, regroup(map(with_keys, forms), by_key)), by_key))


def _is_among(column: str, values: Collection[str]) -> pl.Expr:
    return pl.col(column).is_in(pl.Series(list(values), dtype=pl.String).implode())


class TermCounts:
    """The counts of every term of a corpus. The sightings are read once.

    A term's `key` is what its spellings have in common. `wanted` has the `key` of each term to mine, with how
    often it is `seen`.
    """

    def __init__(self, sightings: Parts, morphology: Morphology, min_count: int, max_terms: int) -> None:
        self._forms = _count_forms(sightings, morphology)
        best: list[pl.DataFrame] = []
        total = 0
        for part in self._totals():
            frequent = part.filter((pl.col("seen") >= min_count) | (pl.col("proper") > 0))
            total += len(frequent)
            best = [pl.concat([*best, frequent]).top_k(max_terms, by=[pl.col("listed") > 0, "seen", "key"])]
        if total > max_terms:
            log.warning(
                "Of %s terms, the %s most frequent are mined. `terms.max_terms` sets that.",
                f"{total:,}",
                f"{max_terms:,}",
            )
        self.wanted = best[0].select("key", "seen")

    def _totals(self) -> Iterator[pl.DataFrame]:
        name = pl.col("term").str.contains(r"^\p{Lu}\p{Ll}").all()
        return (part.group_by("key").agg(pl.exclude("term").sum(), name=name) for part in self._forms)

    def spellings(self) -> pl.DataFrame:
        """Return each spelling of the terms to mine: its `term`, its `key`, and how often that is `seen`."""
        return pl.concat(part.select("term", "key").join(self.wanted, on="key") for part in self._forms)

    def shares(self, keys: Collection[str]) -> dict[str, dict[str, Any]]:
        """Return for each of these keys how often it is seen, and the share of its places that show each sign."""
        signs = {"free": "free", "verb": "verbs", "adjective": "adjectives", "opening": "opening"}
        shares = [(pl.col(count) / pl.col("seen")).alias(share) for share, count in signs.items()]
        wanted = _is_among("key", keys)
        parts = (part.filter(wanted).select("key", "seen", "name", *shares) for part in self._totals())
        return {row["key"]: row for part in parts for row in part.iter_rows(named=True)}

    def word_keys(self, column: str, values: Collection[str]) -> dict[str, str]:
        """Return the key of each one-word term, by its lower case, whose `term` or `key` is among the values."""
        wanted = _is_among(column, values)
        words = (part.filter(~pl.col("term").str.contains(" ")).select(_LOWER, "key") for part in self._forms)
        return dict(pl.concat(part.filter(wanted) for part in words).unique().sort("term", "key").iter_rows())

    def seen_in_longer_terms(self) -> Counter[str]:
        """Return for each term to mine how often the commonest term is seen that has it and one more word."""
        key = pl.col("key")
        most = Counter[str]()
        for part in self._totals():
            longer = part.filter(key.str.contains(" "))
            ends = pl.concat(longer.select(key.str.replace(cut, ""), "seen") for cut in ("^[^ ]* ", " [^ ]*$"))
            most |= Counter(dict(ends.join(self.wanted, on="key", how="semi").group_by("key").max().iter_rows()))
        return most
