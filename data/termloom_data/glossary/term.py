"""A term with the translation that one sentence must use, as models and metrics take it."""

from typing import NamedTuple


class Term(NamedTuple):
    source: str
    target: str
    """The translation to use."""
    alternatives: tuple[str, ...] = ()
    """Other translations that count as right."""
    start: int | None = None
    """Where the source term starts in its sentence, if that is known."""

    @property
    def senses(self) -> tuple[str, ...]:
        return (self.target, *self.alternatives)
