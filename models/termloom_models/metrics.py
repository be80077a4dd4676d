"""Translation quality, from sacrebleu, and term success. All run from 0 to 100."""

from collections.abc import Sequence

from sacrebleu.metrics import BLEU, CHRF

from termloom_data.errors import InputError
from termloom_data.terms.term import Term
from termloom_data.text import tidy


def _folded(text: str) -> str:
    return tidy(text).lower()


def term_counts(source: str, hypothesis: str, terms: Sequence[Term]) -> tuple[int, int]:
    """How many of a sentence's terms are in the output, and how many count: those that the source has."""
    source, hypothesis = _folded(source), _folded(hypothesis)
    entries = {tuple(map(_folded, (term.source, term.target, *term.alternatives))) for term in terms}
    met = [any(sense in hypothesis for sense in senses) for term, *senses in entries if term in source]
    return sum(met), len(met)


def term_success(
    sources: Sequence[str], hypotheses: Sequence[str], terms: Sequence[Sequence[Term]]
) -> tuple[float | None, int]:
    """The share of terms that appear whole (VARCO-MT's CSR), or None if there are none; and their number."""
    counts = [term_counts(*sentence) for sentence in zip(sources, hypotheses, terms, strict=True)]
    total = sum(total for _, total in counts)
    return (100 * sum(met for met, _ in counts) / total if total else None), total


def chrf(hypotheses: Sequence[str], references: Sequence[str]) -> float:
    return CHRF().corpus_score(hypotheses, [references]).score


def bleu_metric(language: str) -> BLEU:
    """With the tokenizer that sacrebleu has for the target language."""
    try:
        return BLEU(trg_lang=language, force=True)
    except RuntimeError:
        raise InputError(f"BLEU for {language} needs a tokenizer. Install `sacrebleu[{language}]`.") from None


def score_translations(
    sources: Sequence[str],
    hypotheses: Sequence[str],
    references: Sequence[str],
    terms: Sequence[Sequence[Term]],
    language: str,
) -> dict[str, object]:
    metrics = {"bleu": bleu_metric(language), "chrf": CHRF(), "chrf++": CHRF(word_order=2)}
    scores = {name: metric.corpus_score(hypotheses, [references]).score for name, metric in metrics.items()}
    success, count = term_success(sources, hypotheses, terms)
    signatures = {name: str(metric.get_signature()) for name, metric in metrics.items()}
    return {**scores, "term_success": success, "terms": count, "signatures": signatures}
