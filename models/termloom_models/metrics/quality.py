"""The metrics that compare whole sentences, all built on sacrebleu: BLEU, chrF and TERm."""

from collections.abc import Collection, Sequence
from functools import cache

from sacrebleu.metrics import BLEU, CHRF, lib_ter
from sacrebleu.metrics.base import Metric

from termloom_data.errors import InputError

_TERM_COST = 2


def chrf(outputs: Sequence[str], references: Sequence[str]) -> float:
    return CHRF().corpus_score(outputs, [references]).score


def bleu_metric(language: str) -> BLEU:
    """Return BLEU with the tokenizer that sacrebleu has for the target language."""
    try:
        return BLEU(trg_lang=language, force=True)
    except RuntimeError:
        raise InputError(f"BLEU for {language} needs a tokenizer. Install `sacrebleu[{language}]`.") from None


@cache
def quality_metrics(language: str) -> dict[str, Metric]:
    return {"bleu": bleu_metric(language), "chrf": CHRF(), "chrf++": CHRF(word_order=2)}


def _distance(output: Sequence[str], reference: Sequence[str], costs: Sequence[int]) -> int:
    """Return the edit distance. A wrong or missing reference token has its cost, and an extra token 1."""
    row = list(range(len(output) + 1))
    for wanted, cost in zip(reference, costs, strict=True):
        previous, row = row, [row[0] + cost]
        for i, token in enumerate(output):
            row.append(min(previous[i] + cost * (token != wanted), previous[i + 1] + cost, row[i] + 1))
    return row[-1]


def term_edit_rate(output: Sequence[str], reference: Sequence[str], in_terms: Collection[int]) -> float:
    """Return TERm: the edits per token of the reference, where an edit on a token of a term costs 2.

    sacrebleu chooses the shifts, as for TER, and each costs 1.
    """
    if not reference:
        return float(bool(output))
    costs = [_TERM_COST if index in in_terms else 1 for index in range(len(reference))]
    shifted, unweighted = list(output), lib_ter.BeamEditDistance(list(reference))
    cheapest, shifts, checked = _distance(shifted, reference, costs), 0, 0
    while True:
        gain, shifted, checked = lib_ter._shift(shifted, list(reference), unweighted, checked)
        if gain <= 0 or checked >= lib_ter._MAX_SHIFT_CANDIDATES:
            return cheapest / len(reference)
        shifts += 1
        cheapest = min(cheapest, shifts + _distance(shifted, reference, costs))
