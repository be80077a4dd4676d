"""The geometry of the charts. The page draws them as SVG."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 468, 12, 212
Point = tuple[float, float]


class Chart(NamedTuple):
    lines: dict[str, list[Point]]
    x_ticks: list[tuple[float, str]]
    """Each tick's position and its label."""
    y_ticks: list[tuple[float, str]]


def ticks(low: float, high: float) -> list[float]:
    """Return a few round numbers that reach from `low` or below to `high` or above."""
    if high - low < 1e-9:
        low, high = low - 1, high + 1
    unit = 10 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if (high - low) / (unit * factor) <= 5.001)
    return [step * n for n in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)]


def _to_pixel(value: float, axis: Sequence[float], start: int, end: int) -> float:
    return round(start + (value - axis[0]) / (axis[-1] - axis[0]) * (end - start), 1)


def line_chart(series: Mapping[str, Sequence[Point]]) -> Chart:
    xs, ys = zip(*(point for points in series.values() for point in points), strict=True)
    x_axis, y_axis = ticks(0, max(xs)), ticks(min(ys), max(ys))

    def position(x: float, y: float) -> Point:
        return _to_pixel(x, x_axis, _LEFT, _RIGHT), _to_pixel(y, y_axis, _BOTTOM, _TOP)

    return Chart(
        {name: [position(*point) for point in points] for name, points in series.items()},
        [(position(x, 0)[0], f"{x:g}") for x in x_axis],
        [(position(0, y)[1], f"{y:g}") for y in y_axis],
    )


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    pairs: int
    kept: bool


class Histogram(NamedTuple):
    bars: list[Bar]
    threshold: float
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def histogram(score: Mapping[str, Any]) -> Histogram:
    """Lay out the histogram of one filter's scores.

    The counts are on a logarithmic scale, since the few pairs near a threshold matter as much as the many others.
    """
    edges, powers = score["edges"], len(str(max(score["counts"])))

    def x(value: float) -> float:
        return _to_pixel(value, edges, _LEFT, _RIGHT)

    def y(count: int) -> float:
        return _to_pixel(math.log10(count), (-0.3, powers), _BOTTOM, _TOP)

    bars = []
    for (low, high), count in zip(pairwise(edges), score["counts"], strict=True):
        kept = ((low + high) / 2 > score["threshold"]) == (score["keeps"] == "above")
        if count:
            bars.append(
                Bar(x(low), y(count), round(x(high) - x(low) - 1, 1), round(_BOTTOM - y(count), 1), count, kept)
            )
    x_ticks = [
        (x(tick), f"{tick:g}") for tick in ticks(edges[0], edges[-1]) if edges[0] <= tick <= edges[-1] + 1e-9
    ]
    y_ticks = [
        (y(10**power), f"{10 ** (power % 3)}{['', 'k', 'M', 'G'][power // 3]}") for power in range(powers + 1)
    ]
    return Histogram(bars, x(score["threshold"]), x_ticks, y_ticks)
