"""Inline codes: the markup that a file has inside a text, and the label that stands for it in a segment.

A label is the tag or the placeholder that the code holds, such as `<b>` or `%s`, or else its element, such as
`<x id="1"/>`. So a source and its translation have the same labels, and a person can read them.
"""

import re
import unicodedata
import zlib
from collections import deque
from collections.abc import Callable, Iterator

from termloom_data.text.icu import has_choice_head
from termloom_data.text.placeholders import protected_spans

OPTIONAL_CODE = re.compile(r'</?(?:mrk|esc)(?: id="[^"]*")?/?>')
"""The labels of what a translator may add or leave out: an annotation (`mrk`), or text kept as it is (`esc`)."""


class BrokenCodesError(Exception):
    """A translation can't be written, as its inline codes are not those of its source."""


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


class Codes:
    """The inline codes of one text. No label is given that stands in the text's `prose` too."""

    def __init__(self, prose: str = "") -> None:
        self.prose = prose
        self._markup: dict[str, list[tuple[str, str, str]]] = {}
        """For each label, the markup of each code that has it, with the label and the markup that close that."""

    def _usable(self, label: str) -> str | None:
        label = unicodedata.normalize("NFC", " ".join(label.split()))
        is_usable = label in self._markup or (
            protected_spans(label) == [(0, len(label))] and label not in self.prose
        )
        return label if is_usable else None

    def standalone(self, markup: str, *labels: str, element: str = "x") -> str:
        """Add a code, and return the first of the labels that can be used, or else one made from the last."""
        if not (label := next(filter(None, map(self._usable, labels)), None)):
            named = labels[-1] if labels else markup
            label = f'<{element} id="{"-".join([*re.findall("[A-Za-z]+", named[:40]), _checksum(named)])}"/>'
        self._markup.setdefault(label, []).append((markup, "", ""))
        return label

    def pair(self, opening: str, closing: str, labels: tuple[str, str] = ("", "")) -> tuple[str, str]:
        """Add a code that stands around some text, and return its two labels."""
        first, last = map(self._usable, labels)
        if not first or not last:
            name = f"g{_checksum(labels[0] or opening)}"
            first, last = f"<{name}>", f"</{name}>"
        self._markup.setdefault(first, []).append((opening, last, closing))
        self._markup.setdefault(last, [])
        return first, last

    def _split(self, text: str) -> Iterator[str]:
        """Yield the text's prose and its labels in turn."""
        lengths, done = sorted({*map(len, self._markup)}, reverse=True), 0
        for sign in re.finditer("|".join({re.escape(label[0]) for label in self._markup}) or "(?!)", text):
            pieces = (text[sign.start() : sign.start() + length] for length in lengths)
            if sign.start() >= done and (label := next(filter(self._markup.__contains__, pieces), None)):
                yield from (text[done : sign.start()], label)
                done = sign.start() + len(label)
        yield text[done:]

    def render(self, translation: str, escape: Callable[[str], str]) -> str:
        """Return a translation as the file writes it. Each code must be there once, and pairs must nest.

        A message with choices has as many branches as its language needs, so its codes may repeat.
        """
        if not translation:
            return ""
        pieces, unused = list(self._split(translation)), {label: deque(c) for label, c in self._markup.items()}
        has_choices = has_choice_head(translation)
        still_open: list[tuple[str, str]] = []
        for index, piece in enumerate(pieces):
            if index % 2 == 0:
                pieces[index] = escape(piece)
            elif still_open and still_open[-1][0] == piece:
                pieces[index] = still_open.pop()[1]
            elif unused[piece] or (has_choices and self._markup[piece]):
                pieces[index], closer, closing = (
                    unused[piece].popleft() if unused[piece] else self._markup[piece][0]
                )
                if closer:
                    still_open.append((closer, closing))
            else:
                raise BrokenCodesError
        lost = (label for label, codes in unused.items() if codes and not (has_choices and label in translation))
        if still_open or not all(map(OPTIONAL_CODE.fullmatch, lost)):
            raise BrokenCodesError
        return "".join(pieces)
