"""What every method is."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from termloom_data.terms.term import Term
from termloom_models.vocabulary import Vocabulary


class Prompt(NamedTuple):
    source: tuple[int, ...]
    """What the encoder reads."""
    prefix: tuple[int, ...] = ()
    """What the decoder is made to write before the translation."""


class Method(Protocol):
    uses_terms: bool
    copies: bool
    """Whether the network has a copy mechanism."""

    def write(self, vocabulary: Vocabulary, sentence: str, terms: Sequence[Term]) -> Prompt: ...
