"""The form that a glossary cites, for a phrase that the corpus has only inflected."""

from collections.abc import Callable
from functools import partial

import polars as pl

from termloom_data.morphology.forms import ACRONYM_PLURAL, inflection, lemma
from termloom_data.morphology.german import German

Citer = Callable[[str, bool], str | None]
"""From a phrase, and whether it is an adjective, to its base form. None where that takes grammar that we lack."""


def _english(text: str, adjective: bool) -> str | None:
    if ACRONYM_PLURAL.search(text):
        return text[:-1]
    last = text.replace("-", " ").rpartition(" ")[2]
    if adjective or not last.endswith("s") or last.endswith("ics"):
        return text
    base = lemma(last, "en").lower()
    if last.endswith("ies") and base.endswith("y"):
        return f"{text[:-3]}y"
    return text[: len(text) - len(last) + len(base)] if last.lower().startswith(base) else None


def _single_word(language: str, text: str, adjective: bool) -> str | None:
    if not inflection(text, language):
        return text
    return lemma(text, language) if text.isalpha() and text.islower() else None


def citer(texts: pl.Series, language: str) -> Citer:
    """`texts` is the corpus's side in the language."""
    if language == "de":
        return German(texts).cited
    return _english if language == "en" else partial(_single_word, language)
