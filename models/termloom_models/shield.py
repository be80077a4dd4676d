"""Stand-ins for what a network would damage. It sees `Hello N1`, and `{name}` is put back afterwards."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple, Self

import regex

from termloom_data.protected import protected_spans
from termloom_data.terms.matcher import continues_word
from termloom_data.terms.term import Term

_LETTER = "N"
_STAND_IN = regex.compile(rf"( *){_LETTER}(\d+)( *)")
Span = tuple[int, int]


class StandIn(NamedTuple):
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


@dataclass(frozen=True)
class Shield:
    text: str
    """With the stand-ins."""
    terms: Sequence[Term]
    stand_ins: Sequence[StandIn]

    @classmethod
    def over(cls, sentence: str, spans: Iterable[Span], terms: Sequence[Term] = ()) -> Self:
        """Spans that touch share a stand-in. No stand-in has a name that the sentence or a term uses."""
        taken = " ".join([sentence, *(term.target for term in terms)])
        names = (name for number in count(1) if (name := f"{_LETTER}{number}") not in taken)
        text, done, stand_ins, shifts = "", 0, [], [(0, 0)]
        for (start, end), name in zip(_merged(spans), names, strict=False):
            glued = continues_word(sentence[:start][-1:]), continues_word(sentence[end : end + 1])
            stand_ins.append(StandIn(name, sentence[start:end], glued))
            text += sentence[done:start] + " " * glued[0] + name + " " * glued[1]
            shifts.append((done := end, len(text) - end))

        def moved(start: int) -> int:
            return start + next(shift for end, shift in reversed(shifts) if end <= start)

        placed = [term if term.start is None else term._replace(start=moved(term.start)) for term in terms]
        return cls(text + sentence[done:], placed, stand_ins)

    @classmethod
    def of(cls, sentence: str, lacks: Callable[[str], set[str]], terms: Sequence[Term] = ()) -> Self:
        """Over placeholders, tags, addresses and what the vocabulary lacks."""
        return cls.over(sentence, [*protected_spans(sentence), *unspellable(sentence, lacks)], terms)

    def places(self, output: str, stand_in: StandIn) -> list[int]:
        return [own.start() for own in _STAND_IN.finditer(output) if _LETTER + own[2] == stand_in.name]

    def restore(self, output: str) -> str:
        """The output with what each stand-in stands for. One that it repeats is put back once."""
        left = {own.name: own for own in self.stand_ins}
        names = set(left)

        def original(found: regex.Match[str]) -> str:
            if (name := _LETTER + found[2]) not in names:
                return found[0]
            if not (own := left.pop(name, None)):
                return found[3] and found[1]
            return ("" if own.glued[0] else found[1]) + own.text + ("" if own.glued[1] else found[3])

        return _STAND_IN.sub(original, output) if names else output

    def cover(self, translation: str) -> str | None:
        """A known translation with the same stand-ins, for training. None if it has other parts."""
        spans = _merged(protected_spans(translation))
        left, other = list(self.stand_ins), self.over(translation, spans)
        names = {}
        for own in other.stand_ins:
            if not (twin := next((each for each in left if each.text == own.text), None)):
                return None
            left.remove(twin)
            names[own.name] = twin.name
        if left:
            return None
        return _STAND_IN.sub(
            lambda found: found[1] + names.get(_LETTER + found[2], _LETTER + found[2]) + found[3], other.text
        )
