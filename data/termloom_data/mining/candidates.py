"""The candidates stage: every aligned span of a pair that could be a term.

Which of them are terms depends on the whole corpus, so that is decided later, in `selection`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import polars as pl

from termloom_data.mining.lexicon import Lexicon, LexiconFiles, load_lexicon
from termloom_data.mining.phrases import ngrams, noun_phrases, stems
from termloom_data.mining.settings import TermSettings
from termloom_data.mining.spans import AlignedPair, Side, soft, strict
from termloom_data.morphology import morphology_of
from termloom_data.stage import PairStage, stage_key
from termloom_data.text.languages import Languages

LISTED_KINDS = ("glossary", "title", "idiom")
PROPER_KINDS = (*LISTED_KINDS, "entity")
"""The kinds of mode 2 terms. Where two overlap, the earlier kind wins."""


class CandidateTerm(NamedTuple):
    source: str
    target: str
    kind: str
    """One of `PROPER_KINDS`, or `noun_phrase`, or `tfidf` for any other n-gram."""
    source_start: int
    target_start: int
    stems: str = ""
    """Of the side that mode 3 terms are taken from. Empty for mode 2."""

    def overlaps(self, other: "CandidateTerm") -> bool:
        return (
            self.source_start < other.source_start + len(other.source)
            and other.source_start < self.source_start + len(self.source)
        ) or (
            self.target_start < other.target_start + len(other.target)
            and other.target_start < self.target_start + len(self.target)
        )


CANDIDATES = pl.List(
    pl.Struct({name: pl.Int32 if name.endswith("start") else pl.String for name in CandidateTerm._fields})
)


def _candidate(
    pair: AlignedPair, kind: str, side: Side, here: tuple[int, int], there: tuple[int, int]
) -> CandidateTerm:
    """From character spans: `here` on `side`, `there` on the other."""
    source, target = (here, there) if side is pair.source else (there, here)
    texts = pair.source.text[slice(*source)], pair.target.text[slice(*target)]
    return CandidateTerm(*texts, kind, source[0], target[0])


def _listed(pair: AlignedPair, lexicon: Lexicon) -> Iterator[CandidateTerm]:
    for kind, pairs in lexicon.pairs.items():
        for source, target in pairs.find(pair.source.text, pair.target.text):
            sides = ((source, pair.source), (target, pair.target))
            # A film may be called `It`. What the user's own glossary lists is a term, whatever it is.
            if kind == "glossary" or all(side.is_content(match.term) for match, side in sides):
                yield _candidate(pair, kind, pair.source, source[:2], target[:2])


def _idioms(pair: AlignedPair, lexicon: Lexicon) -> Iterator[CandidateTerm]:
    for side in (pair.source, pair.target):
        for match in lexicon.idioms.find(side.text) if morphology_of(side.language).has_idioms else ():
            if found := soft(side.covering(match.start, match.end), side, pair.other(side)):
                yield _candidate(pair, "idiom", side, match[:2], pair.other(side).characters(found))


def _reads_as_name(side: Side, span: range) -> bool:
    """A check on an entity that the other side's recogniser found, which errs on unfamiliar text."""
    if side.numeric.issuperset(span):
        return False
    if not morphology_of(side.language).spaced:
        return True
    lower_case = " ".join(side.words[word] for word in span).islower() and not side.text.islower()
    return not lower_case and all(side.tags[word] != "VERB" for word in span)


def _entities(pair: AlignedPair) -> Iterator[CandidateTerm]:
    for side in (pair.source, pair.target):
        other = pair.other(side)
        for span in map(side.trim, side.names):
            found = strict(span, side, other)
            if found and _reads_as_name(other, found):
                yield _candidate(pair, "entity", side, side.characters(span), other.characters(found))


def proper_terms(pair: AlignedPair, lexicon: Lexicon) -> list[CandidateTerm]:
    """The pair's mode 2 terms, none overlapping another."""
    found = [*_listed(pair, lexicon), *_idioms(pair, lexicon), *_entities(pair)]
    chosen: list[CandidateTerm] = []
    for term in sorted(found, key=lambda term: (PROPER_KINDS.index(term.kind), -len(term.source))):
        if not any(map(term.overlaps, chosen)):
            chosen.append(term)
    return chosen


def phrase_candidates(pair: AlignedPair, side: Side, max_words: int) -> tuple[list[CandidateTerm], list[str]]:
    """The side's aligned n-grams and noun phrases; and the stems of all of them, aligned or not."""
    kinds = dict.fromkeys(ngrams(side, max_words), "tfidf") | dict.fromkeys(noun_phrases(side), "noun_phrase")
    other = pair.other(side)
    aligned, features = [], []
    for span, kind in kinds.items():
        features.append(stems(side, span))
        if found := strict(span, side, other):
            candidate = _candidate(pair, kind, side, side.characters(span), other.characters(found))
            aligned.append(candidate._replace(stems=features[-1]))
    return aligned, features


@dataclass(frozen=True)
class CandidateFinder:
    """Adds `candidates`, and `features`: the stemmed n-grams that TF-IDF counts."""

    languages: Languages
    lexicon: LexiconFiles
    side: str
    max_words: int
    threshold: float
    links_from: dict[str, object]
    name: ClassVar[str] = "candidates"
    version: ClassVar[int] = 2
    needs: ClassVar[tuple[str, ...]] = ("source", "target", "source_analysis", "target_analysis", "links")

    @classmethod
    def of(cls, languages: Languages, settings: TermSettings, aligner: PairStage, threshold: float) -> Self:
        side = settings.mining_side(languages)
        return cls(languages, LexiconFiles.of(settings), side, settings.max_words, threshold, stage_key(aligner))

    def identity(self) -> dict[str, object]:
        return {
            "lists": self.lexicon.checksums,
            "side": self.side,
            "max_words": self.max_words,
            "threshold": self.threshold,
            "links": self.links_from,
        }

    def __call__(self, pairs: pl.DataFrame) -> pl.DataFrame:
        lexicon = load_lexicon(self.lexicon, self.languages)
        candidates, features = [], []
        for row in pairs.iter_rows(named=True):
            pair = AlignedPair(row, self.languages, self.threshold)
            phrases, stemmed = phrase_candidates(pair, getattr(pair, self.side), self.max_words)
            found = [*proper_terms(pair, lexicon), *phrases]
            candidates.append([candidate._asdict() for candidate in found])
            features.append(stemmed)
        return pl.DataFrame(
            [
                pl.Series("candidates", candidates, CANDIDATES),
                pl.Series("features", features, pl.List(pl.String)),
            ]
        )
