"""The corpus glossary: every term with its senses, counted over the training pairs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from itertools import groupby

import polars as pl

from termloom_data.formats.glossary import Sense
from termloom_data.languages import Languages
from termloom_data.terms.citation import cited
from termloom_data.terms.entries import Example, is_plain, make_senses
from termloom_data.terms.folding import base_key, fold
from termloom_data.terms.forms import inflection, sense_key
from termloom_data.terms.senses import Sighting, Tally, tally, true_case
from termloom_data.terms.settings import TermSettings
from termloom_data.terms.termhood import Termhood
from termloom_data.text import WORD_PATTERN

VERSION = 2
_LISTED = ("glossary", "title", "idiom")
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


def _in_base_form(key: str, senses: list[Sense], adjective: bool, languages: tuple[str, str]) -> list[Sense]:
    """Where the corpus has only inflected forms. The two sides change together or not at all."""
    term = senses[0].source
    base = term if term.lower() == key else cited(term, languages[0], adjective)
    translations = [cited(sense.target, languages[1], adjective) for sense in senses]
    if base is None or (base != term and translations[0] is None):
        return senses
    return [replace(s, source=base, target=t or s.target) for s, t in zip(senses, translations, strict=True)]


def _entries(
    training: pl.DataFrame, side: str, languages: Languages, min_count: int
) -> Iterator[tuple[str, list[Sense]]]:
    """Each term's key and senses, with the side that terms are mined from as their source."""
    other = "target" if side == "source" else "source"
    language, other_language = languages.sides[side], languages.sides[other]
    examples: list[Example] = training.select(side, other).rows()
    places = training.select("sightings").with_row_index("pair").filter(pl.col("sightings").list.len() > 0)
    sightings = fold(places.explode("sightings").unnest("sightings"), language)
    termhood = Termhood(
        sightings, int(training[side].str.count_matches(WORD_PATTERN).sum()), language, other_language
    )
    proper = pl.col("shape").is_in([*_LISTED, "entity"])
    sightings = sightings.filter(((pl.len() >= min_count) | proper.any()).over("key")).sort(
        "key", maintain_order=True
    )
    for key, group in groupby(
        sightings.select("key", "pair", "shape", *Sighting._fields).iter_rows(), lambda r: r[0]
    ):
        rows = list(group)
        seen = [(Sighting(*row[3:]), row[1]) for row in rows]
        term = _headword(key, [sighting for sighting, _ in seen], language)
        shapes = Counter(row[2] for row in rows)
        kind = _kind(shapes, term)
        listed = {row[1] for row in rows if row[2] in _LISTED}
        tallies = [
            own
            for place, own in enumerate(tally(seen, other_language))
            if _firm(own, 1 if kind == "entity" and not place else min_count)
            or any(p in listed for _, p in own.seen)
        ]
        if tallies:
            senses = make_senses(
                term,
                is_plain(term, language),
                tallies,
                examples,
                other_language,
                kind,
                termhood.score(key, tallies),
            )
            if kind not in (*_LISTED, "entity"):
                senses = _in_base_form(
                    key, senses, 2 * shapes["adjective"] > len(rows), (language, other_language)
                )
            yield key, senses


def _whole(entries: dict[str, list[Sense]], language: str) -> Iterator[list[Sense]]:
    """Without the senses of a phrase that translate only its first or last word, or only the rest of it."""
    best = {key: sense_key(senses[0].target, language) for key, senses in entries.items()}
    for key, senses in entries.items():
        words = key.split(" ")
        parts = [words[0], words[-1], " ".join(words[1:]), " ".join(words[:-1])] if words[1:] else []
        halves = {best.get(part) for part in parts} if senses[0].kind not in _LISTED else set()
        if kept := [sense for sense in senses if sense_key(sense.target, language) not in halves]:
            score = round(senses[0].score * min(kept[0].count / senses[0].count, 1), 3)
            yield [replace(sense, score=score) for sense in kept]


def _turned(entries: Iterator[list[Sense]], language: str) -> Iterator[list[Sense]]:
    """Entries that were mined from the target side, gathered under their source terms."""
    by_source = defaultdict(list)
    for senses in entries:
        for s in senses:
            score = round(s.score * s.count / max(own.count for own in senses), 3)
            turned = Sense(
                s.target, s.source, s.status, s.kind, s.count, score, s.example_target, s.example_source
            )
            by_source[base_key(s.target, language)].append(turned)
    for senses in by_source.values():
        senses.sort(key=lambda sense: (-sense.count, -sense.score, sense.target))
        yield [replace(sense, source=senses[0].source, score=senses[0].score) for sense in senses]


def build_glossary(training: pl.DataFrame, languages: Languages, settings: TermSettings) -> list[Sense]:
    """The mined senses, the best terms first. The table's order doesn't matter."""
    side = settings.mining_side(languages)
    mined = dict(_entries(training.sort("id"), side, languages, settings.min_count))
    entries = _whole(mined, languages.target if side == "source" else languages.source)
    if side == "target":
        entries = _turned(entries, languages.source)
    return [sense for own in sorted(entries, key=lambda own: (-own[0].score, own[0].source)) for sense in own]
