"""What methods and the search need of a vocabulary, be it our subwords or a pretrained model's."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Protocol

Side = Literal["source", "target"]
TAG_COUNT = 64
"""Ids kept for the methods' tags. No text encodes to one, so text that looks like a tag stays text."""
DIVIDER = 1
"""The tag that ends the terms before a sentence: ForceGen's `</C>`."""


class Vocabulary(Protocol):
    size: int
    pad: int
    end: int
    tags: Sequence[int]
    unspeakable: Sequence[int]
    """Ids that the search must never choose."""

    def encode(self, text: str, side: Side, joined: bool = False) -> list[int]:
        """`joined` says that the text continues the word before it."""

    def frame(self, ids: list[int]) -> list[int]:
        """A whole source from its text's ids: with any prompt, and the end mark."""

    def decode(self, ids: Sequence[int]) -> str:
        """Target text."""

    def lacks(self, text: str) -> set[str]:
        """The characters of the text that can't be encoded."""

    def save(self, folder: Path) -> None: ...
