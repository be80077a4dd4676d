"""langid's model, scored for many words at once. Its own loop takes one byte at a time in Python."""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

_LONGEST = 120
"""The bytes of a word that are read. Only a run of Chinese is longer."""


class LangidModel(NamedTuple):
    labels: list[str]
    weights: np.ndarray
    """[features, labels]: the log probability of each byte n-gram."""
    moves: np.ndarray
    """The automaton that finds the n-grams: the state after `state` and `byte` is `moves[rows[state] + byte]`."""
    rows: np.ndarray
    features: np.ndarray
    """The n-gram that each state completes, or -1."""


@cache
def langid_model() -> LangidModel:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    own = LanguageIdentifier.from_model_file(MODEL_FILE)
    rows = np.asarray(own.tk_row).astype(np.int64) << 8
    weights = own.nb_ptc.astype(np.float32)
    return LangidModel(own.nb_classes, weights, np.asarray(own.tk_nextmove), rows, np.asarray(own.tk_output))


def word_scores(words: pl.Series) -> np.ndarray:
    """[words, labels]: the log likelihood of each word, with a space on either side."""
    model = langid_model()
    spaced = " " + words + " "
    sizes = spaced.str.len_bytes().to_numpy().astype(np.int64)
    text = np.frombuffer(spaced.str.join("").item().encode(), np.uint8)
    # Longest first, so that the words still being read are always the first ones.
    order = np.argsort(-sizes, kind="stable")
    starts = (np.cumsum(sizes) - sizes)[order]
    found, states = np.full(len(text), -1), np.zeros(len(words), np.int64)
    for step, reading in enumerate(np.searchsorted(-sizes[order], -np.arange(min(sizes.max(), _LONGEST)))):
        places = starts[:reading] + step
        states = model.moves[model.rows[states[:reading]] + text[places]]
        found[places] = model.features[states]
    hits = found >= 0
    borders = np.concatenate([[0], np.cumsum(hits)[np.cumsum(sizes) - 1]])
    counts = csr_array((np.ones(borders[-1], np.float32), found[hits], borders), (len(words), len(model.weights)))
    return np.asarray(counts @ model.weights)
