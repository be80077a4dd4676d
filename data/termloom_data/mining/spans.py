"""An annotated and aligned pair, and VARCO-MT's two ways to project a span of words across its links."""

from collections.abc import Mapping
from typing import Any

import regex

from termloom_data.morphology import morphology_of
from termloom_data.text.languages import Languages
from termloom_data.text.normalisation import LETTER
from termloom_data.text.placeholders import protected_spans
from termloom_data.text.spans import Span

_WORDLIKE = regex.compile(r"[\p{L}\p{N}]")
HYPHENS = frozenset("-‐‑")
_JOINERS = HYPHENS | frozenset(["·", "・", "•", "/", "&", "'", "’"])
"""Marks that may stand inside a term."""
_FUNCTION_TAGS = frozenset(["ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"])
_TIMES_AND_NUMBERS = frozenset(["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"])
_LONGEST_SOFT_SPAN = 8


class Side:
    """One sentence of an aligned pair, with its words, tags and links. A span is a range of its words."""

    def __init__(self, text: str, analysis: Mapping[str, Any], language: str) -> None:
        self.text = text
        self.morphology = morphology_of(language)
        self.words: list[str] = analysis["words"]
        self.starts: list[int] = analysis["starts"]
        self.tags: list[str] = analysis["tags"]
        self.links: list[set[int]] = [set() for _ in self.words]
        """For each word, the other side's words that it is linked to."""
        self.weights: list[dict[int, float]] = [{} for _ in self.words]
        """For each word, its links and weaker ones too, with weights up to 1. At the threshold it is 0.5."""
        entities = [(range(entity["start"], entity["end"]), entity["label"]) for entity in analysis["entities"]]
        self.names = [span for span, label in entities if label not in _TIMES_AND_NUMBERS]
        self.numeric = {word for span, label in entities if label in _TIMES_AND_NUMBERS for word in span}
        self.marks = [not _WORDLIKE.search(word) for word in self.words]
        stop_words = self.morphology.stop_words
        # spaCy's lists hold nouns too (`name`, `part`), so a word tagged as one is no stop word.
        self.minor = [
            mark or tag in _FUNCTION_TAGS or (word.lower() in stop_words and tag not in ("NOUN", "PROPN"))
            for word, tag, mark in zip(self.words, self.tags, self.marks, strict=True)
        ]
        """For each word, whether it is a stop word or punctuation."""
        self.placeholders = {word for span in protected_spans(text) for word in self.covering(*span)}
        self.barred = self.placeholders | {
            i for i, word in enumerate(self.words) if self.marks[i] and word not in _JOINERS
        }
        """The words that no mined term may hold."""

    def covering(self, start: int, end: int) -> range:
        """Return the words that overlap the characters from `start` to `end`."""
        hit = [i for i, first in enumerate(self.starts) if first < end and start < first + len(self.words[i])]
        return range(hit[0], hit[-1] + 1) if hit else range(0)

    def characters(self, span: range) -> Span:
        return self.starts[span[0]], self.starts[span[-1]] + len(self.words[span[-1]])

    def spelled(self, span: range) -> str:
        return self.text[slice(*self.characters(span))]

    def trim(self, span: range, dropped: list[bool] | None = None) -> range:
        """Return the span without the `dropped` words at its ends. By default those are the minor ones."""
        kept = [word for word in span if not (self.minor if dropped is None else dropped)[word]]
        return range(kept[0], kept[-1] + 1) if kept else range(0)

    def is_content(self, text: str, by_stop_list: bool = True) -> bool:
        """Return whether the text is more than a stop word, a number or a single Latin letter."""
        lone_letter = len(text) == 1 and text.isascii()
        stopped = by_stop_list and text in self.morphology.stop_words
        return bool(LETTER.search(text)) and not lone_letter and not stopped

    def can_be_term(self, span: range) -> bool:
        """Return whether the span has content, balanced brackets, no placeholder and no end of a clause."""
        if not self.barred.isdisjoint(span) or all(self.minor[word] for word in span):
            return False
        text = self.spelled(span)
        balanced = all(text.count(left) == text.count(right) for left, right in ("()", "[]", "{}", "<>", "（）"))
        return balanced and self.is_content(text, by_stop_list=False)

    def linked(self, span: range) -> range:
        """Return the other side's words from the span's first link to its last."""
        others = [other for word in span for other in self.links[word]]
        return range(min(others), max(others) + 1) if others else range(0)


class AlignedPair:
    """Both sides of a table's row, joined by their links."""

    def __init__(self, row: Mapping[str, Any], languages: Languages, threshold: float) -> None:
        self.source = Side(row["source"], row["source_analysis"], languages.source)
        self.target = Side(row["target"], row["target_analysis"], languages.target)
        for link in row["links"]:
            source, target, strength = link["source"], link["target"], link["strength"]
            self.source.weights[source][target] = self.target.weights[target][source] = min(
                strength / threshold / 2, 1
            )
            if strength > threshold:
                self.source.links[source].add(target)
                self.target.links[target].add(source)

    def other(self, side: Side) -> Side:
        return self.target if side is self.source else self.source


def project_strictly(span: range, side: Side, other: Side) -> range | None:
    """Return the span's translation, if every content word of both is linked to the other and to nothing else."""
    translation = other.trim(side.linked(span))
    if not side.can_be_term(span) or not other.can_be_term(translation):
        return None
    for sentence, words, opposite, partners in (
        (side, span, other, translation),
        (other, translation, side, span),
    ):
        for links in (sentence.links[word] for word in words if not sentence.minor[word]):
            if links.isdisjoint(partners) or any(
                link not in partners and not opposite.minor[link] for link in links
            ):
                return None
    return translation


def project_softly(span: range, side: Side, other: Side) -> range | None:
    """Return the span's translation from its first link to its last, whatever lies between."""
    translation = other.trim(side.linked(span), other.marks)
    return translation if len(translation) <= _LONGEST_SOFT_SPAN and other.can_be_term(translation) else None
