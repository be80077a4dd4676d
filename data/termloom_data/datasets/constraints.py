"""Drawing a sentence's simulated constraints from its aligned phrases (D-LCNMT section 4.2)."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from termloom_data.glossary.term import Term

MOST_CONSTRAINTS = 3


class Phrase(NamedTuple):
    """A source phrase and its aligned translation. The starts count characters, and `words` the source's words."""

    source: str
    target: str
    source_start: int
    target_start: int
    words: int

    def term(self) -> Term:
        return Term(self.source, self.target, start=self.source_start)

    def overlaps(self, other: "Phrase") -> bool:
        return (
            -len(self.source) < self.source_start - other.source_start < len(other.source)
            or -len(self.target) < self.target_start - other.target_start < len(other.target)
        )  # fmt: skip


def draw_constraints(phrases: Sequence[Phrase], count: int, draw: random.Random) -> list[Phrase]:
    """Draw up to `count` phrases that overlap on neither side, and return them in the source's order.

    Each length of phrase is as likely as another.
    """
    drawn: list[Phrase] = []
    while phrases and len(drawn) < count:
        words = draw.choice(sorted({phrase.words for phrase in phrases}))
        drawn.append(draw.choice([phrase for phrase in phrases if phrase.words == words]))
        phrases = [phrase for phrase in phrases if not phrase.overlaps(drawn[-1])]
    return sorted(drawn, key=lambda phrase: phrase.source_start)
