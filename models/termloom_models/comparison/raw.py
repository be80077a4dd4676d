"""The training set as it would be with no filter (VARCO-MT table A.2)."""

import json
from heapq import merge
from operator import attrgetter
from pathlib import Path

from termloom_data.datasets.set_files import Example, read_set, stream_set, write_set
from termloom_data.formats.io.lines import read_lines
from termloom_data.text.normalisation import pair_id, sentence_key

_STILL_OUT = ("above_header", "malformed", "too_long", "test_set", "held_out", "out_of_domain")
"""Rows that are no pairs, pairs that a batch has no room for, and those that no filter of noise dropped."""


def write_raw(sets: Path, rejected: Path, folder: Path) -> None:
    """Mode 1 of the training and development sets. No pair that shares a held-out sentence comes back."""
    held = [example for split in ("dev", "test") for example in read_set(sets, split, 1)]
    keys = {sentence_key(text) for example in held for text in (example.source, example.target)}
    examples = []
    for row in map(json.loads, read_lines(rejected)):
        sides = row["source"], row["target"]
        if all(sides) and row["reason"] not in _STILL_OUT and keys.isdisjoint(map(sentence_key, sides)):
            examples.append(Example(pair_id(*sides), row["corpus"], *sides, []))
    by_id = attrgetter("id")
    write_set(folder, "train", 1, merge(stream_set(sets, "train", 1), sorted(examples, key=by_id), key=by_id))
    write_set(folder, "dev", 1, read_set(sets, "dev", 1))
