"""The corpus glossary: every term with its senses, counted over the training pairs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

import polars as pl

from termloom_data.formats.glossary import Sense
from termloom_data.languages import Languages
from termloom_data.terms.candidates import PROPER_KINDS
from termloom_data.terms.citation import Citer, citer
from termloom_data.terms.entries import Example, is_plain, make_senses
from termloom_data.terms.folding import base_key, fold
from termloom_data.terms.forms import inflection, sense_key
from termloom_data.terms.matcher import term_key
from termloom_data.terms.senses import Sighting, Tally, tally, true_case
from termloom_data.terms.settings import TermSettings
from termloom_data.terms.termhood import Termhood
from termloom_data.text import WORD_PATTERN

VERSION = 2
_LISTED = ("glossary", "title", "idiom")
_LEAST_SCORE = 0.1
"""Below it are the commonest verbs, and words whose translations hardly ever agree."""
_LEAST_WEIGHT = 0.2
"""The mean weight that a sense's sightings need."""


def identity() -> dict[str, object]:
    """What a stored glossary depends on, besides the corpus and the settings."""
    return {"version": VERSION} | {name: version(name) for name in ("simplemma", "wordfreq")}


def _kind(shapes: Counter[str], term: str) -> str:
    if listed := next((kind for kind in _LISTED if shapes[kind]), None):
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
        key if key in forms else max(forms, key=lambda f: (forms[f] * 0.2 ** inflection(spelled[f], language), f))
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

    def __init__(self, training: pl.DataFrame, languages: Languages, settings: TermSettings) -> None:
        side = settings.mining_side(languages)
        other = "target" if side == "source" else "source"
        self.languages = languages.sides[side], languages.sides[other]
        self.citers = [citer(training[own], languages.sides[own]) for own in (side, other)]
        self.min_count = settings.min_count
        self.examples: list[Example] = training.select(side, other).rows()
        places = training.select("sightings").with_row_index("pair").filter(pl.col("sightings").list.len() > 0)
        self.sightings = fold(places.explode("sightings").unnest("sightings"), self.languages[0])
        words = int(training[side].str.count_matches(WORD_PATTERN).sum())
        self.termhood = Termhood(self.sightings, words, *self.languages)

    def _senses(self, key: str, rows: Sequence[tuple[Any, ...]]) -> list[Sense]:
        language, other_language = self.languages
        seen = [(Sighting(*sighting), pair) for _, pair, _, *sighting in rows]
        term = _headword(key, [sighting for sighting, _ in seen], language)
        shapes = Counter(shape for _, _, shape, *_ in rows)
        kind = _kind(shapes, term)
        listed = {pair for _, pair, shape, *_ in rows if shape in _LISTED}
        tallies = [
            own
            for place, own in enumerate(tally(seen, other_language))
            if _firm(own, 1 if kind == "entity" and not place else self.min_count)
            or any(pair in listed for _, pair in own.seen)
        ]
        if not tallies:
            return []
        score = self.termhood.score(key, tallies)
        senses = make_senses(term, is_plain(term, language), tallies, self.examples, other_language, kind, score)
        if kind in PROPER_KINDS:
            return senses
        return _in_base_form(key, senses, 2 * shapes["adjective"] > len(rows) or key.endswith("ed"), self.citers)

    def entries(self) -> dict[str, list[Sense]]:
        """Each term's senses, by its key."""
        wanted = (pl.len() >= self.min_count) | pl.col("shape").is_in(PROPER_KINDS).any()
        ordered = self.sightings.filter(wanted.over("key")).sort("key", maintain_order=True)
        rows = ordered.select("key", "pair", "shape", *Sighting._fields).iter_rows()
        return {key: own for key, group in groupby(rows, itemgetter(0)) if (own := self._senses(key, list(group)))}


def _whole(entries: dict[str, list[Sense]], language: str) -> Iterator[list[Sense]]:
    """Without a phrase's senses that are only the usual translation of one end of it."""
    for key, senses in entries.items():
        words = key.split(" ")
        ends = [words[0], words[-1], " ".join(words[1:]), " ".join(words[:-1])] if words[1:] else []
        usual = [entries[end][0] for end in ends if end in entries and senses[0].kind not in _LISTED]
        halves = {sense_key(end.target, language) for end in usual if end.count > 2 * senses[0].count}
        if kept := [sense for sense in senses if sense_key(sense.target, language) not in halves]:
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
            distinct.setdefault(sense_key(sense.target, language), sense)
        yield [replace(sense, source=best.source, score=best.score) for sense in distinct.values()]


def build_glossary(training: pl.DataFrame, languages: Languages, settings: TermSettings) -> list[Sense]:
    """The mined senses, the best terms first. The table's order doesn't matter."""
    miner = _Miner(training.sort("id"), languages, settings)
    whole = _whole(miner.entries(), miner.languages[1])
    entries: Iterable[list[Sense]] = (
        own for own in whole if own[0].score >= _LEAST_SCORE or own[0].kind in PROPER_KINDS
    )
    if settings.mining_side(languages) == "target":
        entries = _gathered(_turned(entries), lambda term: base_key(term, languages.source), languages.target)
    entries = _gathered(entries, term_key, languages.target)
    return [sense for own in sorted(entries, key=lambda own: (-own[0].score, own[0].source)) for sense in own]
