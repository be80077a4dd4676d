"""A training set is held in memory a stretch at a time. It is in the order of its hashes, so each is a sample."""

import math
import random
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Generic, TypeVar

from termloom_data.datasets.set_files import set_size

MOST_PAIRS = 50_000
Loaded = TypeVar("Loaded")


def chunks_of(sets: Path, split: str = "train") -> list[range]:
    size = set_size(sets, split)
    count = max(math.ceil(size / MOST_PAIRS), 1)
    return [range(*ends) for ends in pairwise(size * number // count for number in range(count + 1))]


class Chunks(Generic[Loaded]):
    """An epoch has a turn for each stretch, in an order of its own."""

    def __init__(self, sets: Path, seed: int, load: Callable[[range], Loaded]) -> None:
        self._rows, self._seed, self._load = chunks_of(sets), seed, load
        self._held: dict[range, Loaded] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def at(self, turn: int) -> Loaded:
        epoch, place = divmod(turn, len(self))
        rows = random.Random(f"stretches {self._seed} {epoch}").sample(self._rows, len(self))[place]
        if rows not in self._held:
            self._held.clear()
            self._held[rows] = self._load(rows)
        return self._held[rows]
