"""Where a translation has a term's translation: as it is listed, inflected, or inside a compound."""

from collections.abc import Iterator
from typing import NamedTuple

from termloom_data.matching.matcher import TermMatcher
from termloom_data.morphology import morphology_of
from termloom_data.text.spans import overlaps
from termloom_data.text.tokens import tokens_of


class Rendering(NamedTuple):
    start: int
    end: int
    apart: bool = False
    """Whether it is a verb whose particle stands further on."""


def _in_compounds(text: str, phrase: str, language: str) -> Iterator[Rendering]:
    words = [(start, text[start:end]) for start, end, _ in tokens_of(text)]
    listed = [phrase[start:end] for start, end, _ in tokens_of(phrase)]
    for first in range(len(words) - len(listed) + 1):
        spans = []
        for index, ((at, word), own) in enumerate(zip(words[first:], listed, strict=False)):
            opens = own.islower() and not text[:at].rstrip()[-1:].isalnum()  # Its capital says nothing.
            if own.casefold() in morphology_of(language).headwords(word) | morphology_of(language).headwords(
                word.lower() if opens else word
            ):
                spans.append((at, at + len(word)))
                continue
            if not (span := morphology_of(language).find_in_word(word, own, index == 0, index == len(listed) - 1)):
                break
            spans.append((at + span[0], at + span[1]))
        else:
            yield Rendering(spans[0][0], spans[-1][1])


def renderings(text: str, phrase: str, language: str, as_listed: bool = False) -> list[Rendering]:
    """The phrase's places, the plainest first. `as_listed` finds no other form, and so loads no dictionary."""
    found = [Rendering(start, end) for start, end, _ in TermMatcher([phrase]).find(text)]
    if as_listed or not phrase.strip():
        return found
    inflected = (Rendering(start, end) for start, end, _ in TermMatcher([phrase], language).find(text))
    for own in (
        *inflected,
        *_in_compounds(text, phrase, language),
        *(Rendering(*span, apart=True) for span in morphology_of(language).find_split_verb(text, phrase)),
    ):
        if not overlaps(own, found):
            found.append(own)
    return found
