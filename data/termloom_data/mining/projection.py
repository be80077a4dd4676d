"""Carrying a term across weighted links, for the glossary.

The translation is the run of words that best trades links to the term against words that belong elsewhere.
So a far-off link doesn't swallow a clause, and an article or a preposition at either end is left out.
"""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from termloom_data.mining.spans import HYPHENS, Side
from termloom_data.morphology import morphology_of

_GRAMMAR_TAGS = frozenset(["ADP", "AUX", "CCONJ", "DET", "PRON", "SCONJ"])
_NOUN_TAGS = ("NOUN", "PROPN")
_MODIFIER_TAGS = ("NOUN", "PROPN", "ADJ")
_QUOTE = regex.compile(r"""["“”„«»]|'-""")
_WORTH_A_PLACE = 0.15
"""The weight that a word's link must pass to pay for it."""
_SHORT, _LONG = 0.7, 1.6
"""Of a term's letters: a translation with fewer may lack a word, and one with more may have another's."""
_TAKEN = 0.4
"""A word with a link this strong to another word is that word's translation."""


class Projection(NamedTuple):
    span: range
    weight: float
    """From 0 to 1: how fully, and how exclusively, the two spans are linked."""
    wider: list[range]
    """The span with words beside it that translate nothing else. The corpus may show that they belong to it."""


def is_grammar(side: Side, word: int) -> bool:
    """An article, a preposition or the like, or a mark. Unlike a stop word, never an adjective or a negation."""
    if side.marks[word] or side.words[word] in morphology_of(side.language).function_words:
        return True
    if not morphology_of(side.language).spaced:
        return False  # Their taggers take too many parts of words for these.
    tag = side.tags[word]
    return tag in _GRAMMAR_TAGS or (
        side.minor[word] and (not tag or side.words[word].lower() in ("to", "zu", "'s", "’s"))
    )


