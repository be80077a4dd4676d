"""Spans of characters in a text."""

from collections.abc import Iterable

Span = tuple[int, int]
"""The first character, and the one after the last."""


def overlaps(span: tuple[int, ...], others: Iterable[tuple[int, ...]]) -> bool:
    """Return whether the span shares a character with any of the others. A span may have more fields."""
    return any(span[0] < other[1] and other[0] < span[1] for other in others)


def cuts(start: int, end: int, spans: Iterable[Span]) -> bool:
    """Return whether `start` or `end` lies inside one of the spans."""
    return any(first < start < last or first < end < last for first, last in spans)


def merge_touching(spans: Iterable[Span]) -> list[Span]:
    """Return the spans in order, with those that touch or overlap as one."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
