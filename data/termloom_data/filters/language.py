"""The language filter. It checks each side's script, and then lets its words vote by langid's model.

A vote is capped, so one name or borrowed word can't outweigh a sentence. A short text has few votes, and so
little doubt: it is dropped only when they are clear. langid sees only letters, so it takes the German
`Quelle` for French. A word that wordfreq lists for the declared language therefore counts for little against it.
"""

from dataclasses import dataclass
from importlib.metadata import version
from typing import ClassVar

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from termloom_data.errors import InputError
from termloom_data.filters.langid import langid_model, word_scores
from termloom_data.filters.prose import prose
from termloom_data.filters.rules import KANA_OR_HANGUL, FilterSettings, drop
from termloom_data.morphology import morphology_of
from termloom_data.text.languages import NAMES, Languages, in_latin, scripts
from termloom_data.text.normalisation import WORD_PATTERN

_CLOSE_LANGUAGES = [
    {"zh", "wuu", "yue"}, {"no", "nb", "nn"}, {"bs", "hr", "sr"}, {"id", "ms"}, {"ar", "ary", "arz"},
    {"he", "hbo"}, {"el", "grc"},
]  # fmt: skip
"""Languages that langid can't tell apart in one sentence."""
_NO_LANGUAGE = "zxx"
_STRONGEST_VOTE = 8.0
_STRONGEST_COMMON_VOTE, _STRONGEST_RARE_VOTE = 2.0, 5.0
"""The most that a word of the declared language counts against it. Neither is enough to drop a pair."""
_COMMON_FREQUENCY = 1e-6
_HEAD_START = 3.0
"""The votes that the declared language and the widely used ones get ahead of the rest."""
_LEAD_PER_DOUBT = 1.8
"""Each further lead of this size for another language divides the belief in the declared one by e."""


def _labels(language: str) -> set[str]:
    """Return the labels of langid that count as this language."""
    return next((group for group in _CLOSE_LANGUAGES if language in group), {language})


def check_detectable(languages: Languages) -> None:
    """Raise an error if the filter doesn't know one of the languages."""
    for code in languages.sides.values():
        if code not in NAMES and not _labels(code) & set(langid_model().labels):
            raise InputError(
                f"The language filter doesn't know the language {code!r}. Check the code, or turn the "
                "filter off (`filter.language: false`, or --no-language)."
            )


def _script_doubt(text: pl.Expr, words: pl.Expr, shared: pl.Expr, language: str) -> pl.Expr:
    """Return the doubt, from 0 to 1, that the text's script raises. One letter is enough to judge by.

    A few Latin words that the other side has too are a name or code, which may stand in any language.
    """
    if not (names := scripts(language)):
        return pl.lit(0.0)
    in_script = text.str.contains("|".join(rf"\p{{{name}}}" for name in names)) | (words.list.len() == 0)
    is_name = (words.list.len() <= 3) & shared & ~text.str.contains(r"[\p{L}--\p{Latin}]")
    doubt = pl.when(in_script).then(0.0).when(is_name).then(0.5).otherwise(1.0)
    if names == ["Han"]:  # Japanese and Korean use Han characters too, among their own letters.
        foreign = 3 * text.str.count_matches(KANA_OR_HANGUL) > text.str.count_matches(r"\p{Han}")
        return pl.when(foreign).then(1.0).otherwise(doubt)
    return doubt


def _word_doubt(words: pl.Series, language: str) -> np.ndarray:
    """Return for each list of words how strongly they vote for another language, from 0 to 1."""
    sizes = words.list.len().to_numpy()
    if not sizes.sum():
        return np.zeros(len(words))
    flat = words.filter(sizes > 0).explode()
    distinct = flat.unique(maintain_order=True)
    votes = word_scores(distinct)
    votes -= votes.max(axis=1, keepdims=True)
    # Naive Bayes grows overconfident with length; the square root keeps long and short words comparable.
    votes /= np.sqrt(distinct.str.len_bytes().to_numpy().astype(np.float32) + 2)[:, None]
    np.maximum(votes, -_STRONGEST_VOTE, out=votes)
    labels, declared = langid_model().labels, _labels(language)
    frequencies = np.array(list(map(morphology_of(language).frequency, distinct.to_list())))[:, None]
    known = [frequencies >= _COMMON_FREQUENCY, frequencies > 0]
    floors = -np.select(known, [_STRONGEST_COMMON_VOTE, _STRONGEST_RARE_VOTE], _STRONGEST_VOTE)
    own = [label in declared for label in labels]
    votes[:, own] = np.maximum(votes[:, own], floors)
    numbers = flat.replace_strict(distinct, pl.int_range(len(distinct), eager=True)).to_numpy()
    borders = np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
    totals = csr_array((np.ones(len(flat), np.float32), numbers, borders), (len(words), len(distinct))) @ votes
    totals -= _HEAD_START * np.array(
        [label not in declared and label not in NAMES for label in labels], np.float32
    )
    accepted = [label in declared or label == _NO_LANGUAGE for label in labels]
    return np.asarray(1 - np.exp((totals[:, accepted].max(axis=1) - totals.max(axis=1)) / _LEAD_PER_DOUBT))


def _side_doubt(pairs: pl.DataFrame, side: str, other: str, language: str) -> np.ndarray:
    words = pl.col(f"{side}_words")
    # Words on both sides are names or code, and say nothing.
    unshared = words.list.set_difference(f"{other}_words")
    voting = unshared if in_latin(language) else unshared.list.filter(pl.element().str.contains(r"[^\x00-\x7f]"))
    shared = pl.col(other).str.contains(unshared.list.join(" "), literal=True)  # `Cookie` is in `Cookies`.
    evidence = pairs.select(voting=voting, script=_script_doubt(pl.col(side), words, shared, language))
    return np.asarray(np.maximum(evidence["script"].to_numpy(), _word_doubt(evidence["voting"], language)))


@dataclass(frozen=True)
class LanguageScorer:
    """The stage that adds `language_doubt`, from 0 to 1: the greater of the two sides' doubts."""

    languages: Languages
    name: ClassVar[str] = "language"
    version: ClassVar[int] = 4
    needs: ClassVar[tuple[str, ...]] = ("source", "target")

    def identity(self) -> dict[str, object]:
        return {"languages": self.languages.sides, "langid": version("py3langid"), "wordfreq": version("wordfreq")}

    def __call__(self, pairs: pl.DataFrame) -> pl.DataFrame:
        sides = pl.col(self.needs)
        pairs = pairs.select(prose(pl.col(side)).str.to_lowercase() for side in self.needs)
        pairs = pairs.with_columns(sides.str.extract_all(WORD_PATTERN).name.suffix("_words"))
        doubts = np.maximum(
            _side_doubt(pairs, "source", "target", self.languages.source),
            _side_doubt(pairs, "target", "source", self.languages.target),
        )
        return pl.DataFrame({"language_doubt": doubts}, {"language_doubt": pl.Float32})


def accept_language(pairs: pl.DataFrame, settings: FilterSettings) -> pl.DataFrame:
    return drop(pairs, pl.col("language_doubt") > settings.max_language_doubt, "language")
