"""Consistency: how often a term gets its most frequent translation, whether or not that is the right one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import mean
from typing import NamedTuple

from termloom_data.glossary.term import Term
from termloom_data.morphology import morphology_of
from termloom_data.text.tokens import term_key, tokens_of
from termloom_models.metrics.matching import Tokens, assign_hits

Align = Callable[[Sequence[tuple[list[str], list[str]]]], Sequence[Sequence[tuple[int, int]]] | None]
"""From pairs of word lists to each pair's links. It returns None if no aligner is available."""


class TranslatedTerm(NamedTuple):
    """One occurrence of a term. Its translation is None if no word of the output translates it."""

    sentence: int
    term: str
    translation: str | None


def _words(text: str) -> list[str]:
    return [text[start:end] for start, end, _ in tokens_of(text)]


def _aligned_words(source: str, output: str, term: Term, links: Sequence[tuple[int, int]]) -> str:
    """Return the words of the output that are linked to the term."""
    start_is_right = term.start is not None and source.startswith(term.source, term.start)
    start = term.start if start_is_right and term.start else source.lower().find(term.source.lower())
    in_term = {
        i for i, word in enumerate(tokens_of(source)) if -len(term.source) < start - word.start < len(word.term)
    }
    linked = {j for i, j in links if i in in_term}
    return " ".join(word for j, word in enumerate(_words(output)) if j in linked)


def translated_terms(
    sources: Sequence[str],
    outputs: Sequence[str],
    terms: Sequence[Sequence[Term]],
    language: str,
    align: Align | None,
) -> list[TranslatedTerm] | None:
    """Find each occurrence's translation: the listed sense that the output has, or else the aligned words.

    Return None if that needs an aligner and there is none.
    """
    morphology, translated, missed = morphology_of(language), [], defaultdict(list)
    for index, (source, output, listed) in enumerate(zip(sources, outputs, terms, strict=True)):
        present = [term for term in listed if term.source.lower() in source.lower()]
        for term, hit in zip(present, assign_hits(Tokens.of(output, language), present, language), strict=True):
            sense = hit.sense if hit else next((s for s in term.senses if s.lower() in output.lower()), None)
            if sense:
                translated.append(TranslatedTerm(index, term_key(term.source), morphology.sense_key(sense)))
            else:
                missed[term_key(term.source)].append((index, term))
    # If a term is missed only once, no other occurrence can have the same translation. So that needs no alignment.
    to_align = sorted(
        {i for misses in missed.values() if len(misses) > 1 for i, _ in misses if outputs[i].strip()}
    )
    pairs = [(_words(sources[i]), _words(outputs[i])) for i in to_align]
    if (aligned := (align and align(pairs)) if pairs else []) is None:
        return None
    links = dict(zip(to_align, aligned, strict=True))
    return translated + [
        TranslatedTerm(
            i, key, morphology.sense_key(_aligned_words(sources[i], outputs[i], term, links.get(i, ()))) or None
        )
        for key, misses in missed.items()
        for i, term in misses
    ]


def consistency(occurrences: Iterable[TranslatedTerm]) -> float | None:
    by_term: dict[str, Counter[object]] = defaultdict(Counter)
    for _, term, translation in occurrences:
        by_term[term][translation or object()] += 1  # Two omissions don't count as the same translation.
    return 100 * mean(max(counts.values()) / counts.total() for counts in by_term.values()) if by_term else None
