"""Keeping a message's line breaks and its accelerator."""

from bisect import bisect_left
from collections.abc import Sequence

import regex

from termloom_data.audit.segments import accelerator_of
from termloom_data.text.accelerators import with_accelerator, without_accelerator
from termloom_data.text.placeholders import protected_set
from termloom_data.text.spans import Span, replaced
from termloom_data.text.tokens import UNSPACED
from termloom_models.translation.messages.pieces import Passage, Pieces, joined
from termloom_models.translation.result import Translation, Unmet

_BREAK = regex.compile(r"(?<![^\S\n])[^\S\n]*+\n\s*+")
_GAP = regex.compile(rf" +|(?<=[{UNSPACED}，、])(?=[{UNSPACED}])")
_SHORTEST_WRAPPED = 25


def _is_wrapped(before: str, gap: str, after: str) -> bool:
    """Return whether a line break only wraps a sentence."""
    mid_sentence = before[-1:].isalnum() or before[-1:] in tuple(",\"')")
    return gap.count("\n") == 1 and len(before) >= _SHORTEST_WRAPPED and mid_sentence and after[:1].islower()


def _wrapped_like(translation: str, lines: Sequence[str], gaps: Sequence[str]) -> tuple[str, int]:
    """Break a translation at about the same shares of its length. Also return how many breaks found no place."""
    protected, total = protected_set(translation), sum(map(len, lines))
    places = [gap.span() for gap in _GAP.finditer(translation) if not protected.cuts(*gap.span())]
    edits, first, before = list[tuple[Span, str]](), 0, 0
    for number, (line, gap) in enumerate(zip(lines, gaps[: len(places)], strict=False), 1):
        before += len(line)
        wanted = len(translation) * before / total
        last = len(places) - 1 - (min(len(gaps), len(places)) - number)  # The later breaks need places too.
        after = bisect_left(places, wanted, first, last, key=lambda span: span[0])
        nearest = min(max(after - 1, first), after, key=lambda index: abs(places[index][0] - wanted))
        edits.append((places[nearest], gap))
        first = nearest + 1
    result = replaced(translation, edits)
    return result, sum(gap.count("\n") for gap in gaps) - result.count("\n")


def split_lines(message: Passage) -> Pieces | None:
    """Split a message at its line breaks. Lines that wrap a sentence are translated as one, and wrapped again."""
    text = message.text
    if "\n" not in text:
        return None
    protected = protected_set(text)
    breaks = [gap for gap in _BREAK.finditer(text) if not protected.cuts(*gap.span())]
    borders = [0, *(place for gap in breaks for place in gap.span()), len(text)]
    lines = [text[start:end] for start, end in zip(borders[::2], borders[1::2], strict=True)]
    paragraphs: list[tuple[list[str], list[str]]] = [([lines[0]], [])]
    between = []
    for before, gap, line in zip(lines, breaks, lines[1:], strict=False):
        if _is_wrapped(before, gap[0], line):
            paragraphs[-1][0].append(line)
            paragraphs[-1][1].append(gap[0])
        else:
            paragraphs.append(([line], []))
            between.append(gap[0])
    sources = [" ".join(wrapped) for wrapped, _ in paragraphs]
    with_text = [index for index, source in enumerate(sources) if source]

    def join(parts: Sequence[Translation]) -> Translation:
        texts, lost = list(sources), 0
        for index, part in zip(with_text, parts, strict=True):
            texts[index], unplaced = _wrapped_like(part.translation, *paragraphs[index])
            lost += max(unplaced, 0)
        result = "".join(piece for pair in zip(texts, [*between, ""], strict=True) for piece in pair)
        return joined(
            text, result, parts, [Unmet("placeholder", "\n", "", "a line break found no place")] * bool(lost)
        )

    texts = [sources[index] for index in with_text]
    pieces = [
        message.piece(text, first=not index)._replace(neighbours=message.neighbours.around(texts, index))
        for index, text in enumerate(texts)
    ]
    return Pieces(pieces, join)


def split_accelerator(message: Passage, language: str) -> Pieces | None:
    """Translate a label without its accelerator, and then give the translation one."""
    if not (accelerator := accelerator_of(message.text, message.details, language)):
        return None

    def join(parts: Sequence[Translation]) -> Translation:
        return joined(message.text, with_accelerator(parts[0].translation, accelerator), parts)

    return Pieces([message.piece(without_accelerator(message.text, accelerator.marker), first=True)], join)
