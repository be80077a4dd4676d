"""Finding a term's translation in a translated sentence: as it is listed, inflected, or inside a compound."""

from collections.abc import Iterator
from typing import NamedTuple

from termloom_data.matching.matcher import TermMatcher
from termloom_data.morphology import Morphology, morphology_of
from termloom_data.text.spans import overlaps
from termloom_data.text.tokens import tokens_of


class Rendering(NamedTuple):
    """A place where a translation has a term, in any form."""

    start: int
    end: int
    apart: bool = False
    """Whether it is a verb whose particle stands further on."""


def _in_compounds(text: str, phrase: str, morphology: Morphology) -> Iterator[Rendering]:
    """Yield the places where the phrase's first or last word may be part of a longer word."""
    words = [(start, text[start:end]) for start, end, _ in tokens_of(text)]
    listed = [phrase[start:end] for start, end, _ in tokens_of(phrase)]
    for first in range(len(words) - len(listed) + 1):
        spans = []
        for index, ((start, word), wanted) in enumerate(zip(words[first:], listed, strict=False)):
            opens_sentence = wanted.islower() and not text[:start].rstrip()[-1:].isalnum()
            headwords = morphology.headwords(word) | morphology.headwords(word.lower() if opens_sentence else word)
            if wanted.casefold() in headwords:
                spans.append((start, start + len(word)))
            elif part := morphology.find_in_word(word, wanted, index == 0, index == len(listed) - 1):
                spans.append((start + part[0], start + part[1]))
            else:
                break
        else:
            yield Rendering(spans[0][0], spans[-1][1])


def renderings(text: str, phrase: str, language: str, as_listed: bool = False) -> list[Rendering]:
    """Return the phrase's places in the text: as it is listed, then inflected, in compounds, and as a split verb.

    `as_listed` finds only the first kind, and so loads no dictionary.
    """
    places = [Rendering(start, end) for start, end, _ in TermMatcher([phrase]).find(text)]
    if as_listed or not phrase.strip():
        return places
    morphology = morphology_of(language)
    inflected = (Rendering(start, end) for start, end, _ in TermMatcher([phrase], language).find(text))
    split = (Rendering(*span, apart=True) for span in morphology.find_split_verb(text, phrase))
    for place in (*inflected, *_in_compounds(text, phrase, morphology), *split):
        if not overlaps(place, places):
            places.append(place)
    return places
