"""Splitting a text into words, marks and Chinese characters, with no language model."""

from typing import NamedTuple

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD_CHARACTER = regex.compile(rf"[\w--[{_UNSPACED}]]", regex.V1)
_ATOM = regex.compile(rf"(?P<unspaced>[{_UNSPACED}])|[\w--[{_UNSPACED}]]+|\S", regex.V1)


class Match(NamedTuple):
    start: int
    end: int
    term: str
    """The term as it was listed."""


def split_tokens(text: str) -> list[tuple[str, bool, int, int]]:
    """Words, marks and Chinese characters: each folded, whether a space that matters precedes it, its span."""
    atoms, end, after_unspaced = [], 0, True
    for found in _ATOM.finditer(text):
        unspaced = found["unspaced"] is not None
        spaced = found.start() > end and not (unspaced or after_unspaced)
        atoms.append((found[0].casefold(), spaced, *found.span()))
        end, after_unspaced = found.end(), unspaced
    return atoms


def continues_word(text: str) -> bool:
    """Whether the text, written straight after a word, would be a part of it."""
    return bool(_WORD_CHARACTER.match(text))


def tokens_of(text: str) -> list[Match]:
    """Words, marks and Chinese characters, each in folded case with its place."""
    return [Match(start, end, atom) for atom, _, start, end in split_tokens(text)]


def words_of(text: str) -> list[str]:
    """Words and Chinese characters, in folded case."""
    return [atom for atom, *_ in split_tokens(text) if any(map(str.isalnum, atom))]


def term_key(term: str) -> str:
    """Equal for terms that match the same text."""
    return "".join(f" {atom}" if spaced else atom for atom, spaced, _, _ in split_tokens(term))
