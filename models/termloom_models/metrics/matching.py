"""Finding a sentence's terms in a translation, for term success, exact match, CSR and window overlap."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from termloom_data.glossary.term import Term
from termloom_data.morphology import morphology_of
from termloom_data.text.normalisation import tidy
from termloom_data.text.tokens import tokens_of


class Tokens(NamedTuple):
    """A text's words, punctuation marks and Chinese characters, in folded case."""

    surface: tuple[str, ...]
    lemmas: tuple[str, ...]

    @staticmethod
    @lru_cache(maxsize=4096)
    def of(text: str, language: str) -> "Tokens":
        tokens, morphology = tokens_of(text), morphology_of(language)
        lemmas = (morphology.lemma(text[start:end]).casefold() for start, end, _ in tokens)
        return Tokens(tuple(token.term for token in tokens), tuple(lemmas))


class TermRange(NamedTuple):
    """The range of tokens where a sense of a term stands, as it is written or by its lemmas."""

    start: int
    end: int
    by_surface: bool
    sense: str


def _fold(text: str) -> str:
    return tidy(text).lower()


def _is_substring(sense: str, output: str, language: str | None) -> bool:
    if _fold(sense) in _fold(output):
        return True
    if not language:
        return False
    return " ".join(Tokens.of(sense, language).lemmas) in " ".join(Tokens.of(output, language).lemmas)


def term_counts(source: str, output: str, terms: Sequence[Term], language: str | None = None) -> tuple[int, int]:
    """Return how many of the terms that are in the source are in the output too, and how many there are.

    Given the output's language, a term is also looked for among the lemmas.
    """
    distinct = {tuple(map(_fold, (term.source, *term.senses))): term for term in terms}.values()
    met = [
        any(_is_substring(sense, output, language) for sense in term.senses)
        for term in distinct
        if _fold(term.source) in _fold(source)
    ]
    return sum(met), len(met)


def term_success(
    sources: Sequence[str], outputs: Sequence[str], terms: Sequence[Sequence[Term]], language: str | None = None
) -> tuple[float | None, int]:
    """Return the percentage of terms that are in their outputs, or None without terms, and the number of terms.

    This is the measure of WMT23 and WMT25. VARCO-MT calls it CSR.
    """
    counts = [term_counts(*sentence, language) for sentence in zip(sources, outputs, terms, strict=True)]
    total = sum(total for _, total in counts)
    return (100 * sum(met for met, _ in counts) / total if total else None), total


def hits(text: Tokens, term: Term, language: str) -> Iterator[TermRange]:
    """Yield each place where a sense of the term stands as it is written, and then each where its lemmas do."""
    for tokens, by_surface in ((text.surface, True), (text.lemmas, False)):
        for sense in term.senses:
            wanted = Tokens.of(sense, language).surface if by_surface else Tokens.of(sense, language).lemmas
            for start in range(len(tokens) - len(wanted) + 1):
                if wanted and tokens[start : start + len(wanted)] == wanted:
                    yield TermRange(start, start + len(wanted), by_surface, sense)


def assign_hits(text: Tokens, terms: Sequence[Term], language: str) -> list[TermRange | None]:
    """Give each term a different place, or None if none is left. All surface matches go before those by lemma."""
    choices = [list(hits(text, term, language)) for term in terms]
    assigned: list[TermRange | None] = [None] * len(terms)
    for by_surface in (True, False):
        for index in sorted(range(len(terms)), key=lambda index: len(choices[index])):
            taken = {hit[:2] for hit in assigned if hit}
            free = (hit for hit in choices[index] if hit.by_surface == by_surface and hit[:2] not in taken)
            assigned[index] = assigned[index] or next(free, None)
    return assigned


def _is_word(token: str) -> bool:
    return any(map(str.isalnum, token))


def has_words(text: Tokens, sense: str, language: str) -> bool:
    """Return whether the text has every word of the sense, in any order. This is D-LCNMT's CSR."""
    tokens = list(zip(*Tokens.of(sense, language), strict=True))
    words = [(surface, lemma) for surface, lemma in tokens if _is_word(surface)] or tokens
    return all(surface in text.surface or lemma in text.lemmas for surface, lemma in words)


def _window(text: Tokens, hit: TermRange, size: int) -> Counter[str]:
    before, after = (list(filter(_is_word, side)) for side in (text.surface[: hit.start], text.surface[hit.end :]))
    return Counter(before[-size:] + after[:size])


def window_overlap(
    reference: Tokens, place: TermRange, output: Tokens, found: Sequence[TermRange], size: int
) -> float | None:
    """Return the share of the words around a term in the reference that are around it in the output (Alam et al.).

    The best of the output's hits counts. A missing term scores 0, and one that is the whole reference None.
    """
    wanted = _window(reference, place, size)
    shared = max(((wanted & _window(output, hit, size)).total() for hit in found), default=0)
    return shared / wanted.total() if wanted else None
