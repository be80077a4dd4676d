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
_LONGEST_NGRAM = 3


class DomainSettings(Settings):
    """Keeping only the training pairs that are most like your domain."""

    keep: float = Field(1.0, gt=0, le=1)
    """The share of the training pairs to keep. At 1 nothing is selected."""
    like: tuple[Path, ...] = ()
    """Text of the domain, in either language or both. By default, the sources with `role: dev`."""


def _ngrams(text: str) -> set[tuple[str, ...]]:
    words = words_of(text)
    return {tuple(words[i : i + n]) for n in range(1, _LONGEST_NGRAM + 1) for i in range(len(words) - n + 1)}


def _domain_scores(pairs: Callable[[], Iterable[tuple[str, str]]], sample: Iterable[str]) -> Iterator[float]:
    """Yield the mean weight of each pair's n-grams. `pairs` is called twice.

    An n-gram's weight is the log of how much more frequent it is in the sample than in the pairs, or else 0.
    """

    def pair_ngrams() -> Iterator[set[tuple[str, ...]]]:
        return (_ngrams(source) | _ngrams(target) for source, target in pairs())

    in_sample = Counter(ngram for text in sample for ngram in _ngrams(text))
    in_corpus: Counter[tuple[str, ...]] = Counter()
    corpus_size = 0
    for ngrams in pair_ngrams():
        in_corpus.update(ngram for ngram in ngrams if ngram in in_sample)
        corpus_size += len(ngrams)
    ratio = corpus_size / max(in_sample.total(), 1)
    weights = {ngram: max(math.log(in_sample[ngram] * ratio / count), 0) for ngram, count in in_corpus.items()}
    return (math.fsum(weights.get(ngram, 0) for ngram in ngrams) / max(len(ngrams), 1) for ngrams in pair_ngrams())


def read_sample(settings: DomainSettings, languages: Languages) -> list[str]:
    """Return the distinct sentences of each file that `domain.like` names."""
    sample = []
    for path in settings.like:
        if not (texts := {text for text in read_sentences(path, languages) if text.strip()}):
            raise InputError(f"{path}: `domain.like` names it, but it has no sentences. Check the path.")
        sample += sorted(texts)
    return sample


def select_in_domain(parts: Parts, settings: DomainSettings, languages: Languages) -> Iterator[pl.DataFrame]:
    """Drop all but the share `keep` of the training pairs: those that are most like the sample.

    The parts are in the order of their ids. Of pairs with equal scores, the later ones are kept.
    """

    def texts(role: str) -> Iterator[tuple[str, str]]:
        for part in parts:
            yield from kept_pairs(part).filter(role=role).select("source", "target").iter_rows()

    sample = read_sample(settings, languages) or list(chain.from_iterable(texts("dev")))
    scores = np.fromiter(_domain_scores(lambda: texts("train"), sample), np.float64)
    unlike = np.zeros(len(scores), bool)
    unlike[np.argsort(scores, kind="stable")[: len(scores) - math.ceil(settings.keep * len(scores))]] = True
    for part in parts:
        scored = (part["reason"].is_null() & (part["role"] == "train")).arg_true()
        dropped, unlike = scored.filter(unlike[: len(scored)]), unlike[len(scored) :]
        yield drop(part, pl.int_range(pl.len(), dtype=pl.UInt32).is_in(dropped.implode()), "out_of_domain")
