"""The metrics of both papers and of the WMT terminology tasks. All run from 0 to 100."""

from termloom_models.metrics.matching import term_success
from termloom_models.metrics.quality import bleu_metric, chrf

__all__ = ["bleu_metric", "chrf", "term_success"]
