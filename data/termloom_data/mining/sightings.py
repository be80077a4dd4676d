"""The sightings stage: every place in a pair that may hold a term of the glossary, with its translation there."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import polars as pl

from termloom_data.mining.candidates import CandidateFinder, proper_terms
from termloom_data.mining.lexicon import Lexicon, load_lexicon
from termloom_data.mining.senses import Sighting, make_sighting
from termloom_data.mining.shapes import term_shapes
from termloom_data.mining.spans import AlignedPair, Side
from termloom_data.stage import stage_key

SIGHTINGS = pl.List(
    pl.Struct(
        {
            "term": pl.String,
            "translation": pl.String,
            "weight": pl.Float32,
            "wider": pl.List(pl.String),
            **dict.fromkeys(("term_cased", "translation_cased", "bare", "free"), pl.Boolean),
            "shape": pl.String,
        }
    )
)
"""`shape` is `noun`, `verb` or `adjective`, or the kind of a mode 2 term."""


def _sightings(pair: AlignedPair, side: Side, lexicon: Lexicon, max_words: int) -> Iterator[dict[str, object]]:
    other = pair.other(side)
    sightings = {
        side.characters(span): (make_sighting(span, side, other), shape, free)
        for span, shape, free in term_shapes(side, max_words)
    }
    for term in proper_terms(pair, lexicon):
        texts = (term.source, term.target) if side is pair.source else (term.target, term.source)
        start = term.source_start if side is pair.source else term.target_start
        place = start, start + len(texts[0])
        if term.kind != "entity":
            sightings[place] = Sighting(*texts, 1.0, [], True, True), term.kind, True
        elif place in sightings and sightings[place][0].translation:
            sightings[place] = sightings[place][0], term.kind, True
        else:
            sightings[place] = Sighting(*texts, 0.5, [], False, False), term.kind, False
    return (sighting._asdict() | {"shape": shape, "free": free} for sighting, shape, free in sightings.values())


@dataclass(frozen=True)
class SightingFinder:
    """The stage that adds `sightings`. Their terms are on the side that terms are mined from."""

    finder: CandidateFinder
    """The candidates stage, whose settings this one shares."""
    name: ClassVar[str] = "sightings"
    version: ClassVar[int] = 1
    needs: ClassVar[tuple[str, ...]] = CandidateFinder.needs

    def identity(self) -> dict[str, object]:
        return {"candidates": stage_key(self.finder)}

    def __call__(self, pairs: pl.DataFrame) -> pl.DataFrame:
        finder = self.finder
        lexicon = load_lexicon(finder.lexicon, finder.languages)
        aligned = (AlignedPair(row, finder.languages, finder.threshold) for row in pairs.iter_rows(named=True))
        sightings = [
            list(_sightings(pair, getattr(pair, finder.side), lexicon, finder.max_words)) for pair in aligned
        ]
        return pl.DataFrame(pl.Series("sightings", sightings, SIGHTINGS))
