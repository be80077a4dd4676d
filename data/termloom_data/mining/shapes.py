"""The spans that are shaped like terms: nouns with their modifiers, and single verbs and adjectives."""

import re
from collections.abc import Iterator
from itertools import pairwise

import regex

from termloom_data.mining.spans import HYPHENS, Side

_PLAIN_WORD = regex.compile(r"(?!\d+(?:st|nd|rd|th)$)[\p{L}\p{N}][\p{L}\p{M}\p{N}‐‑-]*(?<![‐‑-])\+{0,2}")
_CODE = regex.compile(
    r"`[^`]*`|(?<![\w-])(?:[$%&@#\\/.]|--?)\w[\w-]*|\w+(?:[_.=\\]\w+)+|:\w+:|\[/?\w{1,5}\]|\w+\(\)"
)
"""Markup and code that no placeholder pattern covers."""
_OF = frozenset(["of", "de", "di", "d'", "d’"])
_LETTER_OF_TAG = {"NOUN": "N", "PROPN": "N", "ADJ": "A", "VERB": "V"}
_MODIFIERS_FIRST = re.compile("[ANHP]*[NH]")
_MODIFIERS_LAST = re.compile("A?[NH](?:[ANH]|o[NH])*")
_SHAPES = {"N": "noun", "H": "noun", "A": "adjective", "V": "verb", "P": "verb"}


def _hyphenated_words(side: Side) -> list[range]:
    """Return a span for each word, taking words that hyphens join as one."""

    def joined(word: int) -> bool:
        touching = side.starts[word] == side.starts[word - 1] + len(side.words[word - 1])
        marks = [side.words[w] for w in (word - 1, word) if side.marks[w]]
        return touching and len(marks) == 1 and marks[0] in HYPHENS

    borders = [word for word in range(len(side.words)) if not word or not joined(word)]
    return [range(*ends) for ends in pairwise([*borders, len(side.words)])]


def _word_class(side: Side, unit: range, code: set[int]) -> str:
    """Return a letter for the word's class, for the patterns above.

    N, A and V come from the tag. P is a participle, H a hyphenated word, o is `of`, and x anything else.
    """
    text, last = side.spelled(unit), unit[-1]
    if text in _OF:
        return "o"
    if not code.isdisjoint(unit) or not _PLAIN_WORD.fullmatch(text) or not side.is_content(text.lower(), False):
        return "x"
    if len(unit) > 1:
        return "A" if side.tags[last] == "ADJ" or text.endswith("ed") else "H"
    if side.minor[last]:
        return "x"
    letter = _LETTER_OF_TAG.get(side.tags[last], "x") if side.tags[last] else "N"
    return "P" if letter == "V" and side.morphology.is_participle(text) else letter


def term_shapes(side: Side, max_words: int) -> Iterator[tuple[range, str, bool]]:
    """Yield each span that may be a term, its shape, and whether it stands free, with no noun beside it."""
    units = _hyphenated_words(side)
    code = side.placeholders.union(*(side.covering(*match.span()) for match in _CODE.finditer(side.text)))
    letters = "".join(_word_class(side, unit, code) for unit in units)
    phrase = _MODIFIERS_LAST if side.morphology.head_first else _MODIFIERS_FIRST
    for first, letter in enumerate(letters):
        if letter not in _SHAPES:
            continue
        for stop in range(first + 1, min(first + max_words, len(units)) + 1):
            span, pattern = range(units[first].start, units[stop - 1].stop), letters[first:stop]
            name = pattern == "NoN" and side.words[span[0]].istitle() and side.words[span[-1]].istitle()
            if len(pattern) == 1 or name or phrase.fullmatch(pattern):
                free = not {*letters[max(first - 1, 0) : first], *letters[stop : stop + 1]} & {"N", "H"}
                yield span, _SHAPES[letter] if len(pattern) == 1 else "noun", free
