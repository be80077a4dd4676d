"""The training set in chunks, of which only one is in memory at a time.

The set is sorted by each pair's hash, so a chunk is a random sample of it.
"""

import math
import random
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from termloom_data.datasets.set_files import set_size

MOST_PAIRS = 50_000


def chunks_of(sets: Path) -> list[range]:
    """Return the rows of each chunk of the training set."""
    size = set_size(sets, "train")
    count = max(math.ceil(size / MOST_PAIRS), 1)
    return [range(*ends) for ends in pairwise(size * number // count for number in range(count + 1))]


class Chunk(Protocol):
    """A loaded chunk, with the number of sentences that its batches hold."""

    size: int

    def batches(self, rng: random.Random, epochs_at_end: float) -> list[list[Any]]:
        """Return the shuffled batches of a pass that ends when `epochs_at_end` epochs are done."""


Loaded = TypeVar("Loaded", bound=Chunk)


class ChunkedSet(Generic[Loaded]):
    """The chunks in the order of training, numbered from 0 through all epochs. Each epoch shuffles them anew."""

    def __init__(self, sets: Path, seed: int, load: Callable[[range], Loaded]) -> None:
        self.rows, self._seed, self._load = chunks_of(sets), seed, load
        self._in_memory: dict[range, Loaded] = {}

    def chunk(self, number: int) -> Loaded:
        epoch, index = divmod(number, len(self.rows))
        # The text of this seed decides the order, so another text would change every trained model.
        rows = random.Random(f"stretches {self._seed} {epoch}").sample(self.rows, len(self.rows))[index]
        if rows not in self._in_memory:
            self._in_memory.clear()
            self._in_memory[rows] = self._load(rows)
        return self._in_memory[rows]

    def batches(self, number: int) -> list[list[Any]]:
        """Return a chunk's batches. Only the seed and the number decide them, so a resumed run gets the same."""
        return self.chunk(number).batches(random.Random(f"{self._seed} {number}"), (number + 1) / len(self.rows))