class _Evidence:
    """How firmly each word of the other side is tied to the term, and to the rest of its sentence."""

    def __init__(self, span: range, here: Side, there: Side) -> None:
        self.span, self.here, self.there = span, here, there
        self.nominal = here.tags[span[-1]] in _NOUN_TAGS
        self.inside: dict[int, float] = {}
        for word in span:
            for other, odds in here.odds[word].items():
                self.inside[other] = max(odds * (0.5 if here.marks[word] else 1), self.inside.get(other, 0))

    def outside(self, other: int) -> float:
        # An article's link to the noun that it goes with takes nothing from the noun.
        links = self.there.odds[other].items()
        return max(
            (p * (0.3 if is_grammar(self.here, w) else 1) for w, p in links if w not in self.span), default=0
        )

    def stray_verb(self, other: int) -> bool:
        """A noun's translation seldom has a verb. Chinese taggers can't tell the two apart."""
        return self.nominal and self.there.tags[other] == "VERB" and morphology_of(self.there.language).spaced

    def gain(self, other: int) -> float:
        inside = self.inside.get(other, 0)
        if other in self.there.barred and inside < _TAKEN:
            return -10
        if is_grammar(self.there, other):
            return min(inside, 0.3) - 0.1
        return (
            inside - _WORTH_A_PLACE * (1 + self.stray_verb(other)) - 0.7 * self.outside(other) * (1 - 0.7 * inside)
        )

    def best_run(self) -> range:
        best, found = -0.12, range(0)
        ends = sorted(other for other in self.inside if not is_grammar(self.there, other))
        gains = {other: self.gain(other) for other in range(ends[0], ends[-1] + 1)} if ends else {}
        for first in ends:
            total = 0.0
            for last in range(first, min(first + 2 * len(self.span) + 4, ends[-1] + 1)):
                total += gains[last]
                if total > best and last in ends:
                    best, found = total, range(first, last + 1)
        return found

    def free(self, other: int) -> bool:
        there = self.there
        usable = 0 <= other < len(there.words) and other not in there.barred and not is_grammar(there, other)
        return usable and self.outside(other) < _TAKEN and not self.stray_verb(other)

    def whole(self, found: range) -> range:
        """With the rest of a hyphenated word, unless that translates something else."""
        first, last, there = found[0], found[-1], self.there

        def joined(hyphen: int) -> bool:
            if not 0 < hyphen < len(there.words) - 1 or there.words[hyphen] not in HYPHENS:
                return False
            return " " not in there.spelled(range(hyphen - 1, hyphen + 2))

        while joined(first - 1) and self.outside(first - 2) < _TAKEN:
            first -= 2
        while joined(last + 1) and self.outside(last + 2) < _TAKEN:
            last += 2
        return range(first, last + 1)

    def completed(self, found: range) -> range:
        """A compound is often linked to one of the words that translate it. Its length gives the other away."""
        here, there = self.here, self.there
        if not (morphology_of(here.language).spaced and morphology_of(there.language).spaced):
            return found
        size = len(here.spelled(self.span))
        while len(there.spelled(found)) < _SHORT * size:
            beside = [w for w in (found[0] - 1, found[-1] + 1) if self.free(w) and there.tags[w] in _MODIFIER_TAGS]
            if not beside:
                break
            other = max(beside, key=lambda w: self.inside.get(w, 0) - self.outside(w))
            found = range(min(other, found.start), max(other + 1, found.stop))
        return found

    def swallows_a_neighbour(self, found: range) -> bool:
        """Whether a noun beside the term has no translation of its own, as if both made one compound."""
        here = self.here
        for word, step in ((self.span[0] - 1, -1), (self.span[-1] + 1, 1)):
            if 0 <= word < len(here.words) and here.words[word] in HYPHENS:
                word += step
            beside = 0 <= word < len(here.words) and word not in here.barred and here.tags[word] in _MODIFIER_TAGS
            if beside and not any(p > _TAKEN for other, p in here.odds[word].items() if other not in found):
                return True
        return False

    def weight(self, found: range) -> float:
        here = self.here
        words = [word for word in self.span if not is_grammar(here, word)] or list(self.span)
        covered = [max((p for other, p in here.odds[word].items() if other in found), default=0) for word in words]
        lost = [p for other, p in self.inside.items() if other not in found and not is_grammar(self.there, other)]
        foreign = max(map(self.outside, found))
        weight = (min(covered) + sum(covered) / len(covered)) / 2
        weight *= (1 - 0.9 * foreign) * (1 - 0.5 * max(lost, default=0))
        if self.swallows_a_neighbour(found):
            long = len(self.there.spelled(found)) > _LONG * len(here.spelled(self.span))
            weight *= 0.08 if long else 0.5
        return weight * (0.4 if len(found) > 1 and self.stray_verb(found[0]) | self.stray_verb(found[-1]) else 1)

    def wider(self, found: range) -> Iterator[range]:
        there = self.there
        reach = 2 if not morphology_of(there.language).spaced else 1
        before = next((n for n in range(reach) if not self.free(found[0] - 1 - n)), reach)
        after = next((n for n in range(reach) if not self.free(found[-1] + 1 + n)), reach)
        # In Chinese a noun's predicate often follows it unlinked, and what completes a term is a noun or a suffix.
        following = range(found.stop, found.stop + after)
        if reach > 1 and any(len(there.words[w]) > 1 and there.tags[w] not in _NOUN_TAGS for w in following):
            after = 0
        for left in range(before + 1):
            yield from (
                range(found.start - left, found.stop + right) for right in range(after + 1) if left or right
            )


def project(span: range, here: Side, there: Side) -> Projection | None:
    evidence = _Evidence(span, here, there)
    if not (found := evidence.best_run()):
        return None
    found = evidence.whole(evidence.completed(found))
    text = there.spelled(found)
    if not any(map(str.isalpha, text)) or there.placeholders.intersection(found):
        return None
    if _QUOTE.search(text) or any(text.count(left) != text.count(right) for left, right in ("()", "[]", "（）")):
        return None
    return Projection(found, evidence.weight(found), list(evidence.wider(found)))
