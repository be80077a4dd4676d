"""Tests on spans of characters."""

from collections.abc import Iterable, Sequence


def overlaps(span: tuple[int, ...], others: Sequence[tuple[int, ...]]) -> bool:
    """Each of these starts with its start and its end."""
    return any(span[0] < other[1] and other[0] < span[1] for other in others)


def cuts(start: int, end: int, spans: Iterable[tuple[int, int]]) -> bool:
    """Whether either end lies inside one of the spans."""
    return any(first < start < last or first < end < last for first, last in spans)


Span = tuple[int, int]
