"""Stems, from nltk's Snowball stemmers."""

from collections.abc import Callable
from functools import cache, lru_cache

from termloom_data.text.languages import NAMES


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    from nltk.stem.snowball import SnowballStemmer

    name = NAMES.get(language, "").lower()
    return SnowballStemmer(name).stem if name in SnowballStemmer.languages else str


@lru_cache(maxsize=200_000)
def stem(word: str, language: str) -> str:
    """The lower-case stem. A language with no Snowball stemmer keeps the whole word."""
    return _stemmer(language)(word.lower())
