"""What the search needs to know of an output that is more than text."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Options(NamedTuple):
    """What may come next."""

    tags: Sequence[int]
    """Tags, or the end mark."""
    text: bool = False
    after_term: bool = False
    """Whether the text would follow a term, and so must not lengthen its last word."""
    banned: Sequence[int] = ()
    """Text that must not come."""


class Grammar(Protocol):
    def options(self, written: Sequence[int]) -> Options:
        """After these tokens, which leave the forced prefix out. Tags alone must lead to the end."""
