"""The interface through which a method limits what the search may write next."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Options(NamedTuple):
    """The tokens that may come next."""

    tags: Sequence[int]
    """The tags that may come. The end token counts as one."""
    text: bool = False
    after_term: bool = False
    """Whether the text would follow a term, and so must not lengthen the term's last word."""
    banned: Sequence[int] = ()
    """The text tokens that must not come."""


class Grammar(Protocol):
    def options(self, written: Sequence[int]) -> Options:
        """Return what may follow `written`, the tokens after the forced prefix.

        It must be possible to reach the end by tags alone.
        """
