"""Projecting a term across weighted links to its translation, for the glossary.

The translation is the run of words that best trades links to the term against words that belong elsewhere.
So a distant link doesn't take in a whole clause, and an article or a preposition at either end is left out.
"""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from termloom_data.mining.spans import HYPHENS, Side

_GRAMMAR_TAGS = frozenset(["ADP", "AUX", "CCONJ", "DET", "PRON", "SCONJ"])
_NOUN_TAGS = ("NOUN", "PROPN")
_MODIFIER_TAGS = ("NOUN", "PROPN", "ADJ")
_QUOTE = regex.compile(r"""["“”„«»]|'-""")
_WORD_COST = 0.15
"""A word adds to a translation only if its link weighs more than this."""
_SHORT, _LONG = 0.7, 1.6
"""Shares of a term's length. A shorter translation may lack a word, and a longer one may have one too many."""
_TAKEN = 0.4
"""A word with a link this strong to another word is that word's translation."""


class Projection(NamedTuple):
    """A term's translation in one pair."""

    span: range
    weight: float
    """From 0 to 1: how fully, and how exclusively, the two spans are linked."""
    wider: list[range]
    """The span with words beside it that translate nothing else. The corpus may show that they belong to it."""


def is_grammar(side: Side, word: int) -> bool:
    """Return whether the word is a mark, an article, a preposition or the like.

    Unlike a stop word, it is never an adjective or a negation.
    """
    if side.marks[word] or side.words[word] in side.morphology.function_words:
        return True
    if not side.morphology.spaced:
        return False  # Their taggers mistake too many parts of words for such words.
    tag = side.tags[word]
    return tag in _GRAMMAR_TAGS or (
        side.minor[word] and (not tag or side.words[word].lower() in ("to", "zu", "'s", "’s"))
    )


