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


def _can_be_constraint(side: Side, span: range) -> bool:
    """Tell whether the span has no punctuation, no placeholder, and more than stop words."""
    clean = not any(side.marks[word] or word in side.placeholders for word in span)
    return clean and not all(side.minor[word] for word in span)


def phrase_pairs(pair: AlignedPair) -> Iterator[Phrase]:
    """Yield each short source span with the smallest target span that covers its links.

    A span is left out if a word of that target span is linked outside it.
    """
    source, target = pair.source, pair.target
    for first in range(len(source.words)):
        for stop in range(first + 1, min(first + _MOST_WORDS, len(source.words)) + 1):
            source_span = range(first, stop)
            target_span = source.linked(source_span)
            consistent = all(link in source_span for word in target_span for link in target.links[word])
            if consistent and _can_be_constraint(source, source_span) and _can_be_constraint(target, target_span):
                starts = source.starts[first], target.starts[target_span[0]]
                yield Phrase(source.spelled(source_span), target.spelled(target_span), *starts, len(source_span))


@dataclass(frozen=True)
class PhraseFinder:
    """The stage that adds `phrases`. It takes the languages and the links from the candidates stage."""

    finder: CandidateFinder
    name: ClassVar[str] = "phrases"
    version: ClassVar[int] = 1
    needs: ClassVar[tuple[str, ...]] = CandidateFinder.needs

    def identity(self) -> dict[str, object]:
        return {"threshold": self.finder.threshold, "links": self.finder.links_from}

    def __call__(self, pairs: pl.DataFrame) -> pl.DataFrame:
        aligned = (
            AlignedPair(row, self.finder.languages, self.finder.threshold) for row in pairs.iter_rows(named=True)
        )
        phrases = [[phrase._asdict() for phrase in phrase_pairs(pair)] for pair in aligned]
        return pl.DataFrame(pl.Series("phrases", phrases, PHRASES))
