"""How often each term stands in a corpus, in all its forms. Only what the glossary will need stays in memory."""

import logging
from collections.abc import Collection, Iterator
from functools import reduce
from typing import Any

import numpy as np
import polars as pl

from termloom_data.mining.candidates import LISTED_KINDS, PROPER_KINDS
from termloom_data.morphology import morphology_of
from termloom_data.morphology.plain import WORDS
from termloom_data.spill import Parts, SpillBuffer, regroup

log = logging.getLogger("termloom")
_LOWER = pl.col("term").str.to_lowercase()


class _Words:
    """A set of words that takes eight bytes for each."""

    def __init__(self, forms: Parts) -> None:
        def hashes(own: pl.DataFrame) -> np.ndarray:
            words = own.select(_LOWER.str.extract_all(WORDS.pattern).explode().drop_nulls().unique())
            return np.fromiter(map(hash, words["term"].to_list()), np.int64)

        self._hashes = reduce(np.union1d, map(hashes, forms), np.zeros(0, np.int64))

    def __contains__(self, word: object) -> bool:
        at = self._hashes.searchsorted(hash(word))
        return bool(at < len(self._hashes) and self._hashes[at] == hash(word))


def _counted(sightings: pl.DataFrame) -> pl.DataFrame:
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
    return sightings.select("term", seen=True, **signs).cast(dict.fromkeys(["seen", *signs], pl.Int64))


def without_names(forms: pl.DataFrame) -> pl.DataFrame:
    """`Windows` is no form of `window`: the one is kept as it is, and the other translated."""
    term, lower = pl.col("term"), pl.col("term").str.to_lowercase()
    plain = lower == pl.col("key")
    translated = (pl.col("copies").filter(plain).sum() < 0.2 * pl.col("seen").filter(plain).sum()).over("key")
    name = (
        (term != lower) & ~plain & (pl.col("copies") >= 0.6 * pl.col("seen")) & (pl.col("copies") > 1) & translated
    )
    return forms.with_columns(key=pl.when(name).then(lower).otherwise("key"))


def _forms(sightings: Parts, language: str) -> SpillBuffer:
    """A row for each spelling, with its counts and its `key`. The forms of one key are in one frame."""
    partial = (_counted(own).group_by("term").sum() for own in sightings)
    forms = SpillBuffer(group.group_by("term").sum() for group in regroup(partial, _LOWER.hash()))
    known = _Words(forms)

    def keyed(own: pl.DataFrame) -> pl.DataFrame:
        rows = own.select("term", verb=(2 * pl.col("verbs").sum() > pl.col("seen").sum()).over(_LOWER)).rows()
        return own.with_columns(
            key=pl.Series([morphology_of(language).base_key(t, verb, known) for t, verb in rows], dtype=pl.String)
        )

    by_key = pl.col("key").hash()
    return SpillBuffer(regroup(map(without_names, regroup(map(keyed, forms), by_key)), by_key))


class TermCounts:
    def __init__(self, sightings: Parts, language: str, min_count: int, most: int) -> None:
        """The sightings are read once."""
        self._forms = _forms(sightings, language)
        wanted, found = None, 0
        for own in self._totals():
            own = own.filter((pl.col("seen") >= min_count) | (pl.col("proper") > 0))
            found += len(own)
            own = own if wanted is None else pl.concat([wanted, own])
            wanted = own.top_k(most, by=[pl.col("listed") > 0, "seen", "key"])
        if found > most:
            log.warning(
                "Of %s terms, the %s most frequent are mined. `terms.max_terms` sets that.",
                f"{found:,}",
                f"{most:,}",
            )
        assert wanted is not None
        self.wanted = wanted.select("key", "seen")
        """The terms to mine."""

    def _totals(self) -> Iterator[pl.DataFrame]:
        name = pl.col("term").str.contains(r"^\p{Lu}\p{Ll}").all()
        return (own.group_by("key").agg(pl.exclude("term").sum(), name=name) for own in self._forms)

    def spellings(self) -> pl.DataFrame:
        """Each `term` that is to be mined, with its `key` and how often that is `seen`."""
        return pl.concat(own.select("term", "key").join(self.wanted, on="key") for own in self._forms)

    def counts(self, keys: Collection[str]) -> dict[str, dict[str, Any]]:
        """Of these keys, how often each is seen, and the shares of its places that show each sign."""
        shares = {"free": "free", "verb": "verbs", "adjective": "adjectives", "opening": "opening"}
        listed = pl.Series(list(keys), dtype=pl.String).implode()
        columns = [(pl.col(count) / pl.col("seen")).alias(share) for share, count in shares.items()]
        frames = (
            own.filter(pl.col("key").is_in(listed)).select("key", "seen", "name", *columns)
            for own in self._totals()
        )
        return {row["key"]: row for own in frames for row in own.iter_rows(named=True)}

    def words(self, column: str, among: Collection[str]) -> dict[str, str]:
        """The key of each one-word term, by its lower case, if its `term` or its `key` is among these."""
        listed = pl.Series(list(among), dtype=pl.String).implode()
        single = (own.filter(~pl.col("term").str.contains(" ")).select(_LOWER, "key") for own in self._forms)
        found = pl.concat(own.filter(pl.col(column).is_in(listed)) for own in single)
        return dict(found.unique().sort("term", "key").iter_rows())

    def inside(self) -> dict[str, int]:
        """For terms to mine, how often the most frequent term that is one word longer and has them is seen."""
        key = pl.col("key")
        found: dict[str, int] = {}
        for own in self._totals():
            longer = own.filter(key.str.contains(" "))
            ends = pl.concat(longer.select(key.str.replace(cut, ""), "seen") for cut in ("^[^ ]* ", " [^ ]*$"))
            for name, seen in ends.join(self.wanted, on="key", how="semi").group_by("key").max().iter_rows():
                found[name] = max(found.get(name, 0), seen)
        return found
