"""Splitting a text into words, marks and Chinese characters, with no language model."""

import re
from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import NamedTuple, TypeVar

import regex

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD_CHARACTER = regex.compile(rf"[\w--[{UNSPACED}]]", regex.V1)
_TOKEN = regex.compile(rf"(?P<unspaced>[{UNSPACED}])|[\w--[{UNSPACED}]]+|\S", regex.V1)
_BEYOND_ALPHABETS = re.compile(
    r"[^\t\n -~\xa0-\xb1\xb4-\xb8\xba\xbb\xbf-\u024f\u0400-\u0481\u048a-\u04ff\u2010-\u2026\u202f]"
)
"""In text without these, the standard library's words and spaces are the same as Unicode's."""
_ALPHABETIC_TOKEN = re.compile(r"\w+|\S")
_Key = TypeVar("_Key", bound=Hashable)


class Snippet(NamedTuple):
    """A place in a text, with the listed term or the case-folded token that stands there."""

    start: int
    end: int
    term: str


@lru_cache(maxsize=2048)
def split_tokens(text: str) -> list[tuple[str, bool, int, int]]:
    """Return each token in folded case, whether a space precedes it, its start and its end.

    A space beside a Chinese character doesn't count.
    """
    if not _BEYOND_ALPHABETS.search(text):  # Most text, and several times as fast.
        spans = [match.span() for match in _ALPHABETIC_TOKEN.finditer(text)]
        before = [len(text), *(end for _, end in spans)]
        return [
            (text[start:end].casefold(), start > last, start, end)
            for (start, end), last in zip(spans, before, strict=False)
        ]
    tokens, end, after_unspaced = [], 0, True
    for match in _TOKEN.finditer(text):
        unspaced = match["unspaced"] is not None
        spaced = match.start() > end and not (unspaced or after_unspaced)
        tokens.append((match[0].casefold(), spaced, *match.span()))
        end, after_unspaced = match.end(), unspaced
    return tokens


def indices_of(keys: Iterable[_Key]) -> dict[_Key, list[int]]:
    """Return for each key, such as a text's word, the indices at which it stands."""
    indices: dict[_Key, list[int]] = {}
    for index, key in enumerate(keys):
        indices.setdefault(key, []).append(index)
    return indices


def character_before(text: str, place: int) -> str:
    """Return the last character before the place that is no space. It is empty if there is none."""
    return next((text[index] for index in range(place - 1, -1, -1) if not text[index].isspace()), "")


def continues_word(text: str) -> bool:
    """Return whether the text, written straight after a word, would be a part of it."""
    return bool(_WORD_CHARACTER.match(text))


def tokens_of(text: str) -> list[Snippet]:
    """Return the words, marks and Chinese characters, each in folded case with its place."""
    return [Snippet(start, end, token) for token, _, start, end in split_tokens(text)]


def words_of(text: str) -> list[str]:
    """Return the words and Chinese characters in folded case."""
    return [token for token, *_ in split_tokens(text) if any(map(str.isalnum, token))]


def term_key(term: str) -> str:
    """Return a key that is equal for terms that match the same text."""
    return "".join(f" {token}" if spaced else token for token, spaced, _, _ in split_tokens(term))
