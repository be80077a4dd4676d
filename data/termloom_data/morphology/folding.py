"""Which of a corpus's spellings are forms of one term."""

from collections.abc import Container

import polars as pl

from termloom_data.morphology.forms import ACRONYM_PLURAL, WORDS, lemma
from termloom_data.morphology.frequencies import everyday

_PLURALS = (("ies", "y"), ("s", ""), ("es", ""))


def _english_base(word: str, verb: bool, known: Container[str]) -> str:
    if word.endswith("ing") and not verb:
        return word  # `encoding` and `setting` are nouns of their own.
    if word.endswith(("ss", "ics", "news", "https")):
        return word
    base = lemma(word, "en").lower()
    irregular = not verb and not word.endswith(("s", "ed"))
    if base[:2] != word[:2] or (irregular and everyday("en").get(word, 0) > 2 * everyday("en").get(base, 0)):
        return word  # Nobody looks for `better` under `good`, or `media` under `medium`.
    if base != word and base in known:
        return base
    if len(word) > 3 and word.endswith("s") and (base != word or not word.endswith(("us", "is"))):
        # The dictionary lacks new words, so the corpus's own singulars decide first.
        singulars = (word.removesuffix(end) + other for end, other in _PLURALS if word.endswith(end))
        return next((singular for singular in singulars if singular in known), base)
    return word  # `unrecognized` is no form of a verb that the corpus has.


def base_key(term: str, language: str, verb: bool = False, known: Container[str] = ()) -> str:
    """In lower case. English inflects a term's last word alone, and other languages every word."""
    if language != "en":
        return WORDS.sub(lambda word: lemma(word[0], language), term).lower()
    before, _, last = ACRONYM_PLURAL.sub("", term).lower().rpartition(" ")
    head, hyphen, last = last.rpartition("-")
    if not (before or head) or last.endswith("s"):
        last = _english_base(last, verb and not head, known)
    return f"{before} {head}{hyphen}{last}".lstrip()


def without_names(forms: pl.DataFrame) -> pl.DataFrame:
    """`Windows` is no form of `window`: the one is kept as it is, and the other translated."""
    term, lower = pl.col("term"), pl.col("term").str.to_lowercase()
    plain = lower == pl.col("key")
    translated = (pl.col("copies").filter(plain).sum() < 0.2 * pl.col("seen").filter(plain).sum()).over("key")
    name = (
        (term != lower) & ~plain & (pl.col("copies") >= 0.6 * pl.col("seen")) & (pl.col("copies") > 1) & translated
    )
    return forms.with_columns(key=pl.when(name).then(lower).otherwise("key"))
