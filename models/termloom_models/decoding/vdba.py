"""Dynamic beam allocation (Post and Vilar; Hu et al.): the beam is shared among levels of progress."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

SubwordIds = tuple[int, ...]
ATTACHED = -1
"""Starts a form that has no space before it, and so needs a quote, a hyphen or a Chinese character there."""
FIRST = -2
"""Starts a form that only a sentence's first word has."""
_MARKS = frozenset({ATTACHED, FIRST})


class Progress(NamedTuple):
    """How far one hypothesis is with its sentence's phrases."""

    unmet: tuple[SubwordIds, ...]
    begun: SubwordIds = ()
    """The last tokens, as far as they start an unmet phrase. A whole one is met once its last word has ended."""


class RequiredPhrases:
    """The phrases that one translation must have, each in a separate place and as whole words.

    `forms` has, for a phrase, the other tokens that meet it. `attaches` tells the tokens that `ATTACHED` follows.
    """

    def __init__(
        self,
        phrases: Sequence[Sequence[int]],
        continuations: Collection[int],
        forms: Mapping[SubwordIds, Sequence[Sequence[int]]] | None = None,
        attaches: Callable[[int], bool] = lambda token: False,
    ) -> None:
        self.start = Progress(
            tuple(sorted(tuple(phrase) for phrase in phrases if phrase)), (FIRST,) if forms else ()
        )
        self._continuations, self._attaches = continuations, attaches
        self._forms = {
            phrase: {phrase, *map(tuple, (forms or {}).get(phrase, ()))} - {()} for phrase in self.start.unmet
        }
        self._first_tokens = {phrase[0] for phrase in self.start.unmet}
        self._after: dict[tuple[Progress, int], Progress] = {}

    def _forms_of(self, unmet: Iterable[SubwordIds]) -> list[tuple[SubwordIds, SubwordIds]]:
        return [(form, phrase) for phrase in unmet for form in self._forms[phrase]]

    def after(self, progress: Progress, token: int) -> Progress:
        """Return the progress once this token is written too."""
        if (progress, token) not in self._after:
            unmet, text = list(progress.unmet), (*progress.begun, token)
            while text and not any(form[: len(text)] == text for form, _ in self._forms_of(unmet)):
                ended = (
                    (form, phrase) for form, phrase in self._forms_of(unmet) if self._starts_with_whole(text, form)
                )
                form, met = max(ended, key=lambda pair: len(pair[0]), default=((), ()))
                if met:
                    unmet.remove(met)
                text = text[len(form) or 1 :]
            if unmet and not text and self._attaches(token):
                text = (ATTACHED,)
            self._after[progress, token] = Progress(tuple(unmet), text)
        return self._after[progress, token]

    def _starts_with_whole(self, text: SubwordIds, phrase: SubwordIds) -> bool:
        if len(text) <= len(phrase) or text[: len(phrase)] != phrase:
            return False
        # Two phrases may follow each other where the language has no spaces.
        return text[len(phrase)] not in self._continuations or text[len(phrase)] in self._first_tokens

    def advancing(self, progress: Progress) -> set[int]:
        """Return the tokens that go on with a phrase under way, or else start one."""
        unmet, begun = progress
        forms = self._forms_of(unmet)
        going_on = {form[len(begun)] for form, _ in forms if form[: len(begun)] == begun and form != begun}
        if going_on and not _MARKS.issuperset(begun):
            return going_on
        whole = [phrase for form, phrase in forms if form == begun][:1]
        return {*going_on, *(form[0] for form, _ in self._forms_of(Counter(unmet) - Counter(whole)))} - _MARKS

    def bank(self, progress: Progress) -> int:
        """Return a level that rises with each written token of the phrases. A form counts as its phrase."""
        unmet, begun = progress
        written = (
            len(phrase) if form == begun else min(sum(token not in _MARKS for token in begun), len(phrase) - 1)
            for form, phrase in self._forms_of(unmet)
            if form[: len(begun)] == begun
        )
        return max(written, default=0) - sum(map(len, unmet))


def allocate(scores: Sequence[float], banks: Sequence[int]) -> list[int]:
    """Return the indices of the hypotheses in the order in which they get a place in the beam.

    The banks take turns, from the highest down. With more banks than places that would starve the low ones, and
    every phrase would be written at the start. So the best of the highest bank is followed by each hypothesis
    that is better than all with more progress, the best first.
    """
    seen: Counter[int] = Counter()
    priorities, highest, best_score = {}, max(banks), -float("inf")
    for index in sorted(range(len(scores)), key=lambda index: (-banks[index], -scores[index])):
        turn, level = seen[banks[index]], banks[index]
        unbeaten = scores[index] > best_score
        priorities[index] = (-1, level != highest, level) if unbeaten else (turn, True, -level)
        seen[level] += 1
        best_score = max(best_score, scores[index])
    return sorted(priorities, key=priorities.__getitem__)
