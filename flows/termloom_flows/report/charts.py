"""The geometry of a line chart. The page draws it as SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 468, 12, 212
Point = tuple[float, float]


@dataclass(frozen=True)
class Chart:
    lines: dict[str, list[Point]]
    x_ticks: list[tuple[float, str]]
    """Each tick's place and its label."""
    y_ticks: list[tuple[float, str]]


def ticks(low: float, high: float) -> list[float]:
    """A few round numbers that reach from `low` or below to `high` or above."""
    if high - low < 1e-9:
        low, high = low - 1, high + 1
    unit = 10 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if (high - low) / (unit * factor) <= 5.001)
    return [step * n for n in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)]


def line_chart(series: Mapping[str, Sequence[Point]]) -> Chart:
    xs, ys = zip(*(point for points in series.values() for point in points), strict=True)
    across, up = ticks(0, max(xs)), ticks(min(ys), max(ys))

    def place(value: float, axis: list[float], start: int, end: int) -> float:
        return round(start + (value - axis[0]) / (axis[-1] - axis[0]) * (end - start), 1)

    def at(x: float, y: float) -> Point:
        return place(x, across, _LEFT, _RIGHT), place(y, up, _BOTTOM, _TOP)

    return Chart(
        {name: [at(*point) for point in points] for name, points in series.items()},
        [(at(x, 0)[0], f"{x:g}") for x in across],
        [(at(0, y)[1], f"{y:g}") for y in up],
    )
