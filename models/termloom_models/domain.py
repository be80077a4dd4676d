"""Telling whether a sentence is like those that a model was tuned on, after Moore and Lewis.

Tuning on a memory makes a model far better there, and worse at other text. So the untuned model is kept for that.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from pathlib import Path
from typing import Self

from termloom_data.errors import check_format
from termloom_data.files import json_line, read_json, write_lines
from termloom_data.memory.tokens import comparable
from termloom_data.morphology import morphology_of

DOMAIN_FORMAT = 1
_FILE = "domain.json"
_MOST_SENTENCES = 30_000
_START = "^"
_RAREST = 1e-7
"""The frequency, in the language at large, of a word that its list lacks."""
_GENERAL_SHARE = 0.3
_BIGRAM_SHARE, _BIGRAM_EVIDENCE = 0.6, 20
"""The most weight that the word before gets, and how often that word must be seen to get half of it."""
_MOST_LOG_RATIO = 4
_USUAL_WORDS = 5
"""A sentence counts as if it had so many more words of the domain, since a few words prove little."""
_GOOD_MATCH = 0.5


@dataclass(frozen=True)
class Domain:
    """A bigram model of the training set's sources."""

    language: str
    counts: dict[str, int]
    """The count of each word, and of each two neighbours with a space between them."""
    words: int
    usual: float = 1.0
    """The mean log ratio of a word of a training sentence, with that word's own counts left out."""
    threshold: float = 0.0
    """The lowest `likeness` that is in the domain."""

    def _log_ratio(self, words: Sequence[str], left_out: int = 0) -> float:
        """Return how much likelier the words are in the domain than in the language at large."""
        frequencies, total = morphology_of(self.language).frequencies, 0.0
        for before, word in pairwise([_START, *words]):
            alone, first, both = (self.counts.get(key, 0) - left_out for key in (word, before, f"{before} {word}"))
            general = max(frequencies.get(word, 0), _RAREST)
            unigram = (1 - _GENERAL_SHARE) * alone / self.words + _GENERAL_SHARE * general
            share = _BIGRAM_SHARE * first / (first + _BIGRAM_EVIDENCE)
            probability = share * both / max(first, 1) + (1 - share) * unigram
            total += min(math.log(probability / general), _MOST_LOG_RATIO)
        return total

    def likeness(self, sentence: str, match_score: float) -> float:
        """Return about 1 for a usual sentence of the domain, and 0 or less for general text."""
        if match_score >= _GOOD_MATCH:
            return math.inf
        words = comparable(sentence).plain
        return (self._log_ratio(words) / self.usual + _USUAL_WORDS) / (len(words) + _USUAL_WORDS)

    def has(self, sentence: str, match_score: float) -> bool:
        return self.likeness(sentence, match_score) >= self.threshold

    @classmethod
    def learn(cls, sentences: Iterable[str], language: str) -> Self:
        """Learn from the first sentences, which should be a random sample."""
        sample = [comparable(sentence).plain for sentence in islice(sentences, _MOST_SENTENCES)]
        counts = Counter[str]()
        for words in sample:
            counts.update([_START, *words, *map(" ".join, pairwise([_START, *words]))])
        domain = cls(language, dict(counts), max(sum(map(len, sample)), 1))
        return replace(domain, usual=max(sum(domain._log_ratio(words, 1) for words in sample) / domain.words, 0.1))

    def save(self, folder: Path) -> None:
        write_lines(folder / _FILE, [json_line({"format": DOMAIN_FORMAT, **vars(self)})])

    @classmethod
    def load(cls, folder: Path) -> Self:
        values = read_json(folder / _FILE)
        check_format(values.pop("format"), DOMAIN_FORMAT, folder / _FILE)
        return cls(**values)
