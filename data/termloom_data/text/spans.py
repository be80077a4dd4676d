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
