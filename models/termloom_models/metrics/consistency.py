"""Consistency: how often a term gets its own most frequent translation, be that the right one or not."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import mean
from typing import NamedTuple

from termloom_data.glossary.term import Term
from termloom_data.morphology import morphology_of
from termloom_data.text.tokens import term_key, tokens_of
from termloom_models.metrics.matching import Tokens, claim

Align = Callable[[Sequence[tuple[list[str], list[str]]]], Sequence[Sequence[tuple[int, int]]] | None]
"""From pairs of word lists to each pair's links. None if there is no aligner to be had."""


class Rendering(NamedTuple):
    sentence: int
    term: str
    translation: str | None
    """None if no word of the output translates it."""


def _words(text: str) -> list[str]:
    return [text[start:end] for start, end, _ in tokens_of(text)]


def _read_off(source: str, output: str, term: Term, links: Sequence[tuple[int, int]], language: str) -> str | None:
    known = term.start is not None and source.startswith(term.source, term.start)
    start = term.start if known and term.start else source.lower().find(term.source.lower())
    own = {
        at for at, word in enumerate(tokens_of(source)) if -len(term.source) < start - word.start < len(word.term)
    }
    words = _words(output)
    return (
        morphology_of(language).sense_key(" ".join(words[j] for j in sorted({j for i, j in links if i in own})))
        or None
    )


def renderings(
    sources: Sequence[str],
    outputs: Sequence[str],
    terms: Sequence[Sequence[Term]],
    language: str,
    align: Align | None,
) -> list[Rendering] | None:
    """Each occurrence's translation: the listed sense that the output has, or else the words aligned with it.

    None if that needs an aligner, and there is none.
    """
    found, missed = [], defaultdict(list)
    for at, (source, output, own) in enumerate(zip(sources, outputs, terms, strict=True)):
        own = [term for term in own if term.source.lower() in source.lower()]
        for term, hit in zip(own, claim(Tokens.of(output, language), own, language), strict=True):
            sense = hit.sense if hit else next((s for s in term.senses if s.lower() in output.lower()), None)
            if sense:
                found.append(Rendering(at, term_key(term.source), morphology_of(language).sense_key(sense)))
            else:
                missed[term_key(term.source)].append((at, term))
    # A term's only miss stands alone whatever it is, so it needs no alignment.
    wanted = sorted({at for own in missed.values() if len(own) > 1 for at, _ in own if outputs[at].strip()})
    pairs = [(_words(sources[at]), _words(outputs[at])) for at in wanted]
    if (aligned := (align and align(pairs)) if pairs else []) is None:
        return None
    links = dict(zip(wanted, aligned, strict=True))
    return found + [
        Rendering(at, key, _read_off(sources[at], outputs[at], term, links.get(at, ()), language))
        for key, misses in missed.items()
        for at, term in misses
    ]


def consistency(occurrences: Iterable[Rendering]) -> float | None:
    by_term: dict[str, Counter[object]] = defaultdict(Counter)
    for _, term, translation in occurrences:
        by_term[term][translation or object()] += 1  # To be left out twice is not to be translated alike.
    return 100 * mean(max(own.values()) / own.total() for own in by_term.values()) if by_term else None
