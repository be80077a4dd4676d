"""How common words are in general text."""

from collections.abc import Mapping
from functools import cache

_CODES = {"no": "nb", "bs": "sh", "hr": "sh", "sr": "sh", "tl": "fil"}


@cache
def everyday(language: str) -> Mapping[str, float]:
    """Each case-folded word's share of general text, from wordfreq. Empty for a language that it lacks."""
    import wordfreq

    code = _CODES.get(language, language)
    return wordfreq.get_frequency_dict(code) if code in wordfreq.available_languages() else {}


def is_everyday(word: str, language: str) -> bool:
    """Whether it is so common that it is likelier a word than an acronym."""
    return everyday(language).get(word.casefold(), 0) >= 1e-5
