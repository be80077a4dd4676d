"""Masks for the text that a network would damage. It sees `Hello N1`, and `{name}` is put back afterwards."""

import string
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, product
from typing import NamedTuple, Self

import regex

from termloom_data.glossary.term import Term
from termloom_data.memory.fuzzy import GAP, ShownMatch, mask_spans, show_match
from termloom_data.memory.index import Match
from termloom_data.text.placeholders import protected_spans
from termloom_data.text.spans import Span, SpanSet, merge_touching, occurrences, replaced
from termloom_data.text.tokens import continues_word

_NAMES = "N0123456789"
_NUMBERED = regex.compile(r"N\d{1,9}")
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


def _names(lacks: Callable[[str], set[str]], text: str) -> Iterator[str]:
    """Yield `N1`, `N2` and so on, unless the text has them.

    A vocabulary without digits first gets words of its rarest letters.
    """
    letters = [letter for letter in dict.fromkeys(_RARE_FIRST) if not lacks(letter)] if lacks(_NAMES) else []
    yield from (name for name in map("".join, product(letters, repeat=3)) if name not in text)
    taken = {name[:size] for name in _NUMBERED.findall(text) for size in range(len(name) + 1)}
    yield from (name for number in count(1) if (name := f"N{number}") not in taken)


def _glued(text: str, span: Span) -> tuple[bool, bool]:
    return continues_word(text[span[0] - 1 : span[0]]), continues_word(text[span[1] : span[1] + 1])


def _parted(name: str, glued: tuple[bool, bool]) -> str:
    return f"{' ' if glued[0] else ''}{name}{' ' if glued[1] else ''}"


@dataclass(frozen=True)
class MaskedText:
    """A sentence with masks in it, and its terms at their places in that text."""

    text: str
    terms: Sequence[Term]
    masks: Sequence[Mask]

    @classmethod
    def over(
        cls,
        sentence: str,
        spans: Iterable[Span],
        lacks: Callable[[str], set[str]],
        terms: Sequence[Term] = (),
        samples: Callable[[str], Sequence[str]] = lambda text: (),
    ) -> Self:
        """Mask these spans. Those that touch share a mask, and no mask has a name that the text or a term uses.

        `samples` gives names that are tried first for a masked text, unless that touches a word.
        """
        if not (spans := merge_touching(spans)):
            return cls(sentence, list(terms), [])
        taken = " ".join([sentence, *(term.target for term in terms)])
        edits, masks, shifts = [], [], [(0, 0)]
        for (start, end), name in zip(spans, _names(lacks, taken), strict=False):
            text, glued = sentence[start:end], _glued(sentence, (start, end))
            if sample := next((s for s in samples(text) if not (any(glued) or s in taken or lacks(s))), None):
                name, taken = sample, f"{taken} {sample}"
            masks.append(Mask(name, text, glued))
            edits.append(((start, end), written := _parted(name, masks[-1].glued)))
            shifts.append((end, shifts[-1][1] + len(written) - (end - start)))

        def new_start(start: int) -> int:
            return start + shifts[bisect_right(shifts, start, key=lambda shift: shift[0]) - 1][1]

        placed = [term if term.start is None else term._replace(start=new_start(term.start)) for term in terms]
        return cls(replaced(sentence, edits), placed, masks)

    @classmethod
    def of(cls, sentence: str, lacks: Callable[[str], set[str]], terms: Sequence[Term] = ()) -> Self:
        """Mask the placeholders, tags, addresses and what the vocabulary lacks."""
        return cls.over(sentence, [*protected_spans(sentence), *unspellable(sentence, lacks)], lacks, terms)

    def _spans_in(self, output: str) -> list[Span]:
        return mask_spans(output, [mask.name for mask in self.masks]) if self.masks else []

    def names_in(self, output: str) -> list[str]:
        return [output[start:end] for start, end in self._spans_in(output)]

    def restore(self, output: str) -> str:
        """Put each mask's text back, exactly once: a repeated mask is dropped, and a lost one is appended."""
        if not self.masks:
            return output.strip()
        unused, edits, done = {mask.name: mask for mask in self.masks}, [], 0
        for start, end in self._spans_in(output):
            first, done = done + len(output[done:start].rstrip(" ")), end + output.startswith(" ", end)
            before, after = output[first:start], output[end:done]
            if mask := unused.pop(output[start:end], None):
                words = ("" if mask.glued[0] else before) + mask.text + ("" if mask.glued[1] else after)
            else:
                words = after and before
            edits.append(((first, done), words))
        restored = replaced(output, edits)
        # An empty output stays empty, or the masks' texts alone might pass for a translation.
        return " ".join([restored, *(mask.text for mask in unused.values())]).strip() if output else ""

    def show_matches(self, matches: Sequence[Match]) -> list[ShownMatch]:
        """Return fuzzy matches with this text's masks and numbers in them."""
        names = [mask.name for mask in self.masks]
        return [show_match(self.text, names, match.source, match.target) for match in matches]

    def fit_matches(self, matches: Sequence[Match]) -> list[Match]:
        """Return fuzzy matches with this text's masks and numbers on both sides, for a language model's prompt."""
        names = [mask.name for mask in self.masks]

        def fitted(match: Match, side: str) -> str:
            return show_match(self.text, names, match.source, side).translation.replace(GAP, "…")

        return [Match(fitted(match, match.source), fitted(match, match.target), match.score) for match in matches]

    def mask_translation(self, translation: str) -> str | None:
        """Put the same masks into a known translation. Return None if it lacks one of their texts."""
        places, taken = dict[Span, str](), SpanSet()
        unseen: dict[str, Iterator[Span]] = {}
        for mask in sorted(self.masks, key=lambda mask: -len(mask.text)):
            spans = unseen.setdefault(mask.text, occurrences(translation, mask.text))
            if not (span := next((span for span in spans if not taken.overlaps(span)), None)):
                return None
            places[span] = mask.name
            taken.add(span)
        edits: list[tuple[Span, str]] = []
        for (start, end), name in sorted(places.items(), reverse=True):
            before, after = _glued(translation, (start, end))
            if edits and edits[-1][0][0] == end:  # One space parts two masks that touch.
                after = not edits[-1][1].startswith(" ")
            edits.append(((start, end), _parted(name, (before, after))))
        return replaced(translation, reversed(edits))
