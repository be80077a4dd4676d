"""One system's counts for each sentence, from which every figure follows for any choice of sentences."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from termloom_data.glossary.term import Term
from termloom_data.text.normalisation import tidy
from termloom_models.metrics.consistency import Align, Rendering, consistency, renderings
from termloom_models.metrics.edits import term_edit_rate
from termloom_models.metrics.matching import Tokens, claim, has_words, hits, window_overlap, word_count
from termloom_models.metrics.quality import quality_metrics
from termloom_models.metrics.success import term_counts

LENGTHS = ("1", "2", "3", "4+")
"""Of a term's translation, in words."""
Weights = NDArray[Any]
"""How often each sentence counts."""


def _share(values: Sequence[float | None]) -> tuple[float, int]:
    known = [value for value in values if value is not None]
    return sum(known), len(known)


def _sentence(
    output: str, reference: str, terms: Sequence[Term], language: str, brief: bool
) -> dict[str, tuple[float, int]]:
    """For each metric that is a share, what is right and of how many."""
    written, wanted = Tokens.of(tidy(output), language), Tokens.of(tidy(reference), language)
    found, places = claim(written, terms, language), claim(wanted, terms, language)
    marks = {
        "exact_match": [hit is not None for hit in found],
        "csr": [has_words(written, term, language) for term in terms],
    }
    counts = {name: _share(own) for name, own in marks.items()}
    counts["surface_match"] = _share([bool(hit and hit.by_surface) for hit in found])
    lengths = [LENGTHS[min(word_count(term.target), len(LENGTHS)) - 1] for term in terms]
    for length in LENGTHS:
        for name, own in marks.items():
            counts[f"{name}/{length}"] = _share([m for m, its in zip(own, lengths, strict=True) if its == length])
    placed = [(place, list(hits(written, t, language))) for t, place in zip(terms, places, strict=True) if place]
    for size in (2, 3):
        counts[f"window{size}"] = _share(
            [window_overlap(wanted, place, written, own, size) for place, own in placed]
        )
    if brief:
        return counts
    in_terms = {at for place, _ in placed for at in range(place.start, place.end)}
    return counts | {"one_minus_term": (1 - term_edit_rate(written.surface, wanted.surface, in_terms), 1)}


@dataclass
class Scorecard:
    """It holds JSON values only."""

    language: str
    counts: dict[str, list[Sequence[float]]]
    """For each metric, a row for each sentence. A figure follows from the sum of the rows."""
    ambiguous: list[bool]
    """Whether each sentence has a term with several senses."""
    renderings: list[Rendering] | None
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
        """`brief` leaves out TERm and consistency, which take longest."""
        counts: dict[str, list[Sequence[float]]] = defaultdict(list)
        metrics = quality_metrics(language)
        for name, metric in metrics.items():
            counts[name] = metric._extract_corpus_statistics(outputs, [references])
        for source, output, reference, own in zip(sources, outputs, references, terms, strict=True):
            counts["term_success"].append(term_counts(source, output, own, language))
            for name, share in _sentence(output, reference, own, language, brief).items():
                counts[name].append(share)
        return cls(
            language,
            dict(counts),
            [any(term.alternatives for term in own) for own in terms],
            None if brief else renderings(sources, outputs, terms, language, align),
            {name: str(metric.get_signature()) for name, metric in metrics.items()},
        )

    @cached_property
    def _arrays(self) -> dict[str, NDArray[np.float64]]:
        return {name: np.array(rows, dtype=float) for name, rows in self.counts.items()}

    def add(self, name: str, shares: Sequence[Sequence[float]]) -> None:
        """A further metric: for each sentence, what is right and of how many."""
        self.counts[name] = list(shares)
        vars(self).pop("_arrays", None)

    def figure(self, name: str, weights: Weights) -> float | None:
        """None where nothing counts: a metric of terms, say, without any."""
        total = weights @ self._arrays[name]
        if metric := quality_metrics(self.language).get(name):
            return metric._compute_score_from_stats(total.tolist()).score if weights.any() else None
        return max(float(100 * total[0] / total[1]), 0.0) if total[1] else None

    def figures(self, chosen: Weights) -> dict[str, Any]:
        """Of the sentences where `chosen` is true."""

        def count(name: str) -> int:
            return int(chosen @ self._arrays[name][:, 1])

        figures: dict[str, Any] = {name: self.figure(name, chosen) for name in self.counts if "/" not in name}
        figures["consistency"] = consistency(own for own in self.renderings or () if chosen[own[0]])
        figures |= {"sentences": int(chosen.sum()), "terms": count("term_success")}
        figures["occurrences"] = count("exact_match")
        figures["by_length"] = {
            length: {name: self.figure(f"{name}/{length}", chosen) for name in ("exact_match", "csr")}
            | {"occurrences": count(f"exact_match/{length}")}
            for length in LENGTHS
        }
        return figures

    def summary(self) -> dict[str, Any]:
        """The figures of all sentences, and under `ambiguous` those of the sentences with an ambiguous term."""
        ambiguous = np.array(self.ambiguous)
        own = {"ambiguous": self.figures(ambiguous) if ambiguous.any() else None, "signatures": self.signatures}
        return self.figures(np.ones_like(ambiguous)) | own
