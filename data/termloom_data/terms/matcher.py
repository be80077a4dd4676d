"""The one term matcher: longest first, at word borders, in any case, and in Chinese without spaces."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from termloom_data.text import cuts_placeholder

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD_CHARACTER = regex.compile(rf"[\w--[{_UNSPACED}]]", regex.V1)
_ATOM = regex.compile(rf"(?P<unspaced>[{_UNSPACED}])|[\w--[{_UNSPACED}]]+|\S", regex.V1)


class Match(NamedTuple):
    start: int
    end: int
    term: str
    """The term as it was listed."""


def _atoms(text: str) -> list[tuple[str, bool, int, int]]:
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
    return [Match(start, end, atom) for atom, _, start, end in _atoms(text)]


def words_of(text: str) -> list[str]:
    """Words and Chinese characters, in folded case."""
    return [atom for atom, *_ in _atoms(text) if any(map(str.isalnum, atom))]


def term_key(term: str) -> str:
    """Equal for terms that match the same text."""
    return "".join(f" {atom}" if spaced else atom for atom, spaced, _, _ in _atoms(term))


class TermMatcher:
    """Finds listed terms in text. The time taken doesn't grow with the list."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._terms: dict[str, str] = {}
        self._beginnings: set[str] = set()
        for term in terms:
            key = ""
            for atom, spaced, _, _ in _atoms(term):
                key += f" {atom}" if spaced else atom
                self._beginnings.add(key)
            self._terms.setdefault(key, term)

    def every(self, text: str) -> Iterator[Match]:
        """Every occurrence, overlapping ones too, from left to right."""
        atoms = _atoms(text) if self._terms else []
        for first, (_, _, start, _) in enumerate(atoms):
            key = ""
            for index in range(first, len(atoms)):
                atom, spaced, _, end = atoms[index]
                key += f" {atom}" if spaced and key else atom
                if key not in self._beginnings:
                    break
                if key in self._terms:
                    yield Match(start, end, self._terms[key])

    def find(self, text: str, beside: Sequence[Match] = ()) -> list[Match]:
        """Occurrences outside placeholders that overlap neither each other nor `beside`. The longer one wins."""
        chosen: list[Match] = []
        for match in sorted(self.every(text), key=lambda match: match.start - match.end):
            free = all(match.end <= other.start or other.end <= match.start for other in (*beside, *chosen))
            if free and not cuts_placeholder(text, match.start, match.end):
                chosen.append(match)
        return sorted(chosen)
