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

from termloom_data.errors import naming_full_disk

Parts = Iterable[pl.DataFrame]
"""A table in parts. Unless a function says that it reads them once, they must be readable again and again."""
PART_ROWS = 20_000
MOST_BYTES = 48 << 20
"""What a spill buffer or a group holds in memory, by Polars' estimate. Work on it takes several times that."""
_MOST_BUCKETS = 64
_KEY = "spill_key"
_folder: ContextVar[Path | None] = ContextVar("spill_folder", default=None)
_room = ContextVar("spill_room", default=1)


def _byte_limit() -> int:
    return MOST_BYTES * _room.get()


@contextmanager
def spilling_in(folder: Path, room: int = 1) -> Iterator[None]:
    """Spill into `folder` within the block, and hold `room` times as much in memory first.

    The default is the system's temporary folder, which is often small or itself in memory.
    """
    tokens = _folder.set(folder), _room.set(room)
    try:
        yield
    finally:
        _folder.reset(tokens[0])
        _room.reset(tokens[1])


class SpillBuffer:
    """Frames that can be read many times, in order. They go to disk when they outgrow the limit.

    The files are removed when the buffer is.
    """

    def __init__(self, frames: Parts = ()) -> None:
        self._files: list[Path] = []
        self._in_memory: list[pl.DataFrame] = []
        self.bytes = 0
        for frame in frames:
            self.add(frame)

    @cached_property
    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        if folder := _folder.get():
            folder.mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(prefix=".spill-", dir=folder)

    def add(self, frame: pl.DataFrame, spill: bool = False) -> None:
        """Append a frame. With `spill`, the buffer goes to disk however small it is."""
        self._in_memory.append(frame)
        self.bytes += int(frame.estimated_size())
        while self._in_memory and (spill or self._files or self.bytes > _byte_limit()):
            self._files.append(Path(self._scratch.name, f"{len(self._files)}.arrow"))
            with naming_full_disk(self._files[-1].parents[1]):
                self._in_memory.pop(0).write_ipc(self._files[-1], compression="lz4")

    def __iter__(self) -> Iterator[pl.DataFrame]:
        for path in self._files:
            yield pl.read_ipc(path.read_bytes())
        yield from self._in_memory


def _join_to_limit(frames: Parts) -> Iterator[pl.DataFrame]:
    """Yield the frames, joined until each but the last is over the limit."""
    pending, size = [], 0.0
    for frame in frames:
        pending.append(frame)
        if (size := size + frame.estimated_size()) > _byte_limit():
            joined, pending, size = pl.concat(pending), [], 0
            yield joined
    if pending:
        yield pl.concat(pending)


def _partition(frames: Parts, low: int, high: int, count: int, whole: bool) -> Iterator[pl.DataFrame]:
    """Split rows with keys from `low` to `high` into `count` buckets on disk, and each again until it fits."""
    chunks = _join_to_limit(frames)
    first = next(chunks, None)
    if first is None:
        return
    chunks, fits = chain([first], chunks), first.estimated_size() <= _byte_limit()
    del first
    if fits or low == high:
        yield from [pl.concat(chunks)] if whole else chunks
        return
    buckets: dict[int, SpillBuffer] = {}
    ranges: dict[int, tuple[int, int]] = {}
    bucket_of = (pl.col(_KEY) - pl.lit(low, pl.UInt64)) // pl.lit((high - low) // count + 1, pl.UInt64)
    for chunk in chunks:
        for (number,), rows in chunk.with_columns(_bucket=bucket_of).partition_by("_bucket", as_dict=True).items():
            ends = rows.select(low=pl.col(_KEY).min(), high=pl.col(_KEY).max()).row(0) + ranges.get(number, ())
            ranges[number] = min(ends), max(ends)
            buckets.setdefault(number, SpillBuffer()).add(rows.drop("_bucket"), spill=True)
    for number in sorted(buckets):
        bucket = buckets.pop(number)
        needed = min(math.ceil(2 * bucket.bytes / _byte_limit()) + 1, _MOST_BUCKETS)
        yield from _partition(bucket, *ranges[number], needed, whole)


def regroup(frames: Parts, key: pl.Expr, keys: int = 1 << 64, whole: bool = True) -> Iterator[pl.DataFrame]:
    """Yield the rows in groups that fit in memory, each for a range of `key`, which is a number below `keys`.

    The ranges come in ascending order, and the rows within one keep their order. With `whole`, the rows of one
    key are in one group however many they are. The frames are read once.
    """
    keyed = (frame.with_columns(key.cast(pl.UInt64).alias(_KEY)) for frame in frames)
    return (group.drop(_KEY) for group in _partition(keyed, 0, max(keys - 1, 0), _MOST_BUCKETS, whole))


def in_parts(frames: Parts, rows: int | None = None) -> Iterator[pl.DataFrame]:
    """Yield the same rows in parts of one size, but for the last. The frames are read once."""
    rows, pending, yielded = rows or PART_ROWS, None, False
    for frame in frames:
        pending = frame if pending is None else pl.concat([pending, frame])
        while len(pending) >= rows:
            yield pending[:rows].rechunk()
            pending, yielded = pending[rows:], True
    if pending is not None and (len(pending) or not yielded):
        yield pending.rechunk()


def _hex_prefix(text: pl.Expr) -> pl.Expr:
    """Return the first 15 hexadecimal digits, as a number."""
    return text.str.head(15).str.pad_end(15, "0").str.to_integer(base=16)


def by_id(frames: Parts) -> Iterator[pl.DataFrame]:
    """Yield the pairs in the order of their ids. Equal ones keep their order."""
    groups = regroup(frames, _hex_prefix(pl.col("id")), 1 << 60, whole=False)
    return in_parts(group.sort("id", maintain_order=True) for group in groups)


def by_text(frames: Parts, column: str) -> Iterator[pl.DataFrame]:
    """Yield the rows in the order of a column of text. Equal ones keep their order."""
    groups = regroup(frames, _hex_prefix(pl.col(column).str.head(8).str.encode("hex")), 1 << 60, whole=False)
    return (group.sort(column, maintain_order=True) for group in groups)


def by_row(frames: Parts, rows: int) -> Iterator[pl.DataFrame]:
    """Yield the pairs in the order of the corpus. `rows` is the number of its rows."""
    return (group.sort("row") for group in regroup(frames, pl.col("row"), rows))


def first_rows(frames: Parts, count: int) -> pl.DataFrame:
    """Return the first rows. If the table is in the order of its ids, they are a random sample."""
    return next(in_parts(frames, count))
