"""BLEU and chrF, from sacrebleu."""

from collections.abc import Sequence
from functools import cache

from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.metrics.base import Metric

from termloom_data.errors import InputError


def chrf(hypotheses: Sequence[str], references: Sequence[str]) -> float:
    return CHRF().corpus_score(hypotheses, [references]).score


def bleu_metric(language: str) -> BLEU:
    """With the tokenizer that sacrebleu has for the target language."""
    try:
        return BLEU(trg_lang=language, force=True)
    except RuntimeError:
        raise InputError(f"BLEU for {language} needs a tokenizer. Install `sacrebleu[{language}]`.") from None


@cache
def quality_metrics(language: str) -> dict[str, Metric]:
    return {"bleu": bleu_metric(language), "chrf": CHRF(), "chrf++": CHRF(word_order=2)}
