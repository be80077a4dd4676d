"""The training set without the noise filters, for VARCO-MT's table A.2."""

import json
from heapq import merge
from operator import attrgetter
from pathlib import Path

from termloom_data.datasets.set_files import Example, read_set, stream_set, write_set
from termloom_data.formats.io.lines import read_lines
from termloom_data.text.normalisation import pair_id, sentence_key

_STILL_DROPPED = ("above_header", "malformed", "too_long", "test_set", "held_out", "out_of_domain")
"""The reasons that have nothing to do with noise: the row is no pair, is too long, or belongs elsewhere."""


def write_raw(sets: Path, rejected: Path, folder: Path) -> None:
    """Write mode 1 of the development set, and of the training set with the rejected pairs put back.

    A pair that shares a sentence with a held-out set stays out.
    """
    held_out = [example for split in ("dev", "test") for example in read_set(sets, split, 1)]
    keys = {sentence_key(text) for example in held_out for text in (example.source, example.target)}
    restored = []
    for row in map(json.loads, read_lines(rejected)):
        sides = row["source"], row["target"]
        if all(sides) and row["reason"] not in _STILL_DROPPED and keys.isdisjoint(map(sentence_key, sides)):
            restored.append(Example(pair_id(*sides), row["corpus"], *sides, []))
    by_id = attrgetter("id")
    write_set(folder, "train", 1, merge(stream_set(sets, "train", 1), sorted(restored, key=by_id), key=by_id))
    write_set(folder, "dev", 1, read_set(sets, "dev", 1))
