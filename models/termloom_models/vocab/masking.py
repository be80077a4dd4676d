"""Masks for the text that a network would damage. It sees `Hello N1`, and `{name}` is put back afterwards."""

import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, product
from typing import NamedTuple, Self

import regex

from termloom_data.glossary.term import Term
from termloom_data.memory.fuzzy import ShownMatch, show_match
from termloom_data.memory.index import Match
from termloom_data.text.placeholders import protected_spans
from termloom_data.text.spans import Span, merge_touching, overlaps
from termloom_data.text.tokens import continues_word

_NAMES = "N0123456789"
_RARE_FIRST = "QXZYJVWKqxzjyvwk" + string.ascii_letters
_WORD_OR_CHARACTER = regex.compile(r"(?V1)[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{No}]]+|\X")


class Mask(NamedTuple):
    name: str
    text: str
    """What it stands for."""
    glued: tuple[bool, bool]
    """Whether that text touched a word, before and after. The mask is parted from it by a space."""


def unspellable(text: str, lacks: Callable[[str], set[str]]) -> list[Span]:
    """Return the spans of the characters that the vocabulary lacks.

    A letter takes its word along, and a combining mark the character that it belongs to.
    """
    if not (lacking := lacks(text)):
        return []
    return [match.span() for match in _WORD_OR_CHARACTER.finditer(text) if not lacking.isdisjoint(match[0])]


def _names(lacks: Callable[[str], set[str]]) -> Iterator[str]:
    """Yield `N1`, `N2` and so on. A vocabulary without digits first gets words of its rarest letters."""
    letters = [letter for letter in dict.fromkeys(_RARE_FIRST) if not lacks(letter)] if lacks(_NAMES) else []
    yield from map("".join, product(letters, repeat=3))
    yield from (f"{_NAMES[0]}{number}" for number in count(1))


@dataclass(frozen=True)
class MaskedText:
    """A sentence with masks in it, and its terms at their places in that text."""

    text: str
    terms: Sequence[Term]
    masks: Sequence[Mask]

    @classmethod
    def over(
        cls, sentence: str, spans: Iterable[Span], lacks: Callable[[str], set[str]], terms: Sequence[Term] = ()
    ) -> Self:
        """Mask these spans. Those that touch share a mask, and no mask has a name that the text or a term uses."""
        taken = " ".join([sentence, *(term.target for term in terms)])
        names = (name for name in _names(lacks) if name not in taken)
        text, done, masks, shifts = "", 0, [], [(0, 0)]
        for (start, end), name in zip(merge_touching(spans), names, strict=False):
            glued = continues_word(sentence[:start][-1:]), continues_word(sentence[end : end + 1])
            masks.append(Mask(name, sentence[start:end], glued))
            text += sentence[done:start] + " " * glued[0] + name + " " * glued[1]
            shifts.append((end, len(text) - end))
            done = end

        def new_start(start: int) -> int:
            return start + next(shift for end, shift in reversed(shifts) if end <= start)

        placed = [term if term.start is None else term._replace(start=new_start(term.start)) for term in terms]
        return cls(text + sentence[done:], placed, masks)

    @classmethod
    def of(cls, sentence: str, lacks: Callable[[str], set[str]], terms: Sequence[Term] = ()) -> Self:
        """Mask the placeholders, tags, addresses and what the vocabulary lacks."""
        return cls.over(sentence, [*protected_spans(sentence), *unspellable(sentence, lacks)], lacks, terms)

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        return regex.compile(rf"( *)({'|'.join(mask.name for mask in self.masks) or '(?!)'})(?!\d)( ?)")

    def names_in(self, output: str) -> list[str]:
        return [match[2] for match in self._pattern.finditer(output)]

    def restore(self, output: str) -> str:
        """Put each mask's text back, exactly once: a repeated mask is dropped, and a lost one is appended."""
        unused = {mask.name: mask for mask in self.masks}

        def original(match: regex.Match[str]) -> str:
            if not (mask := unused.pop(match[2], None)):
                return match[3] and match[1]
            return ("" if mask.glued[0] else match[1]) + mask.text + ("" if mask.glued[1] else match[3])

        restored = self._pattern.sub(original, output)
        return " ".join([restored, *(mask.text for mask in unused.values())]).strip()

    def show_matches(self, matches: Sequence[Match]) -> list[ShownMatch]:
        """Return fuzzy matches with this text's masks and numbers in them."""
        names = [mask.name for mask in self.masks]
        return [show_match(self.text, names, match.source, match.target) for match in matches]

    def mask_translation(self, translation: str) -> str | None:
        """Put the same masks into a known translation. Return None if it lacks one of their texts."""
        places: dict[Span, str] = {}
        for mask in sorted(self.masks, key=lambda mask: -len(mask.text)):
            spans = (match.span() for match in regex.finditer(regex.escape(mask.text), translation))
            if not (span := next((span for span in spans if not overlaps(span, places)), None)):
                return None
            places[span] = mask.name
        for (start, end), name in sorted(places.items(), reverse=True):
            before, after = translation[:start], translation[end:]
            translation = (
                before + " " * continues_word(before[-1:]) + name + " " * continues_word(after[:1]) + after
            )
        return translation