class _Projector:
    """Weighs how firmly each word of the other side is linked to the term, and to the rest of its sentence.

    Here `source` is the term's side, whichever side of the corpus that is. `word` is one of its words, `other` is
    one of the target's, and `run` is a span of those.
    """

    def __init__(self, span: range, source: Side, target: Side) -> None:
        self.span, self.source, self.target = span, source, target
        self.nominal = source.tags[span[-1]] in _NOUN_TAGS
        self.inside: dict[int, float] = {}
        for word in span:
            for other, weight in source.weights[word].items():
                self.inside[other] = max(weight * (0.5 if source.marks[word] else 1), self.inside.get(other, 0))

    def outside(self, other: int) -> float:
        """Return the weight of the word's strongest link that leads outside the term."""
        # An article's link to the noun that it goes with takes nothing from the noun.
        links = self.target.weights[other].items()
        return max(
            (
                weight * (0.3 if is_grammar(self.source, word) else 1)
                for word, weight in links
                if word not in self.span
            ),
            default=0,
        )

    def stray_verb(self, other: int) -> bool:
        """Return whether the word is a verb, and the term a noun. Chinese taggers can't tell the two apart."""
        return self.nominal and self.target.tags[other] == "VERB" and self.target.morphology.spaced

    def gain(self, other: int) -> float:
        """Return what the word adds to the score of a run that has it."""
        inside = self.inside.get(other, 0)
        if other in self.target.barred and inside < _TAKEN:
            return -10
        if is_grammar(self.target, other):
            return min(inside, 0.3) - 0.1
        return inside - _WORD_COST * (1 + self.stray_verb(other)) - 0.7 * self.outside(other) * (1 - 0.7 * inside)

    def best_run(self) -> range:
        best, run = -0.12, range(0)
        ends = sorted(other for other in self.inside if not is_grammar(self.target, other))
        gains = {other: self.gain(other) for other in range(ends[0], ends[-1] + 1)} if ends else {}
        for first in ends:
            total = 0.0
            for last in range(first, min(first + 2 * len(self.span) + 4, ends[-1] + 1)):
                total += gains[last]
                if total > best and last in ends:
                    best, run = total, range(first, last + 1)
        return run

    def is_spare(self, other: int) -> bool:
        """Return whether the word could be part of a term, and translates nothing else."""
        target = self.target
        usable = 0 <= other < len(target.words) and other not in target.barred and not is_grammar(target, other)
        return usable and self.outside(other) < _TAKEN and not self.stray_verb(other)

    def with_hyphenated(self, run: range) -> range:
        """Return the translation with the rest of a hyphenated word, unless that translates something else."""
        first, last, target = run[0], run[-1], self.target

        def joined(hyphen: int) -> bool:
            if not 0 < hyphen < len(target.words) - 1 or target.words[hyphen] not in HYPHENS:
                return False
            return " " not in target.spelled(range(hyphen - 1, hyphen + 2))

        while joined(first - 1) and self.outside(first - 2) < _TAKEN:
            first -= 2
        while joined(last + 1) and self.outside(last + 2) < _TAKEN:
            last += 2
        return range(first, last + 1)

    def lengthened(self, run: range) -> range:
        """Return a translation that is too short with spare words beside it.

        A compound is often linked to only one of the words that translate it.
        """
        source, target = self.source, self.target
        if not (source.morphology.spaced and target.morphology.spaced):
            return run
        size = len(source.spelled(self.span))
        while len(target.spelled(run)) < _SHORT * size:
            beside = [
                neighbour
                for neighbour in (run[0] - 1, run[-1] + 1)
                if self.is_spare(neighbour) and target.tags[neighbour] in _MODIFIER_TAGS
            ]
            if not beside:
                break
            other = max(beside, key=lambda neighbour: self.inside.get(neighbour, 0) - self.outside(neighbour))
            run = range(min(other, run.start), max(other + 1, run.stop))
        return run

    def swallows_a_neighbour(self, run: range) -> bool:
        """Return whether a noun beside the term has no separate translation, as if both made one compound."""
        source = self.source
        for word, step in ((self.span[0] - 1, -1), (self.span[-1] + 1, 1)):
            if 0 <= word < len(source.words) and source.words[word] in HYPHENS:
                word += step
            beside = (
                0 <= word < len(source.words) and word not in source.barred and source.tags[word] in _MODIFIER_TAGS
            )
            if beside and not any(
                link > _TAKEN for other, link in source.weights[word].items() if other not in run
            ):
                return True
        return False

    def weight(self, run: range) -> float:
        source = self.source
        words = [word for word in self.span if not is_grammar(source, word)] or list(self.span)
        covered = [
            max((link for other, link in source.weights[word].items() if other in run), default=0)
            for word in words
        ]
        lost = [
            link for other, link in self.inside.items() if other not in run and not is_grammar(self.target, other)
        ]
        foreign = max(map(self.outside, run))
        weight = (min(covered) + sum(covered) / len(covered)) / 2
        weight *= (1 - 0.9 * foreign) * (1 - 0.5 * max(lost, default=0))
        if self.swallows_a_neighbour(run):
            long = len(self.target.spelled(run)) > _LONG * len(source.spelled(self.span))
            weight *= 0.08 if long else 0.5
        return weight * (0.4 if len(run) > 1 and self.stray_verb(run[0]) | self.stray_verb(run[-1]) else 1)

    def wider(self, run: range) -> Iterator[range]:
        target = self.target
        reach = 1 if target.morphology.spaced else 2
        before = next((n for n in range(reach) if not self.is_spare(run[0] - 1 - n)), reach)
        after = next((n for n in range(reach) if not self.is_spare(run[-1] + 1 + n)), reach)
        # In Chinese a noun's predicate often follows it unlinked, and what completes a term is a noun or a suffix.
        following = range(run.stop, run.stop + after)
        if reach > 1 and any(
            len(target.words[neighbour]) > 1 and target.tags[neighbour] not in _NOUN_TAGS
            for neighbour in following
        ):
            after = 0
        for left in range(before + 1):
            yield from (range(run.start - left, run.stop + right) for right in range(after + 1) if left or right)


def project_term(span: range, source: Side, target: Side) -> Projection | None:
    """Return the translation of a span of `source`, or None if the links show none that can be a term."""
    projector = _Projector(span, source, target)
    if not (run := projector.best_run()):
        return None
    run = projector.with_hyphenated(projector.lengthened(run))
    text = target.spelled(run)
    if not any(map(str.isalpha, text)) or target.placeholders.intersection(run):
        return None
    if _QUOTE.search(text) or any(text.count(left) != text.count(right) for left, right in ("()", "[]", "（）")):
        return None
    return Projection(run, projector.weight(run), list(projector.wider(run)))
