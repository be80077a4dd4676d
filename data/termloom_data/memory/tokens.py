"""A sentence as the memory compares it: words, marks, and values, which are its placeholders and numbers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from termloom_data.text.placeholders import protected_spans
from termloom_data.text.spans import Span, merge_touching
from termloom_data.text.tokens import UNSPACED

NUMBER, PLACEHOLDER = "<0>", "<>"
_LETTER = rf"[\w--[{UNSPACED}]]"
_TOKEN = regex.compile(
    rf"(?P<number>\d++(?:[.,]\d++|[\xa0\u202f]\d{{3}}(?!\d))*+(?!{_LETTER}))|{_LETTER}+|\S", regex.V1
)
_WRITTEN_WORD = regex.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")


class Token(NamedTuple):
    """A word, a mark or a value. Its `form` is `NUMBER` or `PLACEHOLDER` for a value, and otherwise its text."""

    form: str
    text: str
    start: int
    end: int

    @property
    def is_value(self) -> bool:
        return self.form in (NUMBER, PLACEHOLDER)

    @property
    def is_word(self) -> bool:
        return not self.is_value and (len(self.form) > 1 or self.form.isalnum())


def _prose_tokens(text: str, start: int, end: int) -> Iterator[Token]:
    for match in _TOKEN.finditer(text, start, end):
        yield Token(NUMBER if match.lastgroup else match[0], match[0], *match.span())


def tokenise(text: str, masks: Sequence[Span] = ()) -> list[Token]:
    """Split a text into tokens. The spans of `masks` are placeholders too, and those that touch are one."""
    tokens: list[Token] = []
    done = 0
    for start, end in merge_touching([*protected_spans(text), *masks]):
        tokens += _prose_tokens(text, done, start)
        tokens.append(Token(PLACEHOLDER, text[start:end], start, end))
        done = end
    return [*tokens, *_prose_tokens(text, done, len(text))]


def plain_words(tokens: Sequence[Token]) -> list[str]:
    """Return the words in folded case and the forms of the values, without the marks."""
    return [form.casefold() for form, *_ in tokens if len(form) > 1 or form.isalnum()]


def written_words(text: str) -> list[str]:
    """Return the words as they are written, each with the marks that touch it."""
    return text.split() if text.isascii() else _WRITTEN_WORD.findall(text)


class Comparable(NamedTuple):
    """The two lists of words that a sentence's similarity to another is measured on."""

    plain: Sequence[str]
    written: Sequence[str]

    def similarity(self, other: "Comparable") -> float:
        """Return 1 less the word edit distance over the longer length, as the mean of the two lists.

        So a word that differs only in its case, its marks or its value counts as half an edit.
        """
        measure = Levenshtein.normalized_similarity
        return (measure(self.plain, other.plain) + measure(self.written, other.written)) / 2

    def highest_similarity(self, plain: Sequence[str]) -> float:
        """Return the highest similarity that a sentence with these plain words can have."""
        return (Levenshtein.normalized_similarity(self.plain, plain) + 1) / 2


def comparable(text: str) -> Comparable:
    return Comparable(plain_words(tokenise(text)), written_words(text))
