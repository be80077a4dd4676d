"""What every method is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from termloom_data.datasets.constraints import MOST_CONSTRAINTS
from termloom_data.glossary.term import Term
from termloom_models.methods.grammar import Grammar
from termloom_models.methods.placing import between, in_target, piece
from termloom_models.vocab.vocabulary import Vocabulary

MOST_SENSES = 5
"""How many of a term's senses are shown to a method that chooses among them itself."""
FREE, TERM, GIVEN = range(3)
"""What a target token is: a part of a term, or a forced token that nothing is learned from, or neither."""


class Prompt(NamedTuple):
    source: tuple[int, ...]
    """What the encoder reads."""
    prefix: tuple[int, ...] = ()
    """What the decoder is made to write before the translation."""
    terms: tuple[int, ...] = ()
    """For a network that reads the terms apart from the source."""
    slots: tuple[str, ...] = ()
    """The translations that the output has slots for."""
    required: tuple[str, ...] = ()
    """The translations that the search must see to."""
    forms: tuple[tuple[str, ...], ...] = ()
    """Of such translations: each as it is required, and then the other forms that would do."""
    banned: tuple[str, ...] = ()
    """What the search must not write."""


class Encoded(NamedTuple):
    """A training example."""

    source: Sequence[int]
    target: Sequence[int]
    terms: Sequence[int] = ()
    roles: Sequence[int] = ()
    """Of the target's tokens. Those past its end are `FREE`."""
    plain: Sequence[int] = ()
    """The source without its terms, where tuning is anchored."""


@dataclass(frozen=True)
class Method(ABC):
    slots: int = MOST_CONSTRAINTS
    """How many terms a template has places for."""
    uses_terms: ClassVar[bool] = True
    network: ClassVar[Literal["plain", "pointer", "tssnmt", "vecconst"]] = "plain"
    divided: ClassVar[tuple[bool, bool]] = (False, False)
    """Whether terms stand before the sentence, up to a divider: in the source, and in the target."""
    marks_places: ClassVar[bool] = False
    """Whether it writes a term into the source, where the term stands."""
    takes_senses: ClassVar[bool] = False
    """Whether it reads all of a term's senses, and so needs no chooser."""
    learns_to_obey: ClassVar[bool] = True
    """Whether it must learn to write a translation that it is given. Terms are then swapped and weighed."""
    learns_from: ClassVar[Literal["modes", "constraints"]] = "modes"
    """The terms that its paper trains it on."""

    @property
    def copies(self) -> bool:
        """Whether the network has a copy mechanism."""
        return self.network == "pointer"

    @abstractmethod
    def write(self, vocabulary: Vocabulary, sentence: str, terms: Sequence[Term]) -> Prompt: ...

    def example(self, vocabulary: Vocabulary, sentence: str, target: str, terms: Sequence[Term]) -> Encoded:
        """The target is split where its terms start and end, so that they have the subwords that were given."""
        prompt, places = self.write(vocabulary, sentence, terms), in_target(sentence, target, terms)
        first, *fragments = between(vocabulary, target, places, "target")
        ids = [*prompt.prefix, *first]
        roles = [FREE] * len(ids)
        for place, fragment in zip(places, fragments, strict=True):
            term = piece(vocabulary, target, place.start, place.end, "target")
            ids += term + fragment
            roles += [TERM] * len(term) + [FREE] * len(fragment)
        return Encoded(prompt.source, [*ids, vocabulary.end], prompt.terms, roles)

    def grammar(self, vocabulary: Vocabulary, prompt: Prompt) -> Grammar | None:
        """What the output must look like, if it is more than text."""
        return None

    def read(self, vocabulary: Vocabulary, prompt: Prompt, ids: Sequence[int]) -> str:
        """The translation, from what the search found."""
        return vocabulary.decode(ids)
