"""What methods and the search need of a vocabulary, be it our subwords or a pretrained model's."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Protocol

Side = Literal["source", "target"]
UNKNOWN = "\ufffc"
"""In decoded text, a character that the vocabulary lacks."""
TAG_COUNT = 64
"""Ids kept for the methods' tags. No text encodes to one, so text that looks like a tag stays text."""
OPENING = 0
"""The tag before a term's translation: ForceGen's `<C>`."""
DIVIDER = 1
"""The tag that ends the terms before a sentence: ForceGen's `</C>`."""
SEPARATOR = 2
"""D-LCNMT's `[SEP]`."""
TERM_START = 3
MASK = 4
FIRST_SLOT = 5
"""The tags from here on are the template method's."""
MOST_SLOTS = (TAG_COUNT - FIRST_SLOT - 2) // 3


class Vocabulary(Protocol):
    size: int
    pad: int
    end: int
    tags: Sequence[int]
    unspeakable: Sequence[int]
    """Ids that the search must never choose."""
    spaced_target: bool
    """Whether `encode` puts the space before a target's first word itself."""

    @property
    def continuations(self) -> frozenset[int]:
        """The ids that would lengthen the word before them."""

    def encode(self, text: str, side: Side, joined: bool = False) -> list[int]:
        """`joined` says that the text continues the word before it."""

    def frame(self, ids: list[int]) -> list[int]:
        """A whole source from its text's ids: with any prompt, and the end mark."""

    def decode(self, ids: Sequence[int]) -> str:
        """Target text."""

    def lacks(self, text: str) -> set[str]:
        """The characters of the text that can't be encoded."""

    def save(self, folder: Path) -> None: ...
