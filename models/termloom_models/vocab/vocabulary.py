"""The interface of a vocabulary, which our subwords and a pretrained model's tokenizer both have."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Protocol

SideName = Literal["source", "target"]
SPACE = "▁"  # sentencepiece writes a space as this character.
UNKNOWN = "\ufffc"
"""The character that decoded text has in the place of one that the vocabulary lacks."""
TAG_COUNT = 64
"""How many ids are kept for the methods' tags. No text encodes to one, so text that looks like a tag stays text.

The constants below are indices into `Vocabulary.tags`.
"""
OPENING = 0
"""The tag before a term's translation: ForceGen's `<C>`."""
DIVIDER = 1
"""The tag that ends the terms before a sentence: ForceGen's `</C>`."""
SEPARATOR = 2
"""The tag between two senses, or between two parts of an input: D-LCNMT's `[SEP]`."""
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
    """The ids that the search must never choose."""
    spaced_target: bool
    """Whether `encode` puts the space before a target's first word itself."""
    term_side: SideName
    """The side whose ids spell a term's translation for the encoder. With shared ids, that is the target."""

    @property
    def continuations(self) -> frozenset[int]:
        """The ids of the subwords that would lengthen the word before them."""

    def encode(self, text: str, side: SideName, joined: bool = False) -> list[int]:
        """Return the text's ids. `joined` says that the text follows the word before it with no space."""

    def frame(self, ids: list[int]) -> list[int]:
        """Make a whole source from a text's ids, by adding the model's prompt, if any, and the end token."""

    def decode(self, ids: Sequence[int]) -> str:
        """Return the target text that the ids spell."""

    def lacks(self, text: str, side: SideName = "source") -> set[str]:
        """Return the characters of the text that can't be encoded on that side."""

    def save(self, folder: Path) -> None: ...
