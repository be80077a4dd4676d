"""The spans of one sentence that mode 3 terms come from: n-grams and noun phrases."""

import re
from collections.abc import Iterator

from termloom_data.mining.spans import Side

_LETTER_OF_TAG = {"NOUN": "N", "PROPN": "N", "ADJ": "A"}
_NOUN_PHRASE = re.compile(r"(?:[AN]-?)*N")
_LONGEST_NOUN_PHRASE = 6


def whole_words(side: Side, span: range) -> bool:
    """Return False if the span is only a piece of a hyphenated word, or of a name such as `os.path`."""
    start, end = side.characters(span)
    joined_before = re.search(r"[A-Za-z0-9][-._]$", side.text[max(start - 2, 0) : start])
    return not joined_before and not re.match(r"[-._][A-Za-z0-9]", side.text[end : end + 2])


def ngrams(side: Side, max_words: int) -> Iterator[range]:
    """Yield the spans that start and end with a content word."""
    for first in range(len(side.words)):
        for last in range(first, min(first + max_words, len(side.words))):
            span = range(first, last + 1)
            if not (side.minor[first] or side.minor[last]) and side.can_be_term(span) and whole_words(side, span):
                yield span


def noun_phrases(side: Side) -> Iterator[range]:
    """Yield the runs of adjectives and nouns that end in a noun."""
    letters = "".join(
        "-" if word == "-" else "x" if minor else _LETTER_OF_TAG.get(tag, "x")
        for word, tag, minor in zip(side.words, side.tags, side.minor, strict=True)
    )
    for match in _NOUN_PHRASE.finditer(letters):
        span = range(*match.span())
        if len(span) <= _LONGEST_NOUN_PHRASE and side.can_be_term(span) and whole_words(side, span):
            yield span


def stems(side: Side, span: range) -> str:
    """Return the span's stems, spaced as its words are. Inflected forms have the same stems."""
    spaced = (word > span[0] and side.text[side.starts[word] - 1].isspace() for word in span)
    return "".join(
        " " * gap + side.morphology.stem(side.words[word]) for word, gap in zip(span, spaced, strict=True)
    )
