"""Term success, as in WMT23 and WMT25. VARCO-MT calls it CSR."""

from collections.abc import Sequence

from termloom_data.glossary.term import Term
from termloom_data.text.normalisation import tidy
from termloom_models.metrics.matching import Tokens


def _folded(text: str) -> str:
    return tidy(text).lower()


def _appears(senses: Sequence[str], hypothesis: str, language: str | None) -> bool:
    if any(_folded(sense) in _folded(hypothesis) for sense in senses):
        return True
    if not language:
        return False
    lemmas = " ".join(Tokens.of(hypothesis, language).lemmas)
    return any(" ".join(Tokens.of(sense, language).lemmas) in lemmas for sense in senses)


def term_counts(
    source: str, hypothesis: str, terms: Sequence[Term], language: str | None = None
) -> tuple[int, int]:
    """How many of a sentence's terms are in the output, and how many count: those that the source has.

    With the output's language, a term is also looked for among its lemmas.
    """
    entries = {tuple(map(_folded, (term.source, *term.senses))): term for term in terms}
    met = [
        _appears(term.senses, hypothesis, language) for key, term in entries.items() if key[0] in _folded(source)
    ]
    return sum(met), len(met)


def term_success(
    sources: Sequence[str], hypotheses: Sequence[str], terms: Sequence[Sequence[Term]], language: str | None = None
) -> tuple[float | None, int]:
    """The share of terms that appear whole, or None if there are none; and their number."""
    counts = [term_counts(*sentence, language) for sentence in zip(sources, hypotheses, terms, strict=True)]
    total = sum(total for _, total in counts)
    return (100 * sum(met for met, _ in counts) / total if total else None), total
