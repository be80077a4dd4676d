"""Scoring many words at once with langid's model. langid itself takes one byte at a time, in Python."""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

_MOST_BYTES = 120
"""How many bytes of a word are read. Only a run of Chinese is longer."""


class LangidModel(NamedTuple):
    """langid's naive Bayes model, as arrays. Its labels are language codes."""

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

    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    return LangidModel(
        labels=model.nb_classes,
        weights=model.nb_ptc.astype(np.float32),
        moves=np.asarray(model.tk_nextmove),
        rows=np.asarray(model.tk_row).astype(np.int64) << 8,
        features=np.asarray(model.tk_output),
    )


def word_scores(words: pl.Series) -> np.ndarray:
    """Return the log likelihood [words, labels] of each word, read with a space on either side."""
    model = langid_model()
    spaced = " " + words + " "
    sizes = spaced.str.len_bytes().to_numpy().astype(np.int64)
    text = np.frombuffer(spaced.str.join("").item().encode(), np.uint8)
    # Longest first, so that the words still being read are always the first ones.
    order = np.argsort(-sizes, kind="stable")
    starts = (np.cumsum(sizes) - sizes)[order]
    features, states = np.full(len(text), -1), np.zeros(len(words), np.int64)
    for step, unfinished in enumerate(np.searchsorted(-sizes[order], -np.arange(min(sizes.max(), _MOST_BYTES)))):
        positions = starts[:unfinished] + step
        states = model.moves[model.rows[states[:unfinished]] + text[positions]]
        features[positions] = model.features[states]
    hits = features >= 0
    borders = np.concatenate([[0], np.cumsum(hits)[np.cumsum(sizes) - 1]])
    counts = csr_array(
        (np.ones(borders[-1], np.float32), features[hits], borders), (len(words), len(model.weights))
    )
    return np.asarray(counts @ model.weights)
