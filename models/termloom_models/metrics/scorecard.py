"""One system's statistics for each sentence. Their sums give every figure, for any choice of sentences."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from termloom_data.glossary.term import Term
from termloom_data.text.normalisation import tidy
from termloom_data.text.tokens import words_of
from termloom_models.metrics.consistency import Align, TranslatedTerm, consistency, translated_terms
from termloom_models.metrics.matching import Tokens, assign_hits, has_words, hits, term_counts, window_overlap
from termloom_models.metrics.quality import quality_metrics, term_edit_rate

LENGTHS = ("1", "2", "3", "4+")
"""The groups of terms, by the number of words in their translation."""
Weights = NDArray[Any]
"""How often each sentence counts."""


def _sum_and_count(values: Iterable[float | None]) -> tuple[float, int]:
    known = [value for value in values if value is not None]
    return sum(known), len(known)


def _term_scores(
    output: str, reference: str, terms: Sequence[Term], language: str, brief: bool
) -> dict[str, Sequence[float | None]]:
    """Return each metric's scores in one sentence, from 0 to 1. Most metrics have one score for each term."""
    written, wanted = Tokens.of(tidy(output), language), Tokens.of(tidy(reference), language)
    in_output, in_reference = assign_hits(written, terms, language), assign_hits(wanted, terms, language)
    scores: dict[str, Sequence[float | None]] = {
        "exact_match": [hit is not None for hit in in_output],
        "csr": [any(has_words(written, sense, language) for sense in term.senses) for term in terms],
        "surface_match": [bool(hit and hit.by_surface) for hit in in_output],
    }
    groups = [LENGTHS[min(len(words_of(term.target)) or 1, len(LENGTHS)) - 1] for term in terms]
    scores |= {
        f"{name}/{length}": [score for score, group in zip(scores[name], groups, strict=True) if group == length]
        for length in LENGTHS
        for name in ("exact_match", "csr")
    }
    placed = [
        (place, list(hits(written, t, language))) for t, place in zip(terms, in_reference, strict=True) if place
    ]
    for size in (2, 3):
        scores[f"window{size}"] = [window_overlap(wanted, place, written, found, size) for place, found in placed]
    if not brief:
        in_terms = {index for place, _ in placed for index in range(place.start, place.end)}
        scores["one_minus_term"] = [1 - term_edit_rate(written.surface, wanted.surface, in_terms)]
    return scores


@dataclass
class Scorecard:
    """One system's statistics on one test set. They are all JSON values, so a scorecard can be stored."""

    language: str
    counts: dict[str, list[Sequence[float]]]
    """For each metric, a row for each sentence: sacrebleu's statistics, or a sum of scores and their number."""
    ambiguous: list[bool]
    """Whether each sentence has a term with several senses."""
    renderings: list[TranslatedTerm] | None
    signatures: dict[str, str]

    @classmethod
    def of(
        cls,
        sources: Sequence[str],
        outputs: Sequence[str],
        references: Sequence[str],
        terms: Sequence[Sequence[Term]],
        language: str,
        align: Align | None = None,
        brief: bool = False,
    ) -> Self:
        """Score the outputs. `brief` leaves out TERm and consistency, which take longest."""
        counts: dict[str, list[Sequence[float]]] = defaultdict(list)
        metrics = quality_metrics(language)
        for name, metric in metrics.items():
            counts[name] = metric._extract_corpus_statistics(outputs, [references])
        for source, output, reference, listed in zip(sources, outputs, references, terms, strict=True):
            counts["term_success"].append(term_counts(source, output, listed, language))
            for name, scores in _term_scores(output, reference, listed, language, brief).items():
                counts[name].append(_sum_and_count(scores))
        return cls(
            language,
            dict(counts),
            [any(term.alternatives for term in listed) for listed in terms],
            None if brief else translated_terms(sources, outputs, terms, language, align),
            {name: str(metric.get_signature()) for name, metric in metrics.items()},
        )

    def add(self, name: str, rows: Sequence[Sequence[float]]) -> None:
        """Add a metric, with a row for each sentence: the sum of its scores, and their number."""
        self.counts[name] = list(rows)

    def _figure(self, name: str, rows: NDArray[np.float64], weights: Weights) -> float | None:
        total = weights @ rows
        if metric := quality_metrics(self.language).get(name):
            return metric._compute_score_from_stats(total.tolist()).score if weights.any() else None
        return max(float(100 * total[0] / total[1]), 0.0) if total[1] else None

    def figure(self, name: str, weights: Weights) -> float | None:
        """Return a metric's figure, or None if it has nothing to count, as a metric of terms without any terms."""
        return self._figure(name, np.array(self.counts[name], dtype=float), weights)

    def resampled(self, name: str, samples: Weights) -> NDArray[np.float64]:
        """Return a metric's figure for each row of weights, with NaN in the place of None."""
        rows = np.array(self.counts[name], dtype=float)
        return np.array([self._figure(name, rows, weights) for weights in samples], dtype=float)

    def figures(self, chosen: Weights) -> dict[str, Any]:
        """Return every figure of the sentences where `chosen` is true."""

        def count(name: str) -> int:
            return int(chosen @ [row[1] for row in self.counts[name]])

        return {name: self.figure(name, chosen) for name in self.counts if "/" not in name} | {
            "consistency": consistency(term for term in self.renderings or () if chosen[term[0]]),
            "sentences": int(chosen.sum()),
            "terms": count("term_success"),
            "occurrences": count("exact_match"),
            "by_length": {
                length: {name: self.figure(f"{name}/{length}", chosen) for name in ("exact_match", "csr")}
                | {"occurrences": count(f"exact_match/{length}")}
                for length in LENGTHS
            },
        }

    def summary(self) -> dict[str, Any]:
        """Return the figures of all sentences, and under `ambiguous` of those with an ambiguous term."""
        ambiguous = np.array(self.ambiguous)
        return self.figures(np.ones_like(ambiguous)) | {
            "ambiguous": self.figures(ambiguous) if ambiguous.any() else None,
            "signatures": self.signatures,
        }
