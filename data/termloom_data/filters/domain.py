"""Selecting the training pairs that are like a sample of the domain, by n-gram match (D-LCNMT section 4.1)."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl
from pydantic import Field

from termloom_data.errors import InputError
from termloom_data.filters.excluded import read_sentences
from termloom_data.filters.rules import drop
from termloom_data.settings import Settings
from termloom_data.spill import Parts
from termloom_data.stage import kept_pairs
from termloom_data.text.languages import Languages
from termloom_data.text.tokens import words_of

VERSION = 1
_LONGEST = 3


class DomainSettings(Settings):
    """Keeping only the training pairs that are most like your domain."""

    keep: float = Field(1.0, gt=0, le=1)
    """The share of the training pairs to keep. At 1 nothing is selected."""
    like: tuple[Path, ...] = ()
    """Text of the domain, in either language or both. By default, the sources with `role: dev`."""


def _ngrams(text: str) -> set[tuple[str, ...]]:
    words = words_of(text)
    return {tuple(words[at : at + n]) for n in range(1, _LONGEST + 1) for at in range(len(words) - n + 1)}


def likeness(pairs: Callable[[], Iterable[tuple[str, str]]], sample: Iterable[str]) -> Iterator[float]:
    """The share of each pair's n-grams that the sample has, each weighed by how much more frequent it is there."""
    inside = Counter(ngram for text in sample for ngram in _ngrams(text))
    pool: Counter[tuple[str, ...]] = Counter()
    size = 0
    for pair in pairs():
        own = _ngrams(pair[0]) | _ngrams(pair[1])
        pool.update(ngram for ngram in own if ngram in inside)
        size += len(own)
    ratio = size / max(inside.total(), 1)
    weights = {ngram: max(math.log(inside[ngram] * ratio / count), 0) for ngram, count in pool.items()}
    both = (_ngrams(source) | _ngrams(target) for source, target in pairs())
    return (math.fsum(weights.get(ngram, 0) for ngram in own) / max(len(own), 1) for own in both)


def read_sample(settings: DomainSettings, languages: Languages) -> list[str]:
    sample = []
    for path in settings.like:
        if not (texts := {text for text in read_sentences(path, languages) if text.strip()}):
            raise InputError(f"{path}: `domain.like` names it, but it has no sentences. Check the path.")
        sample += sorted(texts)
    return sample


def select_in_domain(parts: Parts, settings: DomainSettings, languages: Languages) -> Iterator[pl.DataFrame]:
    """The parts are in the order of their ids. Of pairs that are equally alike, the later ones are kept."""

    def texts(role: str) -> Iterator[tuple[str, str]]:
        for part in parts:
            yield from kept_pairs(part).filter(pl.col("role") == role).select("source", "target").iter_rows()

    sample = read_sample(settings, languages) or list(chain.from_iterable(texts("dev")))
    scores = np.fromiter(likeness(lambda: texts("train"), sample), np.float64)
    unlike = np.zeros(len(scores), bool)
    unlike[np.argsort(scores, kind="stable")[: len(scores) - math.ceil(settings.keep * len(scores))]] = True
    for part in parts:
        judged = (part["reason"].is_null() & (part["role"] == "train")).to_numpy().copy()
        count = int(judged.sum())
        judged[judged.nonzero()], unlike = unlike[:count], unlike[count:]
        yield drop(part, pl.lit(pl.Series(judged)), "out_of_domain")
