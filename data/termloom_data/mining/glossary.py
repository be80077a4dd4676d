"""The corpus glossary: every term with its senses, counted over the training pairs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

import polars as pl

from termloom_data.glossary.entries import Sense
from termloom_data.mining.candidates import LISTED_KINDS, PROPER_KINDS
from termloom_data.mining.counts import TermCounts
from termloom_data.mining.entries import is_plain, make_senses
from termloom_data.mining.ranking import Termhood
from termloom_data.mining.senses import Sighting, Tally, tally, true_case
from termloom_data.mining.settings import TermSettings
from termloom_data.morphology import morphology_of
from termloom_data.morphology.plain import Citer
from termloom_data.spill import Parts, first_rows, regroup
from termloom_data.stage import unpacked
from termloom_data.text.languages import Languages
from termloom_data.text.normalisation import WORD_PATTERN
from termloom_data.text.tokens import term_key

VERSION = 3
MOST_SIGHTINGS = 3000
"""A more frequent term is judged by a sample of about this many places, and its counts are scaled up."""
_GRAMMAR_PAIRS = 200_000
"""The pairs that show each noun's gender."""
_AT_ONCE = 20_000
_LEAST_SCORE = 0.1
"""Below it are the commonest verbs, and words whose translations hardly ever agree."""
_LEAST_WEIGHT = 0.2
"""The mean weight that a sense's sightings need."""


def identity() -> dict[str, object]:
    """What a stored glossary depends on, besides the corpus and the settings."""
    return {"version": VERSION} | {name: version(name) for name in ("simplemma", "wordfreq")}


def _kind(shapes: Counter[str], term: str) -> str:
    if listed := next((kind for kind in LISTED_KINDS if shapes[kind]), None):
        return listed
    # A tagger errs now and then, so its label must hold in half of the places. A name has capitals.
    if 2 * shapes["entity"] >= shapes.total() and not term.islower():
        return "entity"
    return "noun_phrase" if 2 * (shapes["noun"] + shapes["entity"]) >= shapes.total() else "tfidf"


def _headword(key: str, sightings: Sequence[Sighting], language: str) -> str:
    """The base form, or if the corpus never has that, the form nearest to it."""
    forms = Counter(sighting.term.lower() for sighting in sightings)
    spelled = {sighting.term.lower(): sighting.term for sighting in sightings}
    best = (
        key
        if key in forms
        else max(forms, key=lambda f: (forms[f] * 0.2 ** morphology_of(language).inflection(spelled[f]), f))
    )
    return true_case([(s.term, s.term_cased) for s in sightings if s.term.lower() == best], language)


def _firm(own: Tally, min_count: int) -> bool:
    return own.count >= min_count and sum(s.weight for s, _ in own.seen) >= _LEAST_WEIGHT * len(own.seen)


def _in_base_form(key: str, senses: list[Sense], adjective: bool, citers: Sequence[Citer]) -> list[Sense]:
    """Where the corpus has only inflected forms. The two sides change together or not at all."""
    term = senses[0].source
    base = term if term.lower() == key else citers[0](term, adjective)
    if base == term and (term.endswith("s") or " of " in term):
        return senses  # It may be a plural with no singular, as `Terms of Use` is.
    translations = [citers[1](sense.target, adjective) for sense in senses]
    if base is None or (base != term and translations[0] is None):
        return senses
    return [replace(s, source=base, target=t or s.target) for s, t in zip(senses, translations, strict=True)]


