"""The corpus glossary: every term with its senses, counted over the training pairs."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from termloom_data.formats.glossary import Sense
from termloom_data.languages import Languages
from termloom_data.terms.candidates import PROPER_KINDS, Candidate
from termloom_data.terms.matcher import term_key
from termloom_data.terms.selection import select_terms
from termloom_data.terms.settings import TermSettings
from termloom_data.terms.stems import stem

VERSION = 1
_NOT_A_NOUN = 0.6
"""The weight of a term that is never a name or a noun phrase."""
_COPIED = 0.5
"""The weight of a term that is left untranslated: it is right, but tells a translator little."""


@dataclass
class Tally:
    """The evidence for one sense."""

    forms: Counter[tuple[str, str]] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    count: int = 0
    example: tuple[str, str] = ("", "")

    def add(self, source: str, target: str, kinds: Iterable[str], example: tuple[str, str]) -> None:
        self.forms[source, target] += 1
        self.kinds.update(kinds)
        self.count += 1
        if self.count == 1 or _example_rank(example, source) < _example_rank(self.example, source):
            self.example = example

    def kind(self) -> str:
        for kind in ("glossary", "title", "idiom"):
            if self.kinds[kind]:
                return kind
        # A tagger errs now and then, so its label must hold in half of the pairs.
        return next((k for k in ("entity", "noun_phrase") if 2 * self.kinds[k] >= self.count), "tfidf")

    def sense(self) -> Sense:
        # Among equally frequent forms, the one without capitals: they may only start a sentence.
        source, target = max(self.forms, key=lambda form: (self.forms[form], form))
        return Sense(source, target, "mined", self.kind(), self.count, 0.0, *self.example)


def _example_rank(example: tuple[str, str], term: str) -> tuple[int, tuple[str, str]]:
    """The best example has a clause's worth of context: neither the bare term nor a paragraph."""
    return abs(len(example[0].encode()) - len(term.encode()) - 40), example


def sense_key(target: str, language: str) -> str:
    """Equal for inflected forms of one translation."""
    return " ".join(stem(word, language) for word in term_key(target).split())


def _score(senses: Sequence[Sense], pairs_with_term: int, pairs: int) -> float:
    """TF-IDF of the term over the corpus, times how surely its best sense is its translation."""
    best = senses[0]
    seen = max(pairs_with_term, sum(sense.count for sense in senses))
    tfidf = math.log1p(best.count) * (1 + math.log((1 + pairs) / (1 + min(seen, pairs))))
    weight = (_NOT_A_NOUN if best.kind == "tfidf" else 1) * (_COPIED if _is_copy(best) else 1)
    return round(tfidf * weight * best.count / (seen + 1), 3)


def _is_copy(sense: Sense) -> bool:
    return term_key(sense.source) == term_key(sense.target)


def ranked(tallies: Iterable[Tally]) -> list[Sense]:
    """One term's senses, best first."""
    senses = (tally.sense() for tally in tallies)
    return sorted(senses, key=lambda sense: (-sense.count, _is_copy(sense), len(sense.target), sense.target))


def _with_termbase(mined: dict[str, list[Sense]], termbase: Sequence[Sense], language: str) -> list[Sense]:
    """The user's senses stand first among their term's, and their terms first in the glossary."""
    own: dict[str, list[Sense]] = defaultdict(list)
    for sense in termbase:
        key, wanted = term_key(sense.source), sense_key(sense.target, language)
        same = [found for found in mined.get(key, []) if sense_key(found.target, language) == wanted]
        for found in same:
            mined[key].remove(found)
            sense = replace(found, source=sense.source, target=sense.target, status=sense.status, kind=sense.kind)
        if sense.status != "rejected":
            own[key].append(sense)
    first = [sense for key, senses in own.items() for sense in (*senses, *mined.pop(key, []))]
    rest = sorted(filter(None, mined.values()), key=lambda senses: (-senses[0].score, senses[0].source))
    return first + [sense for senses in rest for sense in senses]


def build_glossary(
    training: pl.DataFrame,
    statistics: pl.DataFrame,
    termbase: Sequence[Sense],
    languages: Languages,
    settings: TermSettings,
) -> list[Sense]:
    tallies: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
    chosen: set[str] = set()
    pairs_with = dict(statistics.select("stems", "pairs").iter_rows())
    occurrences: dict[tuple[str, str], int] = {}
    for pair, proper, phrases in select_terms(training, statistics, settings):
        chosen.update(term_key(term.source) for term in (*proper, *phrases))
        # A term's senses are counted wherever it is aligned, whatever its TF-IDF in that sentence.
        found: dict[tuple[str, str], list[Candidate]] = defaultdict(list)
        for candidate in (Candidate(**values) for values in pair["candidates"]):
            found[term_key(candidate.source), sense_key(candidate.target, languages.target)].append(candidate)
        for (term, sense), same in found.items():
            example = pair["source"], pair["target"]
            tallies[term][sense].add(same[0].source, same[0].target, {c.kind for c in same}, example)
            known = (pairs_with.get(c.stems, 0) for c in same)
            occurrences[term, sense] = max(occurrences.get((term, sense), 0), *known)

    mined = {}
    for term in chosen:
        senses = ranked(tallies[term].values())
        kept = [sense for sense in senses if sense.count >= settings.min_count or sense.kind in PROPER_KINDS]
        if kept:
            seen = occurrences[term, sense_key(senses[0].target, languages.target)]
            score = _score(senses, seen, len(training))
            mined[term] = [replace(sense, source=kept[0].source, score=score) for sense in kept]
    return _with_termbase(mined, termbase, languages.target)
