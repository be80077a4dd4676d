"""The inverted index that finds the candidates for a fuzzy match. It is one sorted file, which is mapped.

A posting is 64 bits: the hash of a word or of two neighbouring words, the entry's length in words, and the entry's
number. So the entries that have a feature, and a length within some range, are one slice of the file.
"""

import tempfile
import zlib
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

MOST_ENTRIES = 1 << 28
_LONGEST = 255
_FEATURE_SHIFT, _LENGTH_SHIFT = np.uint64(36), np.uint64(28)
_POSTING = np.dtype("<u8")
_BUCKET_BITS = 6
"""Postings are spilled into a file for each value of their first bits, so that each is sorted in little memory."""
_ENTRIES_AT_ONCE = 50_000
_MOST_POSTINGS = 20_000
"""A search reads the postings of its rarest features, up to this many."""
_LENGTH_RATIO = 2.5
"""An entry that is so many times as long as a sentence, or as short, is no match for it."""


def _hashes(words: Iterable[str]) -> list[int]:
    return [zlib.crc32(word.encode(errors="replace")) for word in words]


def _features(words: Sequence[str]) -> set[int]:
    """Return the hashes of the words, and of each two neighbours. A sentence's start and end count as words."""
    hashes = _hashes(words)
    neighbours = zip([1, *hashes], [*hashes, 2], strict=True)
    return {hash_ >> 4 for hash_ in (*hashes, *((a * 0x9E3779B1 + b) & 0xFFFFFFFF for a, b in neighbours))}


def _postings_of(entries: Sequence[tuple[int, Sequence[str]]]) -> np.ndarray:
    postings = (
        feature << 36 | min(len(words), _LONGEST) << 28 | number
        for number, words in entries
        for feature in _features(words)
    )
    return np.sort(np.fromiter(postings, _POSTING))


def write_postings(path: Path, entries: Iterable[tuple[int, Sequence[str]]]) -> None:
    """Write the index of entries, each of which is its number and its words."""
    borders = np.arange(1, 1 << _BUCKET_BITS, dtype=_POSTING) << np.uint64(64 - _BUCKET_BITS)
    remaining = iter(entries)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch, path.open("wb") as index:
        buckets = [Path(scratch, str(number)) for number in range(1 << _BUCKET_BITS)]
        while batch := list(islice(remaining, _ENTRIES_AT_ONCE)):
            postings = _postings_of(batch)
            for bucket, part in zip(buckets, np.split(postings, postings.searchsorted(borders)), strict=True):
                with bucket.open("ab") as file:
                    file.write(part.tobytes())
        for bucket in filter(Path.exists, buckets):
            index.write(np.sort(np.fromfile(bucket, _POSTING)).tobytes())


class Postings:
    """An index on disk. Only the pages that a search touches are read."""

    def __init__(self, path: Path) -> None:
        self._postings = (
            np.asarray(np.memmap(path, _POSTING, "r")) if path.stat().st_size else np.empty(0, _POSTING)
        )

    def _ranges(self, features: Iterable[int], shortest: int, longest: int) -> tuple[np.ndarray, np.ndarray]:
        """Return where each feature's postings start and end, for the entries of these lengths."""
        keys = np.fromiter(features, _POSTING) << _FEATURE_SHIFT
        starts = self._postings.searchsorted(keys | np.uint64(shortest << 28))
        return starts, self._postings.searchsorted(keys | np.uint64(((longest + 1) << 28) - 1), "right")

    def frequencies(self, words: Sequence[str]) -> list[int]:
        """Return how many entries have each word."""
        starts, ends = self._ranges((hash_ >> 4 for hash_ in _hashes(words)), 0, _LONGEST)
        return (ends - starts).tolist()

    def candidates(self, words: Sequence[str], count: int) -> list[int]:
        """Return the numbers of the entries that share the most with these words, for their length."""
        length = min(len(words), _LONGEST)
        return self._sharing(_features(words), length, int(length / _LENGTH_RATIO), count)

    def with_words(self, words: Sequence[str], length: int, count: int) -> list[int]:
        """Return the numbers of the entries that have the most of these words, and are not far over `length`."""
        return self._sharing({hash_ >> 4 for hash_ in _hashes(words)}, min(length, _LONGEST), 0, count)

    def _sharing(self, features: set[int], length: int, shortest: int, count: int) -> list[int]:
        starts, ends = self._ranges(sorted(features), shortest, min(int(length * _LENGTH_RATIO) + 1, _LONGEST))
        rarest = np.argsort(ends - starts, kind="stable")
        rarest = rarest[(ends > starts)[rarest]]
        if not len(rarest):
            return []
        taken = max(int(np.cumsum((ends - starts)[rarest]).searchsorted(_MOST_POSTINGS, "right")), 1)
        slices = [self._postings[starts[feature] : ends[feature]] for feature in rarest[:taken]]
        entries, shared = np.unique(np.concatenate(slices) & np.uint64((1 << 36) - 1), return_counts=True)
        lengths = (entries >> _LENGTH_SHIFT).astype(np.int64)
        # Of two entries that share as much, the one nearer to the sentence's length comes first.
        promise = (shared - 0.01 * np.abs(lengths - length)) / np.maximum(lengths, max(length, 1))
        if len(entries) > count:
            cut = np.partition(promise, -count)[-count]
            entries = np.concatenate([entries[promise > cut], entries[promise == cut][:count]])[:count]
        return (entries & np.uint64(MOST_ENTRIES - 1)).tolist()
