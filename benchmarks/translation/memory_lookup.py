"""The speed and the recall of fuzzy lookup in a large memory, beside comparing with every entry in rapidfuzz.

    python -m benchmarks.translation.memory_lookup DATA WORK [--pairs 1000000]

The memory is the real English sentences, repeated with a fifth of each copy's words redrawn, so that each entry
has many near neighbours. A query is an entry with up to a third of its words changed, added or dropped.
"""

import argparse
import random
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from benchmarks.corpus.noise import CORPORA
from termloom_data.memory.choosing import Entry
from termloom_data.memory.index import Memory, write_memory
from termloom_data.memory.tokens import comparable

REAL = ("mozilla de", "postgresql de", "python-docs", "tico19 zh", "multi30k de")
QUERIES = 600


def changed(sentence: str, share: float, words: list[str], draw: random.Random) -> str:
    result = []
    for word in sentence.split():
        edits = [[draw.choice(words)], [draw.choice(words)], [], [word, draw.choice(words)]]
        result += draw.choice(edits) if draw.random() < share else [word]
    return " ".join(result) or sentence


def true_best(queries: list[str], sources: list[str]) -> tuple[np.ndarray, float]:
    """Return each query's best score, and the seconds for one. Each word becomes a character, which is fastest."""
    characters: dict[str, str] = {}

    def packed(texts: list[str]) -> list[tuple[str, ...]]:
        lists = ([*comparable(text)] for text in texts)
        rows = (
            [
                "".join(characters.setdefault(word, chr(0xE000 + len(characters))) for word in words)
                for words in both
            ]
            for both in lists
        )
        return list(zip(*rows, strict=True))

    asked, stored, best = packed(queries), packed(sources), []
    started = time.process_time()
    for start in range(0, len(queries), 50):
        scores = [
            cdist(side[start : start + 50], entries, scorer=Levenshtein.normalized_similarity)
            for side, entries in zip(asked, stored, strict=True)
        ]
        best.append((sum(scores) / 2).max(axis=1))
    return np.concatenate(best), (time.process_time() - started) / len(queries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="a folder for the memory, which a later run reuses")
    parser.add_argument("--pairs", type=int, default=1_000_000)
    arguments, draw = parser.parse_args(), random.Random(0)
    sides = {name: CORPORA[name].src != "en" for name in REAL}
    real = [pair[side] for name, side in sides.items() for pair in CORPORA[name].pairs(arguments.data)]
    words = [word for sentence in real for word in sentence.split()]
    copies = islice(cycle(real), max(arguments.pairs - len(real), 0))
    sources = [*real, *(changed(sentence, 0.2, words, draw) for sentence in copies)][: arguments.pairs]
    queries = [
        changed(sentence, draw.uniform(0.05, 0.33), words, draw) for sentence in draw.sample(sources, QUERIES)
    ]
    if not (folder := arguments.work / str(arguments.pairs)).exists():
        started = time.process_time()
        write_memory(folder, (Entry(source, source[::-1]) for source in sources))
        print(f"Indexing {len(sources):,} pairs took {time.process_time() - started:.0f} s.")
    print(f"The index has {sum(path.stat().st_size for path in folder.iterdir()) / 1e6:.0f} MB.")

    usage = psutil.Process().memory_info
    before, memory = usage().rss - usage().shared, Memory(folder, "de")
    for count in (1, 2):
        started = time.process_time()
        found = [(memory.reuse(query), memory.search(query, count))[1] for query in queries]
        print(
            f"An exact and a fuzzy lookup for {count}: {1000 * (time.process_time() - started) / QUERIES:.2f} ms."
        )
    print(f"They took {(usage().rss - usage().shared - before) / 1e6:.0f} MB, beside the mapped file.")
    best, seconds = true_best(queries, sources)
    right = [
        bool(ours) and ours[0].score > true - 1e-6 for ours, true in zip(found, best, strict=True) if true > 0.7
    ]
    print(f"Comparing with every entry: {1000 * seconds:.0f} ms.")
    print(f"The true best match was found for {sum(right)} of the {len(right)} queries that have one above 0.7.")


if __name__ == "__main__":
    main()
