"""Screening a large corpus by its word links, so that only the pairs in doubt need all of the encoder's layers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import polars as pl

from termloom_data.alignment.aligner import links_column, word_pairs
from termloom_data.filters.one_pass import OnePass
from termloom_data.filters.quality import has_other_placeholders
from termloom_data.stage import stage_key
from termloom_data.text.languages import Languages
from termloom_data.text.numbers import number_damage

if TYPE_CHECKING:
    from termloom_data.alignment.links import Link, WordPair

_LEAST_LINKED = 0.75
_SAMPLED_IDS = "04"
"""The pairs with a lower id, one in 64, are scored in any case. They show the cosine that is usual."""


def linked_share(pair: "WordPair", links: Sequence["Link"]) -> float:
    """Return how much of the less linked side's text has links. A word counts by its size and its best link."""
    shares = []
    for side, words in enumerate(pair):
        best = {link[side]: link[2] for link in sorted(links, key=lambda link: link[2])}
        sizes = [len(word.encode()) if any(map(str.isalnum, word)) else 0 for word in words]
        shares.append(sum(size * best.get(number, 0) for number, size in enumerate(sizes)) / (sum(sizes) or 1))
    return min(shares)


@dataclass(frozen=True)
class Screen:
    """The stage that adds the columns of `OnePass`, and whether a pair is `doubted`.

    A pair whose words are well linked, and whose numbers and placeholders agree, is taken for a translation. It
    keeps those links and gets no scores, so the similarity filter leaves it.
    """

    full: OnePass
    languages: Languages
    name: ClassVar[str] = "similarity"
    version: ClassVar[int] = 1
    needs: ClassVar[tuple[str, ...]] = ("id", *OnePass.needs)

    def identity(self) -> dict[str, object]:
        return {"full": stage_key(self.full), "languages": self.languages.sides}

    def __call__(self, pairs: pl.DataFrame) -> pl.DataFrame:
        from termloom_data.encoders.sentences import sentence_encoder

        words, encoder = word_pairs(pairs), sentence_encoder(self.full.scorer.model).encoder
        links = self.full.aligner.link(words, self.full.aligner.floor, encoder)
        texts = pairs.select("source", "target").iter_rows()
        unsure = [
            linked_share(pair, pair_links) < _LEAST_LINKED or any(number_damage(source, target, self.languages))
            for pair, pair_links, (source, target) in zip(words, links, texts, strict=True)
        ]
        doubted = pl.Series(unsure, dtype=pl.Boolean) | has_other_placeholders(pairs)
        is_scored = doubted | (pairs["id"] < _SAMPLED_IDS)
        screened = pl.DataFrame({"links": links_column(links), "doubted": doubted}).with_row_index()
        scored = self.full(pairs.filter(is_scored)).with_columns(screened.filter(is_scored).drop("links"))
        return pl.concat([scored, screened.filter(~is_scored)], how="diagonal").sort("index").drop("index")
