"""From the places where a term stands to its senses."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import regex

from termloom_data.mining.projection import is_grammar, project
from termloom_data.mining.spans import Side
from termloom_data.morphology import morphology_of
from termloom_data.text.languages import in_latin

_USUAL = 0.6
"""A word that comes with a translation in this share of its sightings is part of it."""
_COPY = 0.2
"""The vote of a term left untranslated. Copies align perfectly, and would outvote the translation."""
_FOREIGN_COPY = 0.07
"""The vote of such a term where it is no name, and the other language has another script."""
_OTHER_FORM = 0.3
_PIECE = 0.35
_LEAST_SHARE = 0.05
"""Of the best sense's votes. A rarer translation is mostly a slip of the aligner."""
_SENTENCE_START = regex.compile(r"(?r)(?:^|[.!?:;>]\s)[^\p{L}\p{N}]*$")
"""Matched backwards, from where a term starts."""


class Sighting(NamedTuple):
    """One place where a term stands."""

    term: str
    translation: str
    """Empty if the links show none."""
    weight: float
    wider: list[str]
    term_cased: bool
    """Whether the term's capitals are its own, and not those of a heading or of the start of a sentence."""
    translation_cased: bool
    bare: bool = True
    """Whether no article or preposition governs the translation, so that it stands in its cited form."""


def _cased(side: Side, span: range) -> bool:
    if not side.spelled(span)[0].isupper():
        return True
    before = side.text[: side.starts[span[0]]]
    if _SENTENCE_START.match(before):
        return False
    return any(word.islower() and not minor for word, minor in zip(side.words, side.minor, strict=True))


def sight(span: range, here: Side, there: Side) -> Sighting:
    term, cased = here.spelled(span), _cased(here, span)
    if not (found := project(span, here, there)):
        return Sighting(term, "", 0.0, [], cased, False)
    texts = map(there.spelled, (found.span, *found.wider))
    translation, *wider = map(morphology_of(there.language).trim, texts)
    if translation == term:
        wider = []
    before = found.span[0] - 1
    bare = before < 0 or there.marks[before] or not is_grammar(there, before)
    return Sighting(term, translation, found.weight, wider, cased, _cased(there, found.span), bare)


def true_case(spellings: Sequence[tuple[str, bool]], language: str) -> str:
    """Of spellings that differ in case alone, each with whether its capitals are its own, the right one."""
    if own := Counter(text for text, cased in spellings if cased):
        return max(
            own, key=lambda text: (own[text] / (3 if text[0].isupper() and text[1:2].islower() else 1), text)
        )
    seen = Counter(text for text, _ in spellings)
    return morphology_of(language).true_case(max(seen, key=lambda text: (seen[text], text)))


@dataclass
class Tally:
    """The evidence for one sense."""

    votes: float = 0.0
    seen: list[tuple[Sighting, int]] = field(default_factory=list)
    """Each sighting, with the number of its pair."""

    @property
    def count(self) -> int:
        return len({pair for _, pair in self.seen})

    def spelling(self, term: str, plain: bool, language: str) -> str:
        """The attested form that suits the term's form. `plain` says that the term is a base form."""
        same_form = [s for s, _ in self.seen if s.term.lower() == term.lower()]
        weights: dict[str, float] = defaultdict(float)
        for s in (s for s, _ in self.seen) if plain or not same_form else same_form:
            same = s.term.lower() == term.lower()
            weights[s.translation.lower()] += (s.weight + 0.05) * (1 if same else 0.1) * (1 if s.bare else 0.3)
        distances = {
            s.translation.lower(): morphology_of(language).inflection(s.translation) for s, _ in self.seen
        }
        best = max(weights, key=lambda form: (weights[form] * (0.4 if plain else 0.8) ** distances[form], form))
        return true_case(
            [(s.translation, s.translation_cased) for s, _ in self.seen if s.translation.lower() == best], language
        )


@lru_cache(maxsize=100_000)
def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def is_copy(sighting: Sighting) -> bool:
    """In any number or case: English plurals often stay in Chinese text as singulars."""
    own, other = _letters(sighting.term), _letters(sighting.translation)
    return own in (other, f"{other}s") or other == f"{own}s"


def _vote(sighting: Sighting, language: str, form: str | None) -> float:
    vote = sighting.weight * (_OTHER_FORM if form and sighting.term.lower() != form.lower() else 1)
    if is_copy(sighting):
        common_word = sighting.translation.isascii() and sighting.translation.islower()
        vote *= _FOREIGN_COPY if common_word and not in_latin(language) else _COPY
    return vote


def _completed(seen: Sequence[tuple[Sighting, int]], key: Callable[[str], str]) -> list[tuple[Sighting, int]]:
    """Each translation with the unlinked words that usually stand beside it."""
    options = [{key(text): text for text in (s.translation, *s.wider)} for s, _ in seen]
    support = Counter(name for own in options for name in own)
    linked = Counter(key(s.translation) for s, _ in seen)
    completed = []
    for (sighting, pair), own in zip(seen, options, strict=True):
        needed = _USUAL * support[key(sighting.translation)]
        usual = [
            text
            for name, text in own.items()
            # One Chinese character is an affix, which an aligner often leaves out.
            if support[name] >= max(needed, 2 if linked[name] or text[1:] == sighting.translation else 4)
        ]
        completed.append((sighting._replace(translation=max(usual, key=len, default=sighting.translation)), pair))
    return completed


def _is_variant(key: str, votes: float, better: str, better_votes: float) -> bool:
    """A rare piece or compound of a better sense is no sense of its own: `Hauptpasswort` for `password`."""
    return (better in key or key in better) and votes < _PIECE * better_votes


def tally(seen: Sequence[tuple[Sighting, int]], language: str, form: str | None = None) -> list[Tally]:
    """One term's senses, best first. Sightings of the term in another form than `form` count for less."""
    tallies: dict[str, Tally] = defaultdict(Tally)
    translated = [(sighting, pair) for sighting, pair in seen if sighting.translation]
    for sighting, pair in _completed(translated, lambda text: morphology_of(language).sense_key(text)):
        own = tallies[morphology_of(language).sense_key(sighting.translation)]
        own.seen.append((sighting, pair))
        own.votes += _vote(sighting, language, form)
    ranked = sorted(((key, own.votes) for key, own in tallies.items()), key=lambda s: (-round(s[1], 6), s[0]))
    ranked = [sense for sense in ranked if sense[1] >= _LEAST_SHARE * ranked[0][1]]
    return [
        tallies[sense[0]]
        for at, sense in enumerate(ranked)
        if not any(_is_variant(*sense, *better) for better in ranked[:at])
    ]
