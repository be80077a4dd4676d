"""The words in which two versions of a sentence differ."""

import regex
from rapidfuzz.distance import Indel

from termloom_data.text.tokens import UNSPACED

_PIECE = regex.compile(rf"[\w--[{UNSPACED}]]+|.", regex.V1 | regex.DOTALL)
MarkedText = list[tuple[str, bool]]
"""A text in parts, each with whether the other version lacks it."""


def differences(before: str, after: str) -> tuple[MarkedText, MarkedText]:
    old, new = _PIECE.findall(before), _PIECE.findall(after)
    blocks = Indel.opcodes(old, new)
    sides = (
        [("".join(old[block.src_start : block.src_end]), block.tag != "equal") for block in blocks],
        [("".join(new[block.dest_start : block.dest_end]), block.tag != "equal") for block in blocks],
    )
    return [part for part in sides[0] if part[0]], [part for part in sides[1] if part[0]]
