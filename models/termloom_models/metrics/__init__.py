"""The metrics of both papers and of the WMT terminology tasks. All run from 0 to 100."""

from collections.abc import Sequence

from termloom_data.glossary.term import Term
from termloom_models.metrics.consistency import Align
from termloom_models.metrics.quality import bleu_metric, chrf
from termloom_models.metrics.scorecard import Scorecard
from termloom_models.metrics.success import term_counts, term_success

__all__ = ["Scorecard", "bleu_metric", "chrf", "score_translations", "term_counts", "term_success"]


def score_translations(
    sources: Sequence[str],
    hypotheses: Sequence[str],
    references: Sequence[str],
    terms: Sequence[Sequence[Term]],
    language: str,
    align: Align | None = None,
) -> dict[str, object]:
    return Scorecard.of(sources, hypotheses, references, terms, language, align).summary()
