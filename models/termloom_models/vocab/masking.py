"""Stand-ins for what a network would damage. It sees `Hello N1`, and `{name}` is put back afterwards."""

import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, product
from typing import NamedTuple, Self

import regex

from termloom_data.glossary.term import Term
from termloom_data.text.placeholders import protected_spans
from termloom_data.text.spans import overlaps
from termloom_data.text.tokens import continues_word

_NAMES = "N0123456789"
_RARE_FIRST = "QXZYJVWKqxzjyvwk" + string.ascii_letters
Span = tuple[int, int]


class Mask(NamedTuple):
    name: str
    text: str
    """What it stands for."""
    glued: tuple[bool, bool]
    """Whether that touched a word, before and after. The stand-in is parted from it by a space."""


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def unspellable(text: str, lacks: Callable[[str], set[str]]) -> list[Span]:
    """Characters that the vocabulary lacks. A letter takes its word along, and a mark what it belongs to."""
    if not (lacking := lacks(text)):
        return []
    spans = []
    for found in regex.finditer(r"(?V1)[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{No}]]+|\X", text):
        if not lacking.isdisjoint(found[0]):
            spans.append(found.span())
    return spans


def _names(lacks: Callable[[str], set[str]]) -> Iterator[str]:
    """A vocabulary without digits gets words of its rarest letters."""
    letters = [own for own in dict.fromkeys(_RARE_FIRST) if not lacks(own)] if lacks(_NAMES) else []
    yield from map("".join, product(letters, repeat=3))
    yield from (f"{_NAMES[0]}{number}" for number in count(1))


@dataclass(frozen=True)
class MaskedText:
    text: str
    """With the stand-ins."""
    terms: Sequence[Term]
    stand_ins: Sequence[Mask]

    @classmethod
    def over(
        cls, sentence: str, spans: Iterable[Span], lacks: Callable[[str], set[str]], terms: Sequence[Term] = ()
    ) -> Self:
        """Spans that touch share a stand-in. No stand-in has a name that the sentence or a term uses."""
        taken = " ".join([sentence, *(term.target for term in terms)])
        names = (name for name in _names(lacks) if name not in taken)
        text, done, stand_ins, shifts = "", 0, [], [(0, 0)]
        for (start, end), name in zip(_merged(spans), names, strict=False):
            glued = continues_word(sentence[:start][-1:]), continues_word(sentence[end : end + 1])
            stand_ins.append(Mask(name, sentence[start:end], glued))
            text += sentence[done:start] + " " * glued[0] + name + " " * glued[1]
            shifts.append((done := end, len(text) - end))

        def moved(start: int) -> int:
            return start + next(shift for end, shift in reversed(shifts) if end <= start)

        placed = [term if term.start is None else term._replace(start=moved(term.start)) for term in terms]
        return cls(text + sentence[done:], placed, stand_ins)

    @classmethod
    def of(cls, sentence: str, lacks: Callable[[str], set[str]], terms: Sequence[Term] = ()) -> Self:
        """Over placeholders, tags, addresses and what the vocabulary lacks."""
        return cls.over(sentence, [*protected_spans(sentence), *unspellable(sentence, lacks)], lacks, terms)

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        return regex.compile(rf"( *)({'|'.join(own.name for own in self.stand_ins) or '(?!)'})(?!\d)( ?)")

    def names_in(self, output: str) -> list[str]:
        return [own[2] for own in self._pattern.finditer(output)]

    def restore(self, output: str) -> str:
        """The output with what each stand-in stands for, once: a repeat goes, and a lost one is appended."""
        left = {own.name: own for own in self.stand_ins}

        def original(found: regex.Match[str]) -> str:
            if not (own := left.pop(found[2], None)):
                return found[3] and found[1]
            return ("" if own.glued[0] else found[1]) + own.text + ("" if own.glued[1] else found[3])

        restored = self._pattern.sub(original, output)
        return " ".join([restored, *(own.text for own in left.values())]).strip()

    def cover(self, translation: str) -> str | None:
        """A known translation with the same stand-ins. None if it lacks one of their texts."""
        places: dict[Span, str] = {}
        for own in sorted(self.stand_ins, key=lambda own: -len(own.text)):
            found = (each.span() for each in regex.finditer(regex.escape(own.text), translation))
            if not (span := next((span for span in found if not overlaps(span, list(places))), None)):
                return None
            places[span] = own.name
        for (start, end), name in sorted(places.items(), reverse=True):
            before, after = translation[:start], translation[end:]
            translation = (
                before + " " * continues_word(before[-1:]) + name + " " * continues_word(after[:1]) + after
            )
        return translation
