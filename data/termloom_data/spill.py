"""Tables that may outgrow memory. A small one never touches the disk."""

import math
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from itertools import chain
from pathlib import Path

import polars as pl

Parts = Iterable[pl.DataFrame]
"""A table in parts. Unless a function says that it reads them once, they must be readable again and again."""
PART_ROWS = 20_000
MOST_BYTES = 48 << 20
"""What one shelf or one group holds in memory, by Polars' estimate. Working on it takes several times that."""
_WAYS = 64
_PLACE = "spill_place"
_folder: ContextVar[Path | None] = ContextVar("spill_folder", default=None)
_room = ContextVar("spill_room", default=1)


def _limit() -> int:
    return MOST_BYTES * _room.get()


@contextmanager
def spilling_in(folder: Path, room: int = 1) -> Iterator[None]:
    """The system's temporary folder, which is the default, is often small or itself in memory.

    With more `room`, so many times as much is held before anything spills.
    """
    tokens = _folder.set(folder), _room.set(room)
    try:
        yield
    finally:
        _folder.reset(tokens[0])
        _room.reset(tokens[1])


class SpillBuffer:
    """Frames to be read again, in the order in which they came. Its files go when it does."""

    def __init__(self, frames: Parts = ()) -> None:
        self._stored: list[Path] = []
        self._held: list[pl.DataFrame] = []
        self._held_bytes = self.bytes = 0
        for frame in frames:
            self.add(frame)

    @cached_property
    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        if folder := _folder.get():
            folder.mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(prefix=".spill-", dir=folder)

    def add(self, frame: pl.DataFrame) -> None:
        size = int(frame.estimated_size())
        self._held.append(frame)
        self._held_bytes, self.bytes = self._held_bytes + size, self.bytes + size
        if self._stored or self._held_bytes > _limit():
            self.store()

    def store(self) -> None:
        while self._held:
            self._stored.append(Path(self._scratch.name, f"{len(self._stored)}.arrow"))
            self._held.pop(0).write_ipc(self._stored[-1], compression="lz4")
        self._held_bytes = 0

    def __iter__(self) -> Iterator[pl.DataFrame]:
        for path in self._stored:
            yield pl.read_ipc(path.read_bytes())
        yield from self._held


def _gathered(frames: Parts) -> Iterator[pl.DataFrame]:
    """The frames, joined until each but the last is over the limit."""
    held, size = [], 0.0
    for frame in frames:
        held.append(frame)
        if (size := size + frame.estimated_size()) > _limit():
            whole, held, size = pl.concat(held), [], 0
            yield whole
    if held:
        yield pl.concat(held)


def _groups(frames: Parts, low: int, high: int, ways: int, whole: bool) -> Iterator[pl.DataFrame]:
    pieces = _gathered(frames)
    first = next(pieces, None)
    if first is None:
        return
    pieces, small = chain([first], pieces), first.estimated_size() <= _limit()
    del first
    if small or low == high:
        yield from [pl.concat(pieces)] if whole else pieces
        return
    shelves: dict[int, SpillBuffer] = {}
    ranges: dict[int, tuple[int, int]] = {}
    way = (pl.col(_PLACE) - pl.lit(low, pl.UInt64)) // pl.lit((high - low) // ways + 1, pl.UInt64)
    for piece in pieces:
        for (number,), rows in piece.with_columns(spill_way=way).partition_by("spill_way", as_dict=True).items():
            ends = rows.select(low=pl.col(_PLACE).min(), high=pl.col(_PLACE).max()).row(0) + ranges.get(number, ())
            ranges[number] = min(ends), max(ends)
            shelves.setdefault(number, SpillBuffer()).add(rows.drop("spill_way"))
            shelves[number].store()
    for number in sorted(shelves):
        shelf = shelves.pop(number)
        yield from _groups(shelf, *ranges[number], min(math.ceil(2 * shelf.bytes / _limit()) + 1, _WAYS), whole)


def regroup(frames: Parts, place: pl.Expr, places: int = 1 << 64, whole: bool = True) -> Iterator[pl.DataFrame]:
    """The rows in groups that fit in memory, each for a range of `place`, a number below `places`.

    The ranges come in ascending order, and the rows within one keep their order. With `whole`, the rows of one
    place are in one group however many they are. The frames are read once.
    """
    placed = (frame.with_columns(place.cast(pl.UInt64).alias(_PLACE)) for frame in frames)
    return (group.drop(_PLACE) for group in _groups(placed, 0, max(places - 1, 0), _WAYS, whole))


def in_parts(frames: Parts, rows: int | None = None) -> Iterator[pl.DataFrame]:
    """The same rows in parts of one size, but for the last. The frames are read once."""
    rows, held, made = rows or PART_ROWS, None, False
    for frame in frames:
        held = frame if held is None else pl.concat([held, frame])
        while len(held) >= rows:
            yield held[:rows].rechunk()
            held, made = held[rows:], True
    if held is not None and (len(held) or not made):
        yield held.rechunk()


def _opening(text: pl.Expr) -> pl.Expr:
    """The first 15 hexadecimal digits, as a number."""
    return text.str.head(15).str.pad_end(15, "0").str.to_integer(base=16)


def by_id(frames: Parts) -> Iterator[pl.DataFrame]:
    """The pairs in the order of their ids. Equal ones keep their order."""
    groups = regroup(frames, _opening(pl.col("id")), 1 << 60, whole=False)
    return in_parts(group.sort("id", maintain_order=True) for group in groups)


def by_text(frames: Parts, column: str) -> Iterator[pl.DataFrame]:
    """The rows in the order of a text. Equal ones keep their order."""
    groups = regroup(frames, _opening(pl.col(column).str.head(8).str.encode("hex")), 1 << 60, whole=False)
    return (group.sort(column, maintain_order=True) for group in groups)


def by_row(frames: Parts, rows: int) -> Iterator[pl.DataFrame]:
    """The pairs in the order of the corpus, which has so many rows."""
    return (group.sort("row") for group in regroup(frames, pl.col("row"), rows))


def first_rows(frames: Parts, count: int) -> pl.DataFrame:
    """Of a table in the order of its ids, this is a random sample."""
    return next(in_parts(frames, count))
