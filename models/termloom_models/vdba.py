"""Dynamic beam allocation (Post and Vilar; Hu et al.): the beam is shared among levels of progress."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

Tokens = tuple[int, ...]


class Progress(NamedTuple):
    """How far one hypothesis is with its sentence's phrases."""

    unmet: tuple[Tokens, ...]
    begun: Tokens = ()
    """The last tokens, as far as they start an unmet phrase. A whole one is met once its last word has ended."""


class Required:
    """The phrases that one translation must have, each in a place of its own and as whole words."""

    def __init__(self, phrases: Sequence[Sequence[int]], continuations: Collection[int]) -> None:
        self.start = Progress(tuple(sorted(tuple(phrase) for phrase in phrases if phrase)))
        self._continuations = continuations
        self._firsts = {phrase[0] for phrase in self.start.unmet}
        self._after: dict[tuple[Progress, int], Progress] = {}

    def after(self, progress: Progress, token: int) -> Progress:
        if (progress, token) not in self._after:
            unmet, text = list(progress.unmet), (*progress.begun, token)
            while text and not any(phrase[: len(text)] == text for phrase in unmet):
                met = max((phrase for phrase in unmet if self._ends_in(text, phrase)), key=len, default=None)
                if met:
                    unmet.remove(met)
                text = text[len(met) if met else 1 :]
            self._after[progress, token] = Progress(tuple(unmet), text)
        return self._after[progress, token]

    def _ends_in(self, text: Tokens, phrase: Tokens) -> bool:
        if len(text) <= len(phrase) or text[: len(phrase)] != phrase:
            return False
        # Two phrases may follow each other where the language has no spaces.
        return text[len(phrase)] not in self._continuations or text[len(phrase)] in self._firsts

    def advancing(self, progress: Progress) -> set[int]:
        """The tokens that go on with a phrase under way, or else start one."""
        unmet, begun = progress
        going_on = {own[len(begun)] for own in unmet if own[: len(begun)] == begun and own != begun}
        return going_on or {phrase[0] for phrase in Counter(unmet) - Counter([begun])}


def bank(progress: Progress) -> int:
    """Higher for a hypothesis that has written more of the phrases' tokens."""
    return len(progress.begun) - sum(map(len, progress.unmet))


def allocate(scores: Sequence[float], banks: Sequence[int]) -> list[int]:
    """The candidates, by their indices, in the order in which they get a place in the beam.

    The banks take turns, from the highest down. With more banks than places that would starve the low ones, and
    every phrase would be written at the start. So the best of the highest bank is followed by each candidate
    that is better than all with more progress, the best first.
    """
    seen: Counter[int] = Counter()
    priorities, highest, ahead = {}, max(banks), -float("inf")
    for index in sorted(range(len(scores)), key=lambda index: (-banks[index], -scores[index])):
        turn, level = seen[banks[index]], banks[index]
        unbeaten = scores[index] > ahead
        priorities[index] = (-1, level != highest, level) if unbeaten else (turn, True, -level)
        seen[level] += 1
        ahead = max(ahead, scores[index])
    return sorted(priorities, key=priorities.__getitem__)