class _Miner:
    """Makes entries whose source is the side that terms are mined from."""

    def __init__(self, training: Parts, languages: Languages, settings: TermSettings) -> None:
        side = settings.mining_side(languages)
        self.sides = side, "target" if side == "source" else "source"
        self.languages = languages.sides[self.sides[0]], languages.sides[self.sides[1]]
        self.training, self.min_count = training, settings.min_count
        sample = first_rows((part.select(self.sides) for part in training), _GRAMMAR_PAIRS)
        self.citers = [morphology_of(languages.sides[own]).citer(sample[own]) for own in self.sides]
        self.pairs = self.words = 0
        self.census = TermCounts(
            map(self._measured, training), self.languages[0], self.min_count, settings.max_terms
        )
        self.termhood = Termhood(self.census, self.words, *self.languages)

    def _measured(self, part: pl.DataFrame) -> pl.DataFrame:
        self.pairs += len(part)
        self.words += int(part[self.sides[0]].str.count_matches(WORD_PATTERN).sum())
        return unpacked(part, "sightings")

    def _places(self) -> Iterator[pl.DataFrame]:
        """The sightings of the terms to mine, each with its pair. The first pairs by id are a random sample."""
        spellings, before = self.census.spellings(), 0
        for part in self.training:
            found = unpacked(part, "sightings").join(spellings, on="term", maintain_order="left")
            found = found.filter(
                (pl.col("pair").cast(pl.Int64) + before) * pl.col("seen") < self.pairs * MOST_SIGHTINGS
            )
            here, there = (part[side].gather(found["pair"]) for side in self.sides)
            number = pl.col("pair").cast(pl.Int64) + before
            yield found.select("key", number, "shape", "seen", *Sighting._fields, here=here, there=there)
            before += len(part)

    def _senses(self, key: str, rows: Sequence[tuple[Any, ...]]) -> list[Sense]:
        language, other_language = self.languages
        seen = [(Sighting._make(row[4:-2]), row[1]) for row in rows]
        term = _headword(key, [sighting for sighting, _ in seen], language)
        shapes = Counter(row[2] for row in rows)
        kind = _kind(shapes, term)
        listed = {row[1] for row in rows if row[2] in LISTED_KINDS}
        tallies = [
            own
            for place, own in enumerate(tally(seen, other_language))
            if _firm(own, 1 if kind == "entity" and not place else self.min_count)
            or any(pair in listed for _, pair in own.seen)
        ]
        if not tallies:
            return []
        score, examples = self.termhood.score(key, tallies, len(rows)), {row[1]: row[-2:] for row in rows}
        senses = make_senses(term, is_plain(term, language), tallies, examples, other_language, kind, score)
        if (scale := rows[0][3] / len(rows)) > 1:
            senses = [replace(sense, count=round(sense.count * scale)) for sense in senses]
        if kind in PROPER_KINDS:
            return senses
        return _in_base_form(key, senses, 2 * shapes["adjective"] > len(rows) or key.endswith("ed"), self.citers)

    def entries(self) -> dict[str, list[Sense]]:
        """Each term's senses, by its key."""
        groups = regroup(self._places(), pl.col("key").hash())
        rows = (
            row for own in groups for row in own.sort("key", maintain_order=True).iter_rows(buffer_size=_AT_ONCE)
        )
        found = ((key, self._senses(key, list(own))) for key, own in groupby(rows, itemgetter(0)))
        return dict(sorted(entry for entry in found if entry[1]))


def _whole(entries: dict[str, list[Sense]], language: str) -> Iterator[list[Sense]]:
    """Without a phrase's senses that are only the usual translation of one end of it."""
    for key, senses in entries.items():
        words = key.split(" ")
        ends = [words[0], words[-1], " ".join(words[1:]), " ".join(words[:-1])] if words[1:] else []
        usual = [entries[end][0] for end in ends if end in entries and senses[0].kind not in LISTED_KINDS]
        halves = {
            morphology_of(language).sense_key(end.target) for end in usual if end.count > 2 * senses[0].count
        }
        if kept := [sense for sense in senses if morphology_of(language).sense_key(sense.target) not in halves]:
            score = round(senses[0].score * min(kept[0].count / senses[0].count, 1), 3)
            yield [replace(sense, score=score) for sense in kept]


def _turned(entries: Iterable[list[Sense]]) -> Iterator[list[Sense]]:
    """Each sense of entries that were mined from the target side, as an entry of its source term."""
    for senses in entries:
        most = max(sense.count for sense in senses)
        for s in senses:
            score = round(s.score * s.count / most, 3)
            yield [Sense(s.target, s.source, s.status, s.kind, s.count, score, s.example_target, s.example_source)]


def _gathered(entries: Iterable[list[Sense]], key: Callable[[str], str], language: str) -> Iterator[list[Sense]]:
    """One entry for the terms with one key, and in it one row for each sense."""
    by_source = defaultdict(list)
    for senses in entries:
        by_source[key(senses[0].source)].append(senses)
    for same in by_source.values():
        same.sort(key=lambda own: (-own[0].count, -own[0].score, own[0].target))
        best, distinct = same[0][0], dict[str, Sense]()
        for sense in chain(*same):
            distinct.setdefault(morphology_of(language).sense_key(sense.target), sense)
        yield [replace(sense, source=best.source, score=best.score) for sense in distinct.values()]


def build_glossary(training: pl.DataFrame | Parts, languages: Languages, settings: TermSettings) -> list[Sense]:
    """The mined senses, the best terms first. From a table in any order, or from its parts in the order of ids."""
    miner = _Miner([training.sort("id")] if isinstance(training, pl.DataFrame) else training, languages, settings)
    whole = _whole(miner.entries(), miner.languages[1])
    entries: Iterable[list[Sense]] = (
        own for own in whole if own[0].score >= _LEAST_SCORE or own[0].kind in PROPER_KINDS
    )
    if settings.mining_side(languages) == "target":
        entries = _gathered(
            _turned(entries), lambda term: morphology_of(languages.source).base_key(term), languages.target
        )
    entries = _gathered(entries, term_key, languages.target)
    return [sense for own in sorted(entries, key=lambda own: (-own[0].score, own[0].source)) for sense in own]
