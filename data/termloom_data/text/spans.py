"""Spans of characters in a text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

Span = tuple[int, int]
"""The first character, and the one after the last."""


def overlaps(span: tuple[int, ...], others: Iterable[tuple[int, ...]]) -> bool:
    """Return whether the span shares a character with any of the others. A span may have more fields."""
    return any(span[0] < other[1] and other[0] < span[1] for other in others)


def cuts(start: int, end: int, spans: Iterable[Span]) -> bool:
    """Return whether `start` or `end` lies inside one of the spans."""
    return any(first < start < last or first < end < last for first, last in spans)


class SpanSet:
    """Spans that are asked about many times. An answer takes a binary search, where `overlaps` reads all."""

    def __init__(self, spans: Iterable[tuple[int, ...]] = ()) -> None:
        # A span that lies within another changes no answer. Without those, the starts and the ends both ascend.
        self._starts: list[int] = []
        self._ends: list[int] = []
        for span in spans:
            self.add(span)

    def add(self, span: tuple[int, ...]) -> None:
        if not self.holds(span):
            within = slice(bisect_left(self._starts, span[0]), bisect_right(self._ends, span[1]))
            self._starts[within], self._ends[within] = [span[0]], [span[1]]

    def holds(self, span: tuple[int, ...]) -> bool:
        """Return whether one of the spans has all of this one."""
        index = bisect_left(self._ends, span[1])
        return index < len(self._starts) and self._starts[index] <= span[0]

    def overlaps(self, span: tuple[int, ...]) -> bool:
        index = bisect_right(self._ends, span[0])
        return index < len(self._starts) and self._starts[index] < span[1]

    def cuts(self, start: int, end: int) -> bool:
        return bool(self._starts) and (self.overlaps((start, start)) or self.overlaps((end, end)))


def overlapping(spans: Sequence[tuple[int, int, *tuple[object, ...]]], span: Span) -> range:
    """Return the indices of those that overlap the span, among spans that follow one another, as words do."""
    first = bisect_right(spans, span[0], key=lambda other: other[1])
    return range(first, bisect_left(spans, span[1], key=lambda other: other[0]))


def occurrences(text: str, part: str) -> Iterator[Span]:
    """Yield from left to right the places of a part, which isn't empty. They don't overlap."""
    end = 0
    while part and (start := text.find(part, end)) >= 0:
        end = start + len(part)
        yield start, end


def replaced(text: str, edits: Iterable[tuple[Span, str]]) -> str:
    """Return the text with new words in the place of each span. The spans are in order, and don't overlap."""
    pieces, done = list[str](), 0
    for (start, end), words in edits:
        pieces += text[done:start], words
        done = end
    return "".join([*pieces, text[done:]])


def merge_touching(spans: Iterable[Span]) -> list[Span]:
    """Return the spans in order, with those that touch or overlap as one."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
