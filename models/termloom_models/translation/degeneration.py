"""Recognising an output that has run into a loop, or that has left out most of its source."""

import re
from collections import Counter
from itertools import pairwise
from typing import Literal

import regex

from termloom_data.text.placeholders import prose_of
from termloom_data.text.tokens import split_tokens

Degeneration = Literal["loop", "short"]
_RUN = re.compile(r"([^\W\d_].{1,60}?)\1{3,}", re.DOTALL)
_HAN, _KANA_OR_HANGUL = regex.compile(r"\p{Han}"), regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Hangul}]")
_PHRASE, _MOST_REPEATS = 3, 3
_SHORTEST_JUDGED = 40
_LEAST_SHARE = 0.4
"""Of a source's letters."""


def letter_count(text: str) -> int:
    """Count the letters. A Chinese character counts as three, and a kana or Hangul character as two."""
    wide = 0 if text.isascii() else 2 * len(_HAN.findall(text)) + len(_KANA_OR_HANGUL.findall(text))
    return sum(map(str.isalpha, text)) + wide


def _has_run(text: str) -> bool:
    """Return whether one text stands four times in a row. Two letters then recur as often, which is soon told."""
    return max(Counter(pairwise(text)).values(), default=0) > _MOST_REPEATS and bool(_RUN.search(text))


def _repeats(text: str) -> int:
    """Return how often the commonest phrase of a few words stands in the text. A run counts as many."""
    words = [token for token, _, _, _ in split_tokens(text) if token.isalpha()]
    phrases = list(zip(*(words[start:] for start in range(_PHRASE)), strict=False))
    most = max(Counter(phrases).values()) if len(set(phrases)) < len(phrases) else min(len(phrases), 1)
    return most + (_MOST_REPEATS + 1) * _has_run(text)


def without_loop(output: str) -> str:
    """Return an output with each long run of one text written once."""
    return _RUN.sub(r"\1", output)


def degeneration(source: str, output: str) -> Degeneration | None:
    source, output = prose_of(source), prose_of(output)
    if (repeats := _repeats(output)) >= _MOST_REPEATS and repeats >= _repeats(source) + _MOST_REPEATS:
        return "loop"
    letters = letter_count(source)
    return "short" if letters >= _SHORTEST_JUDGED and letter_count(output) < _LEAST_SHARE * letters else None
