"""Splitting a line into the sentences that a model translates. The text between them is kept as it is."""

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Protocol

import regex

from termloom_data.text.markup import is_tag, tag_name
from termloom_data.text.placeholders import protected_spans
from termloom_data.text.spans import Span, SpanSet, cuts

_CLOSERS = r"""(?:["'”’“»«)\]」』）]|</[^<>]*>)*"""
_SENTENCE_END = regex.compile(
    rf"(?<![.!?…؟।])[.!?…؟।]++{_CLOSERS}"
    rf"""(?=\s+(?:["'“„‘«»(\[¿¡]|<[^<>]*>)*[\p{{Lu}}\p{{Lo}}\p{{Lt}}\d%{{$])|[。！？]+{_CLOSERS}"""
    r"|(?<=(?<![\w.])\p{L}{4,30})\.(?=\s+\p{Ll})"  # The next one may start with a name such as `npm`.
    r"|\t|(?=<(?:br|hr|/?(?:p|li|ul|ol|div|td|th|tr|h[1-6]))\b|\\n)|(?<=<(?:br|hr)\s?/?>|\\n)"
)
_MAY_END = re.compile(r"[.!?…؟।。！？\t<\\]")
"""A line with none of these before its last character is one sentence."""
_BARE = re.compile(r"[A-Za-z].*+(?<=[A-Za-z0-9.:?!…])(?<!\\n)", re.DOTALL)
_WEAKER_BREAKS = [regex.compile(pattern) for pattern in (r"[.!?;:]\s|[；：]", r"[,–—]\s|[，、]", r"\s", r"\X")]
_LAST_WORD = regex.compile(r"(?r)[\w.]*$")
_MARKER = regex.compile(r"(?:[-*+•·▪>]|#{1,6}|\(?\d{1,3}[.)])\s+")
_NO_WORD = regex.compile(r"[\s\p{So}\p{Extended_Pictographic}\p{Emoji_Modifier}\u200d\ufe0f]*")
_NO_WORD_AT_END = regex.compile(rf"(?r){_NO_WORD.pattern}")


class Punctuation(Protocol):
    """What splitting needs to know of a language. A `Morphology` has it."""

    @property
    def code(self) -> str: ...

    @property
    def dotted_ordinals(self) -> bool: ...

    def is_everyday(self, word: str) -> bool: ...


@cache
def _abbreviations(language: str) -> frozenset[str]:
    """Return Moses's abbreviations, without those that only a number follows. The rule for numbers has those."""
    from sacremoses.corpus import NonbreakingPrefixes

    return frozenset(word for word in NonbreakingPrefixes().words(language) if "#" not in word)


def _ends_sentence(line: str, mark: regex.Match[str], language: Punctuation) -> bool:
    if mark[0] != ".":
        return True
    word = _LAST_WORD.findall(line[max(mark.start() - 30, 0) : mark.start()])[0]
    if word.isdecimal():
        return not language.dotted_ordinals or len(word) > 2
    if line[mark.end() : mark.end() + 5].lstrip()[:1].islower():
        is_short = language.dotted_ordinals and len(word) <= 4  # German `inkl.` is an everyday word too.
        return not is_short and language.is_everyday(word.lower()) and word not in _abbreviations(language.code)
    dotted = regex.fullmatch(r"(?:\p{L}\.)*\p{L}", word) is not None
    numbered = len(word) <= 4 and line[mark.end() : mark.end() + 5].lstrip()[:1].isdecimal()
    return not (dotted or numbered or word in _abbreviations(language.code))


def _strip(line: str, start: int, end: int, tags: deque[Span]) -> Span:
    """Return the span without spaces, emoji, a list's marker and tags at its ends, which it takes from `tags`."""
    while True:
        before = start, end
        if match := _MARKER.match(line, start, end) or _NO_WORD.match(line, start, end):
            start = match.end()
        if match := _NO_WORD_AT_END.match(line, start, end):
            end = match.start()
        if tags and tags[0][0] == start:
            start = tags.popleft()[1]
        if tags and tags[-1][1] == end:
            end = tags.pop()[0]
        if before == (start, end):
            return start, end


def _trim(line: str, start: int, end: int, terms: Sequence[Span]) -> Span:
    """Return the span without what stands around its words. No placeholder is cut, and no term left out.

    The `terms` are in order.
    """
    if _BARE.match(line, start, end):  # Most sentences, and far faster.
        return start, end
    protected = [(start + first, start + last) for first, last in protected_spans(line[start:end])]
    tags = [span for span in protected if is_tag(line[slice(*span)]) or line[slice(*span)] == "\\n"]
    inner_tags = deque(tags)
    _strip(line, start, end, inner_tags)
    # A tag that has a partner among the words must be free to move with it.
    partnered = {tag_name(line[slice(*span)]) for span in inner_tags}
    first, last = _strip(
        line, start, end, deque(span for span in tags if tag_name(line[slice(*span)]) not in partnered)
    )
    cut = [span for span in protected if cuts(first, last, [span])]  # An address may end in an emoji.
    inside = terms[bisect_left(terms, (start,)) : bisect_left(terms, (end,))]
    kept = [place for span in (*inside, *cut) if start <= span[0] < end for place in span]
    return min([first, *kept]), max([last, *kept])


def _split_to_fit(line: str, span: Span, unbroken: SpanSet, fits: Callable[[Span], bool]) -> Iterator[Span]:
    """Halve the span at the strongest break that is near enough to its middle, until each part fits."""
    start, end = span
    if not fits(span):
        for pattern in _WEAKER_BREAKS:
            margin = (end - start) // 5 if pattern in _WEAKER_BREAKS[:2] else 0
            breaks = [match.end() for match in pattern.finditer(line, start + margin, end - margin)]
            breaks.sort(key=lambda place: abs(2 * place - start - end))
            if middle := next(
                (place for place in breaks if place < end and not unbroken.cuts(place, place)), None
            ):
                yield from _split_to_fit(line, (start, middle), unbroken, fits)
                yield from _split_to_fit(line, (middle, end), unbroken, fits)
                return
    yield span


def sentence_spans(
    line: str, language: Punctuation, terms: Sequence[Span], fits: Callable[[Span], bool]
) -> list[Span]:
    """Return the spans of the line's sentences, with one that is too long in parts.

    No term and no placeholder is cut.
    """
    terms, protected = sorted(terms), protected_spans(line)
    unbroken = SpanSet(sorted([*terms, *protected]))
    placeholder_ends = {end for _, end in protected}  # A full stop after a placeholder marks no abbreviation.
    ends = (
        mark.end()
        for mark in (_SENTENCE_END.finditer(line) if _MAY_END.search(line, 0, len(line) - 1) else ())
        if mark.start() in placeholder_ends or _ends_sentence(line, mark, language)
    )
    borders = sorted({0, len(line), *(end for end in ends if not unbroken.cuts(end, end))})
    parts = (part for span in pairwise(borders) for part in _split_to_fit(line, span, unbroken, fits))
    return [(start, end) for start, end in (_trim(line, *part, terms) for part in parts) if start < end]
