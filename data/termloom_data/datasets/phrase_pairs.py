"""The phrase pairs stage: every aligned phrase of a pair that could be a simulated constraint."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import polars as pl

from termloom_data.datasets.constraints import Phrase
from termloom_data.mining.candidates import CandidateFinder
from termloom_data.mining.spans import AlignedPair, Side

PHRASES = pl.List(
    pl.Struct({name: pl.String if name in ("source", "target") else pl.Int32 for name in Phrase._fields})
)
_MOST_WORDS = 3


def _fit(side: Side, span: range) -> bool:
    """It has no punctuation and no placeholder, and more than stop words."""
    clean = not any(side.marks[word] or word in side.placeholders for word in span)
    return clean and not all(side.minor[word] for word in span)


def phrase_pairs(pair: AlignedPair) -> Iterator[Phrase]:
    """Each short source span with the smallest target span that covers its links, if none of that links away."""
    source, target = pair.source, pair.target
    for first in range(len(source.words)):
        for stop in range(first + 1, min(first + _MOST_WORDS, len(source.words)) + 1):
            here = range(first, stop)
            there = source.linked(here)
            closed = all(link in here for word in there for link in target.links[word])
            if closed and _fit(source, here) and _fit(target, there):
                starts = source.starts[first], target.starts[there[0]]
                yield Phrase(source.spelled(here), target.spelled(there), *starts, len(here))


@dataclass(frozen=True)
class PhraseFinder:
    """Adds `phrases`."""

    finder: CandidateFinder
    """It knows the languages and the links."""
    name: ClassVar[str] = "phrases"
    version: ClassVar[int] = 1
    needs: ClassVar[tuple[str, ...]] = CandidateFinder.needs

    def identity(self) -> dict[str, object]:
        return {"threshold": self.finder.threshold, "links": self.finder.links_from}

    def __call__(self, pairs: pl.DataFrame) -> pl.DataFrame:
        own = self.finder
        aligned = (AlignedPair(row, own.languages, own.threshold) for row in pairs.iter_rows(named=True))
        found = [[phrase._asdict() for phrase in phrase_pairs(pair)] for pair in aligned]
        return pl.DataFrame(pl.Series("phrases", found, PHRASES))
