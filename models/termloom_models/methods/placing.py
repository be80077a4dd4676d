"""Finding where terms stand in a sentence or in its translation, and encoding the text around them."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from termloom_data.glossary.term import Term
from termloom_data.matching.matcher import TermMatcher
from termloom_data.text.placeholders import cuts_placeholder
from termloom_data.text.spans import Span, overlaps
from termloom_data.text.tokens import continues_word
from termloom_models.vocab.vocabulary import SideName, Vocabulary


class Place(NamedTuple):
    start: int
    end: int
    term: Term


def _source_spans(sentence: str, term: Term) -> list[Span]:
    """Find the term at its given start, or else as whole words, or else as the start of a longer word."""
    if term.start is not None and sentence.startswith(term.source, term.start):
        return [(term.start, term.start + len(term.source))]
    whole = [(match.start, match.end) for match in TermMatcher([term.source]).find(sentence)]
    longer = regex.finditer(rf"(?<!\w){regex.escape(term.source)}\p{{Ll}}*", sentence, regex.IGNORECASE)
    return whole or [match.span() for match in longer if not cuts_placeholder(sentence, *match.span())]


def find_in_source(sentence: str, terms: Sequence[Term]) -> tuple[list[Place], list[Term]]:
    """Return the terms' places from left to right, and the terms that have none.

    Where two terms overlap, the longer one gets the place.
    """
    placed: list[Place] = []
    unplaced = []
    for term in sorted(terms, key=lambda term: -len(term.source)):
        spans = _source_spans(sentence, term)
        free = [Place(*span, term) for span in spans if not overlaps(span, (place[:2] for place in placed))]
        placed += free
        if not free:
            unplaced.append(term)
    return sorted(placed, key=lambda place: place.start), unplaced


def substitute(sentence: str, replaced: Sequence[Place], terms: Sequence[Term]) -> tuple[str, list[Term]]:
    """Write the translations into these places. Return the new sentence, and the terms as they stand in it."""
    replaced = sorted(replaced)
    moved = []
    for term in terms:
        starts: list[int | None] = [place.start for place in replaced if place.term == term]
        source = term.target if starts else term.source
        for start in starts or [term.start]:
            before = (place for place in replaced if place.end <= (start or 0))
            shift = sum(len(place.term.target) - (place.end - place.start) for place in before)
            moved.append(term._replace(source=source, start=start and start + shift))
    for start, end, term in reversed(replaced):
        sentence = sentence[:start] + term.target + sentence[end:]
    return sentence, moved


def _inside_word(text: str, index: int) -> bool:
    return index > 0 and continues_word(text[index - 1]) and continues_word(text[index : index + 1])


def _whole_word_spans(text: str, phrase: str) -> list[Span]:
    spans = [(start, start + len(phrase)) for start in range(len(text) + 1) if text.startswith(phrase, start)]
    return [(start, end) for start, end in spans if not _inside_word(text, start) and not _inside_word(text, end)]


def find_in_target(sentence: str, target: str, terms: Sequence[Term]) -> list[Place]:
    """Return the places, from left to right, of the terms that the translation has.

    Of several places, a term takes the one that is nearest to its relative position in the source.
    """
    placed: list[Place] = []
    for term in sorted(terms, key=lambda term: -len(term.target)):
        expected = (term.start or 0) * len(target) / max(len(sentence), 1)
        spans = (span for sense in term.senses for span in _whole_word_spans(target, sense))
        if free := [span for span in spans if not overlaps(span, (place[:2] for place in placed))]:
            placed.append(Place(*min(free, key=lambda span: abs(span[0] - expected)), term))
    return sorted(placed, key=lambda place: place.start)


def encode_span(vocabulary: Vocabulary, text: str, start: int, end: int, side: SideName) -> list[int]:
    """Encode a part of a text. The parts of a target, one after another, decode to that target."""
    if side == "target" and not vocabulary.spaced_target:
        return vocabulary.encode(text[start:end], side)
    joined = start > 0 and " " not in text[start - 1 : start + 1]
    return vocabulary.encode(text[start:end].strip(), side, joined)


def encode_around(vocabulary: Vocabulary, text: str, places: Sequence[Place], side: SideName) -> list[list[int]]:
    """Encode the fragments of text before, between and after the places."""
    starts, ends = [0, *(place.end for place in places)], [*(place.start for place in places), len(text)]
    return [encode_span(vocabulary, text, *span, side) for span in zip(starts, ends, strict=True)]
