"""Is each side in its language? langid judges long text, and our own detector short text."""

import math
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any, ClassVar

import polars as pl
import regex

from termloom_data.errors import InputError
from termloom_data.filters.rules import FilterSettings, drop
from termloom_data.filters.short_text import own_letters, script_doubt, word_doubt
from termloom_data.languages import Languages
from termloom_data.text import LETTER, PLACEHOLDER

_LONG_TEXT = 24
"""From this many bytes of letters on, langid is trusted."""
_KIN = [{"zh", "wuu", "yue"}, {"no", "nb", "nn"}, {"bs", "hr", "sr"}, {"id", "ms"}, {"ar", "ary", "arz"}]
"""Languages that langid can't tell apart in one sentence."""
_NO_LANGUAGE = "zxx"
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]+|[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}]]+", regex.V1
)


@cache
def _langid() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


def _labels(language: str) -> set[str]:
    return next((kin for kin in _KIN if language in kin), {language})


def check_detectable(languages: Languages) -> None:
    for code in languages.sides.values():
        if not _labels(code) & set(_langid().labels):
            raise InputError(
                f"The language filter doesn't know the language {code!r}. Check the code, or turn the "
                "filter off (`filter.language: false`, or --no-language)."
            )


def _langid_doubt(text: str, language: str) -> float:
    accepted = _labels(language) | {_NO_LANGUAGE}
    if _langid().classify(text)[0] in accepted:
        return 0.0
    ranking = _langid().rank(text)
    lead = ranking[0][1] - next(score for label, score in ranking if label in accepted)
    # Naive Bayes grows overconfident with length; the square root keeps one threshold fair to all.
    return 1 - math.exp(-lead / math.sqrt(len(text.encode())))


def doubt(text: str, other: str, language: str) -> float:
    """From 0 to 1: how strongly the text seems not to be in the language. `other` is its translation."""
    words = _WORD.findall(PLACEHOLDER.sub(" ", text))
    # Words on both sides are names or code, and say nothing, unless the whole text is a copy.
    shared = {word.lower() for word in _WORD.findall(other)}
    own = [word for word in words if word.lower() not in shared]
    evidence = " ".join(own or words)
    if by_script := script_doubt(" ".join(words), language):
        return by_script
    if not own_letters(language).match("a"):
        evidence = " ".join(word for word in evidence.split() if not word.isascii())
    if len("".join(LETTER.findall(evidence)).encode()) >= _LONG_TEXT:
        return _langid_doubt(evidence, language)
    return word_doubt(evidence, language)


@dataclass(frozen=True)
class LanguageScorer:
    """Adds `language_doubt`: the greater of the two sides' doubts."""

    languages: Languages
    name: ClassVar[str] = "language"
    version: ClassVar[int] = 1
    needs: ClassVar[tuple[str, ...]] = ("source", "target")

    def identity(self) -> dict[str, object]:
        return {"languages": self.languages.sides, "langid": version("py3langid")}

    def __call__(self, pairs: pl.DataFrame) -> pl.DataFrame:
        doubts = [
            max(doubt(source, target, self.languages.source), doubt(target, source, self.languages.target))
            for source, target in pairs.select(self.needs).iter_rows()
        ]
        return pl.DataFrame({"language_doubt": doubts}, {"language_doubt": pl.Float32})


def accept_language(pairs: pl.DataFrame, settings: FilterSettings) -> pl.DataFrame:
    return drop(pairs, pl.col("language_doubt") > settings.max_language_doubt, "language")
