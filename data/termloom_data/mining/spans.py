"""An annotated pair, and the paper's two ways to carry a span of words across its links."""

from collections.abc import Mapping
from typing import Any

import regex

from termloom_data.morphology import morphology_of
from termloom_data.text.languages import Languages
from termloom_data.text.normalisation import LETTER, PLACEHOLDER

_WORDLIKE = regex.compile(r"[\p{L}\p{N}]")
HYPHENS = frozenset("-‐‑")
_JOINERS = HYPHENS | frozenset(["·", "・", "•", "/", "&", "'", "’"])
"""Marks that may stand inside a term."""
_FUNCTION_TAGS = frozenset(["ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"])
_TIMES_AND_NUMBERS = frozenset(["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"])
_LONGEST_SOFT_SPAN = 8


class Side:
    """One sentence of a pair. Spans are ranges of its words."""

    def __init__(self, text: str, analysis: Mapping[str, Any], language: str) -> None:
        self.text = text
        self.language = language
        self.words: list[str] = analysis["words"]
        self.starts: list[int] = analysis["starts"]
        self.tags: list[str] = analysis["tags"]
        self.links: list[set[int]] = [set() for _ in self.words]
        """For each word, the other side's words that it is linked to."""
        self.odds: list[dict[int, float]] = [{} for _ in self.words]
        """Those and weaker links, each with a weight from 0 to 1. A link at the threshold weighs 0.5."""
        entities = [(range(e["start"], e["end"]), e["label"]) for e in analysis["entities"]]
        self.names = [span for span, label in entities if label not in _TIMES_AND_NUMBERS]
        self.numeric = {word for span, label in entities if label in _TIMES_AND_NUMBERS for word in span}
        self.marks = [not _WORDLIKE.search(word) for word in self.words]
        listed = morphology_of(language).stop_words
        # spaCy's lists hold nouns too (`name`, `part`), so a word tagged as one is no stop word.
        self.minor = [
            mark or tag in _FUNCTION_TAGS or (word.lower() in listed and tag not in ("NOUN", "PROPN"))
            for word, tag, mark in zip(self.words, self.tags, self.marks, strict=True)
        ]
        """Stop words and punctuation."""
        self.placeholders = {word for found in PLACEHOLDER.finditer(text) for word in self.covering(*found.span())}
        self.barred = self.placeholders | {
            i for i, word in enumerate(self.words) if self.marks[i] and word not in _JOINERS
        }
        """The words that no mined term may hold."""

    def covering(self, start: int, end: int) -> range:
        """The words that overlap some characters."""
        hit = [i for i, at in enumerate(self.starts) if at < end and start < at + len(self.words[i])]
        return range(hit[0], hit[-1] + 1) if hit else range(0)

    def characters(self, span: range) -> tuple[int, int]:
        return self.starts[span[0]], self.starts[span[-1]] + len(self.words[span[-1]])

    def spelled(self, span: range) -> str:
        return self.text[slice(*self.characters(span))]

    def trim(self, span: range, dropped: list[bool] | None = None) -> range:
        """The span without stop words and punctuation at its ends."""
        kept = [word for word in span if not (self.minor if dropped is None else dropped)[word]]
        return range(kept[0], kept[-1] + 1) if kept else range(0)

    def is_content(self, text: str, by_stop_list: bool = True) -> bool:
        """More than a stop word, a number or a single Latin letter."""
        lone_letter = len(text) == 1 and text.isascii()
        stopped = by_stop_list and text in morphology_of(self.language).stop_words
        return bool(LETTER.search(text)) and not lone_letter and not stopped

    def can_be_term(self, span: range) -> bool:
        """It has a letter and more than stop words, and holds no placeholder and no end of a clause."""
        if not self.barred.isdisjoint(span) or all(self.minor[word] for word in span):
            return False
        text = self.spelled(span)
        balanced = all(text.count(left) == text.count(right) for left, right in ("()", "[]", "{}", "<>", "（）"))
        return bool(LETTER.search(text)) and balanced and not (len(text) == 1 and text.isascii())

    def linked(self, span: range) -> range:
        """The other side's words from the span's first link to its last."""
        others = [other for word in span for other in self.links[word]]
        return range(min(others), max(others) + 1) if others else range(0)


class AlignedPair:
    """Both sides of a table's row, joined by their links."""

    def __init__(self, row: Mapping[str, Any], languages: Languages, threshold: float) -> None:
        self.source = Side(row["source"], row["source_analysis"], languages.source)
        self.target = Side(row["target"], row["target_analysis"], languages.target)
        for link in row["links"]:
            source, target, strength = link["source"], link["target"], link["strength"]
            self.source.odds[source][target] = self.target.odds[target][source] = min(strength / threshold / 2, 1)
            if strength > threshold:
                self.source.links[source].add(target)
                self.target.links[target].add(source)

    def other(self, side: Side) -> Side:
        return self.target if side is self.source else self.source


def strict(span: range, here: Side, there: Side) -> range | None:
    """The span's translation, if the links account for every content word of both and lead nowhere else."""
    found = there.trim(here.linked(span))
    if not here.can_be_term(span) or not there.can_be_term(found):
        return None
    for side, own, other in ((here, span, found), (there, found, span)):
        opposite = there if side is here else here
        for word in own:
            inside = [link for link in side.links[word] if link in other]
            stray = [link for link in side.links[word] if link not in other and not opposite.minor[link]]
            if not side.minor[word] and (stray or not inside):
                return None
    return found


def soft(span: range, here: Side, there: Side) -> range | None:
    """The span's translation from its first link to its last, whatever lies between."""
    found = there.trim(here.linked(span), there.marks)
    return found if len(found) <= _LONGEST_SOFT_SPAN and there.can_be_term(found) else None
