"""Finding a sentence's terms in a translation: exact match, CSR and window overlap (Alam et al.)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from termloom_data.glossary.term import Term
from termloom_data.morphology import morphology_of
from termloom_data.text.tokens import tokens_of, words_of


class Tokens(NamedTuple):
    """Words, marks and Chinese characters, in folded case."""

    surface: tuple[str, ...]
    lemmas: tuple[str, ...]

    @staticmethod
    @lru_cache(maxsize=4096)
    def of(text: str, language: str) -> "Tokens":
        found = tokens_of(text)
        lemmas = (morphology_of(language).lemma(text[start:end]).casefold() for start, end, _ in found)
        return Tokens(tuple(token.term for token in found), tuple(lemmas))


class Hit(NamedTuple):
    start: int
    end: int
    by_surface: bool
    sense: str


def _is_word(token: str) -> bool:
    return any(map(str.isalnum, token))


def word_count(text: str) -> int:
    return max(len(words_of(text)), 1)


def hits(text: Tokens, term: Term, language: str) -> Iterator[Hit]:
    """Where any sense stands as it is written, and then where its lemmas do."""
    for kind, tokens in enumerate(text):
        for sense in term.senses:
            wanted = Tokens.of(sense, language)[kind]
            for at in range(len(tokens) - len(wanted) + 1):
                if wanted and tokens[at : at + len(wanted)] == wanted:
                    yield Hit(at, at + len(wanted), not kind, sense)


def claim(text: Tokens, terms: Sequence[Term], language: str) -> list[Hit | None]:
    """A place for each term, if one is left. A surface match goes before any term's match by lemma."""
    found = [list(hits(text, term, language)) for term in terms]
    claimed: list[Hit | None] = [None] * len(terms)
    for by_surface in (True, False):
        for index in sorted(range(len(terms)), key=lambda index: len(found[index])):
            taken = {hit[:2] for hit in claimed if hit}
            free = (hit for hit in found[index] if hit.by_surface == by_surface and hit[:2] not in taken)
            claimed[index] = claimed[index] or next(free, None)
    return claimed


def has_words(text: Tokens, term: Term, language: str) -> bool:
    """D-LCNMT's CSR: every word of some sense is there, in any order."""
    for sense in term.senses:
        own = list(zip(*Tokens.of(sense, language), strict=True))
        words = [pair for pair in own if _is_word(pair[0])] or own
        if all(surface in text.surface or base in text.lemmas for surface, base in words):
            return True
    return False


def _window(text: Tokens, hit: Hit, size: int) -> Counter[str]:
    before, after = (list(filter(_is_word, side)) for side in (text.surface[: hit.start], text.surface[hit.end :]))
    return Counter(before[-size:] + after[:size])


def window_overlap(reference: Tokens, place: Hit, output: Tokens, found: Sequence[Hit], size: int) -> float | None:
    """The share of the reference's words around a term that stand around it in the output, where it does best.

    It is 0 for a term that the output lacks, and None for one that is the whole reference.
    """
    wanted = _window(reference, place, size)
    shared = max(((wanted & _window(output, hit, size)).total() for hit in found), default=0)
    return shared / wanted.total() if wanted else None
