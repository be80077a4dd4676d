"""A line as the pieces that a network can take, and the text between them, which is kept as it is."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Protocol

import regex

from termloom_data.text.placeholders import is_tag, protected_spans, tag_name
from termloom_data.text.spans import Span

_CLOSERS = r"""(?:["'”’“»«)\]」』）]|</[^<>]*>)*"""
_SENTENCE_END = regex.compile(
    rf"""[.!?…؟।]+{_CLOSERS}(?=\s+(?:["'“„‘«»(\[¿¡]|<[^<>]*>)*[\p{{Lu}}\p{{Lo}}\p{{Lt}}\d%{{$])|[。！？]+{_CLOSERS}"""
    r"|\t|(?=<(?:br|hr|/?(?:p|li|ul|ol|div|td|th|tr|h[1-6]))\b|\\n)|(?<=<(?:br|hr)\s?/?>|\\n)"
)
_WEAKER_BREAKS = [regex.compile(own) for own in (r"[.!?;:]\s|[；：]", r"[,–—]\s|[，、]", r"\s", r"\X")]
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


@cache
def _abbreviations(language: str) -> frozenset[str]:
    """Moses's lists. Those that only a number follows are left to the rule for numbers."""
    from sacremoses.corpus import NonbreakingPrefixes

    return frozenset(own for own in NonbreakingPrefixes().words(language) if "#" not in own)


def _ends_sentence(line: str, found: regex.Match[str], language: Punctuation) -> bool:
    if found[0] != ".":
        return True
    word = _LAST_WORD.findall(line[max(found.start() - 30, 0) : found.start()])[0]
    if word.isdecimal():
        return not language.dotted_ordinals or len(word) > 2
    dotted = regex.fullmatch(r"(?:\p{L}\.)*\p{L}", word) is not None
    numbered = len(word) <= 4 and line[found.end() : found.end() + 5].lstrip()[:1].isdecimal()
    return not (dotted or numbered or word in _abbreviations(language.code))


def _free(at: int, whole: Sequence[Span]) -> bool:
    return not any(start < at < end for start, end in whole)


def _trimmed(line: str, start: int, end: int, terms: Sequence[Span]) -> Span:
    """Without what stands around the words: spaces, emoji, a list's marker, and tags that wrap them all."""
    wrappers = [
        (start + first, start + last)
        for first, last in protected_spans(line[start:end])
        if is_tag(line[start + first : start + last]) or line[start + first : start + last] == "\\n"
    ]

    def stripped(start: int, end: int, tags: list[Span]) -> Span:
        while True:
            before = start, end
            if found := _MARKER.match(line, start, end) or _NO_WORD.match(line, start, end):
                start = found.end()
            if found := _NO_WORD_AT_END.match(line, start, end):
                end = found.start()
            if tags and tags[0][0] == start:
                start = tags.pop(0)[1]
            if tags and tags[-1][1] == end:
                end = tags.pop()[0]
            if before == (start, end):
                return start, end

    stripped(start, end, inner := list(wrappers))
    # A tag that has a partner among the words must be free to move with it.
    partnered = {tag_name(line[slice(*own)]) for own in inner}
    first, last = stripped(start, end, [own for own in wrappers if tag_name(line[slice(*own)]) not in partnered])
    inside = [at for span in terms if start <= span[0] < end for at in span]
    return min([first, *inside]), max([last, *inside])


def _fitted(line: str, span: Span, whole: Sequence[Span], fits: Callable[[Span], bool]) -> Iterator[Span]:
    """Halved at the strongest break that is near enough to the middle, until each part fits."""
    start, end = span
    if not fits(span):
        inside = [own for own in whole if start <= own[0] < end]
        for pattern in _WEAKER_BREAKS:
            margin = (end - start) // 5 if pattern in _WEAKER_BREAKS[:2] else 0
            cuts = [own.end() for own in pattern.finditer(line, start + margin, end - margin) if own.end() < end]
            cuts.sort(key=lambda at: abs(2 * at - start - end))
            if cut := next((at for at in cuts if _free(at, inside)), None):
                yield from _fitted(line, (start, cut), inside, fits)
                yield from _fitted(line, (cut, end), inside, fits)
                return
    yield span


def segments(line: str, language: Punctuation, terms: Sequence[Span], fits: Callable[[Span], bool]) -> list[Span]:
    """The line's sentences, and the parts of one that is too long. No term and no placeholder is cut."""
    protected = protected_spans(line)
    whole = [*terms, *protected]
    no_abbreviations = {end for _, end in protected}
    ends = (
        own.end()
        for own in _SENTENCE_END.finditer(line)
        if own.start() in no_abbreviations or _ends_sentence(line, own, language)
    )
    cuts = sorted({0, len(line), *(at for at in ends if _free(at, whole))})
    parts = (part for span in pairwise(cuts) for part in _fitted(line, span, whole, fits))
    return [(start, end) for start, end in (_trimmed(line, *part, terms) for part in parts) if start < end]
