"""Where terms stand in a sentence or in its translation, and the subwords of the text around them."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import regex

from termloom_data.glossary.term import Term
from termloom_data.matching.matcher import TermMatcher
from termloom_data.text.normalisation import cuts_placeholder
from termloom_data.text.tokens import continues_word
from termloom_models.vocab.vocabulary import Side, Vocabulary


class Place(NamedTuple):
    start: int
    end: int
    term: Term


def _free(start: int, end: int, taken: Sequence[Place]) -> bool:
    return all(end <= place.start or place.end <= start for place in taken)


def _places(sentence: str, term: Term) -> list[tuple[int, int]]:
    """Where the term stands: where we were told, or as whole words, or as the start of a longer form."""
    if term.start is not None and sentence.startswith(term.source, term.start):
        return [(term.start, term.start + len(term.source))]
    whole = [(match.start, match.end) for match in TermMatcher([term.source]).find(sentence)]
    longer = regex.finditer(rf"(?<!\w){regex.escape(term.source)}\p{{Ll}}*", sentence, regex.IGNORECASE)
    return whole or [found.span() for found in longer if not cuts_placeholder(sentence, *found.span())]


def in_source(sentence: str, terms: Sequence[Term]) -> tuple[list[Place], list[Term]]:
    """The terms' places from left to right, a longer term winning; and the terms that have none."""
    placed: list[Place] = []
    unplaced = []
    for term in sorted(terms, key=lambda term: -len(term.source)):
        free = [Place(*span, term) for span in _places(sentence, term) if _free(*span, placed)]
        placed += free
        if not free:
            unplaced.append(term)
    return sorted(placed, key=lambda place: place.start), unplaced


def substitute(sentence: str, hidden: Sequence[Place], terms: Sequence[Term]) -> tuple[str, list[Term]]:
    """The sentence with these places' translations written into it, and all the terms as they then stand."""
    hidden = sorted(hidden)
    moved = []
    for term in terms:
        own = [place for place in hidden if place.term == term]
        starts: list[int | None] = [place.start for place in own]
        for start in starts or [term.start]:
            shift = sum(len(p.term.target) - (p.end - p.start) for p in hidden if p.end <= (start or 0))
            source = term.target if own else term.source
            moved.append(term._replace(source=source, start=start and start + shift))
    for start, end, term in reversed(hidden):
        sentence = sentence[:start] + term.target + sentence[end:]
    return sentence, moved


def _occurrences(text: str, phrase: str) -> Iterator[tuple[int, int]]:
    def cuts_word(at: int) -> bool:
        return at > 0 and continues_word(text[at - 1]) and continues_word(text[at : at + 1])

    start = text.find(phrase)
    while start >= 0:
        if not cuts_word(start) and not cuts_word(start + len(phrase)):
            yield start, start + len(phrase)
        start = text.find(phrase, start + 1)


def in_target(sentence: str, target: str, terms: Sequence[Term]) -> list[Place]:
    """The places of the terms that the translation has. Of several, a term takes the one most like its own."""
    placed: list[Place] = []
    for term in sorted(terms, key=lambda term: -len(term.target)):
        expected = (term.start or 0) * len(target) / max(len(sentence), 1)
        spans = [span for sense in term.senses for span in _occurrences(target, sense) if _free(*span, placed)]
        if spans:
            placed.append(Place(*min(spans, key=lambda span: abs(span[0] - expected)), term))
    return sorted(placed, key=lambda place: place.start)


def piece(vocabulary: Vocabulary, text: str, start: int, end: int, side: Side) -> list[int]:
    """The subwords of a part of a text. A target's parts, one after another, decode to the target."""
    if side == "target" and not vocabulary.spaced_target:
        return vocabulary.encode(text[start:end], side)
    joined = start > 0 and " " not in text[start - 1 : start + 1]
    return vocabulary.encode(text[start:end].strip(), side, joined)


def between(vocabulary: Vocabulary, text: str, places: Sequence[Place], side: Side) -> list[list[int]]:
    """The subwords before, between and after the places."""
    starts, ends = [0, *(place.end for place in places)], [*(place.start for place in places), len(text)]
    return [piece(vocabulary, text, *span, side) for span in zip(starts, ends, strict=True)]


def splice(
    vocabulary: Vocabulary, sentence: str, terms: Sequence[Term], marked: Callable[[list[int], Term], list[int]]
) -> tuple[int, ...]:
    """A whole source, with `marked` of each term's subwords in the term's place."""
    placed, unplaced = in_source(sentence, terms)
    # A term that the sentence doesn't show is still required, so it goes in front.
    ids = [id_ for term in unplaced for id_ in marked(vocabulary.encode(term.source, "source"), term)]
    *fragments, last = between(vocabulary, sentence, placed, "source")
    for fragment, (start, end, term) in zip(fragments, placed, strict=True):
        ids += [*fragment, *marked(piece(vocabulary, sentence, start, end, "source"), term)]
    return tuple(vocabulary.frame(ids + last))
