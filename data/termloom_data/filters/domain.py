"""Selecting the training pairs that are like a sample of the domain, by n-gram match (D-LCNMT section 4.1)."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl
from pydantic import Field

from termloom_data.errors import InputError
from termloom_data.filters.excluded import read_sentences
from termloom_data.filters.rules import drop
from termloom_data.languages import Languages
from termloom_data.settings import Settings
from termloom_data.stage import live
from termloom_data.terms.matcher import words_of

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


def likeness(pairs: Sequence[tuple[str, str]], sample: Iterable[str]) -> list[float]:
    """The share of each pair's n-grams that the sample has, each weighed by how much more frequent it is there."""
    inside = Counter(ngram for text in sample for ngram in _ngrams(text))
    pool: Counter[tuple[str, ...]] = Counter()
    size = 0
    for pair in pairs:
        own = _ngrams(pair[0]) | _ngrams(pair[1])
        pool.update(ngram for ngram in own if ngram in inside)
        size += len(own)
    ratio = size / max(inside.total(), 1)
    weights = {ngram: max(math.log(inside[ngram] * ratio / count), 0) for ngram, count in pool.items()}
    both = (_ngrams(source) | _ngrams(target) for source, target in pairs)
    return [math.fsum(weights.get(ngram, 0) for ngram in own) / max(len(own), 1) for own in both]


def read_sample(settings: DomainSettings, languages: Languages) -> list[str]:
    sample = []
    for path in settings.like:
        if not (texts := {text for text in read_sentences(path, languages) if text.strip()}):
            raise InputError(f"{path}: `domain.like` names it, but it has no sentences. Check the path.")
        sample += sorted(texts)
    return sample


def select_in_domain(pairs: pl.DataFrame, settings: DomainSettings, languages: Languages) -> pl.DataFrame:
    held_out = live(pairs).filter(pl.col("role") == "dev")
    sample = read_sample(settings, languages) or [*held_out["source"], *held_out["target"]]
    training = live(pairs).filter(pl.col("role") == "train")
    scores = pl.Series(likeness(training.select("source", "target").rows(), sample), dtype=pl.Float64)
    ranked = training.select("id", score=scores).sort("score", "id", descending=True)
    others = ranked["id"][math.ceil(settings.keep * len(ranked)) :]
    return drop(pairs, pl.col("id").is_in(others.implode()), "out_of_domain")
