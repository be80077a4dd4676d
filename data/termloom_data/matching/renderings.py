"""Where a translation has a term's translation: as it is listed, inflected, or inside a compound."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from termloom_data.matching.matcher import TermMatcher
from termloom_data.morphology.forms import dictionary_lemma
from termloom_data.morphology.inflections import is_known, listed_as
from termloom_data.text.spans import overlaps
from termloom_data.text.tokens import tokens_of

_COMPOUNDING = frozenset({"af", "da", "de", "et", "fi", "hu", "is", "nb", "nl", "nn", "no", "sv"})
_PARTICLES = {
    "de": "ab an auf aus bei bereit dar durch ein fest fort frei her herunter hinzu hoch mit nach um unter vor "
    "weg weiter wieder zu zurück zusammen",
    "nl": "aan af bij door in mee na om op over terug toe uit vast voor weg",
}
"""What a verb may leave at the end of its clause."""
_LINKS = ("", "s", "n", "es", "en", "e")
_SHORTEST_PART, _SURELY_A_PART = 3, 7
_CLAUSE_END = regex.compile(r"\s*(?:$|[^\w\s-]|(?:und|oder|en|of)\b)")


class Rendering(NamedTuple):
    start: int
    end: int
    apart: bool = False
    """Whether it is a verb whose particle stands further on."""


def _is_part(text: str, language: str) -> bool:
    """Whether the text can be what a compound has beside the term. `Artikel` doesn't hold `Art`."""
    bare = {text.removeprefix(link).removesuffix(other) for link in _LINKS for other in _LINKS}
    known = any(len(own) >= _SHORTEST_PART and is_known(own, language) for own in bare)
    borrowed = len(text) > _SHORTEST_PART and not known and is_known(text, "en")
    return known or borrowed or len(text) >= _SURELY_A_PART or text.isdecimal()


def _inside(word: str, listed: str, language: str, may_start: bool, may_end: bool) -> tuple[int, int] | None:
    """The listed word's place in a compound. `may_start` and `may_end` say where it may have more."""
    if language == "ko":  # Particles are written on to their noun.
        return (0, len(listed)) if may_end and word.startswith(listed) else None
    if language not in _COMPOUNDING or len(listed) < _SHORTEST_PART or len(word) < len(listed) + 2:
        return None
    folded, wanted = word.lower(), listed.lower()
    for start in range(len(word) - _SHORTEST_PART + 1 if may_start else 1):
        if folded[start : start + 1] != wanted[0] or (start and not _is_part(word[:start], language)):
            continue
        end = start + len(wanted)
        if folded.startswith(wanted, start) and may_end and word[end:] and _is_part(word[end:], language):
            return start, end
        if start and listed.casefold() in listed_as(listed[0] + word[start + 1 :], language):
            return start, len(word)
    return None


def _in_compounds(text: str, phrase: str, language: str) -> Iterator[Rendering]:
    words = [(start, text[start:end]) for start, end, _ in tokens_of(text)]
    listed = [phrase[start:end] for start, end, _ in tokens_of(phrase)]
    for first in range(len(words) - len(listed) + 1):
        spans = []
        for index, ((at, word), own) in enumerate(zip(words[first:], listed, strict=False)):
            opens = own.islower() and not text[:at].rstrip()[-1:].isalnum()  # Its capital says nothing.
            if own.casefold() in listed_as(word, language) | listed_as(word.lower() if opens else word, language):
                spans.append((at, at + len(word)))
                continue
            # A German verb with more before it is another verb: `mitteilen` is no `teilen`.
            grows = index == 0 and not (language == "de" and own.islower())
            if not (span := _inside(word, own, language, grows, index == len(listed) - 1)):
                break
            spans.append((at + span[0], at + span[1]))
        else:
            yield Rendering(spans[0][0], spans[-1][1])


def _split_verbs(text: str, verb: str, language: str) -> Iterator[Rendering]:
    for particle in _PARTICLES.get(language, "").split():
        if verb.startswith(particle) and dictionary_lemma(base := verb[len(particle) :], language) == base:
            words = tokens_of(text)
            ends = [own.start for own in words if own.term == particle and _CLAUSE_END.match(text, own.end)]
            for start, end, word in words:
                if ends and start < ends[-1] and base.casefold() in listed_as(word, language):
                    yield Rendering(start, end, apart=True)


def renderings(text: str, phrase: str, language: str, as_listed: bool = False) -> list[Rendering]:
    """The phrase's places, the plainest first. `as_listed` finds no other form, and so loads no dictionary."""
    found = [Rendering(start, end) for start, end, _ in TermMatcher([phrase]).find(text)]
    if as_listed or not phrase.strip():
        return found
    inflected = (Rendering(start, end) for start, end, _ in TermMatcher([phrase], language).find(text))
    for own in (*inflected, *_in_compounds(text, phrase, language), *_split_verbs(text, phrase, language)):
        if not overlaps(own, found):
            found.append(own)
    return found
