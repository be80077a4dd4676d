"""A language's common words and letters, from wordfreq's short lists."""

from collections import defaultdict
from functools import cache

_BANDS = 560
"""A band is a hundredth of a power of ten, so these are the words that come 2.5 times in a million or more."""
_RAREST_LETTER = 1e-4
_RAREST_IDEOGRAPH = 1e-5


@cache
def common_words(language: str) -> dict[str, int]:
    """Return each word's frequency, in bands above the rarest. It is empty for a language that wordfreq lacks."""
    import wordfreq

    file = wordfreq.available_languages("small").get({"no": "nb", "hr": "sh", "bs": "sh"}.get(language, language))
    bands = wordfreq.read_cBpack(file)[:_BANDS] if file else []
    return {word: _BANDS - band for band, words in enumerate(bands) for word in words}


@cache
def alphabet(language: str) -> frozenset[str]:
    """Return the letters that the language uses, in lower case."""
    shares: dict[str, float] = defaultdict(float)
    for word, bands in common_words(language).items():
        for letter in word:
            shares[letter] += 10 ** ((bands - _BANDS) / 100)
    least = _RAREST_IDEOGRAPH if language in ("zh", "ja", "ko") else _RAREST_LETTER
    # The lists are case-folded, which loses these two.
    folded = {"de": "ß", "el": "ς"}.get(language, "")
    return frozenset(letter for letter in shares if shares[letter] >= least and letter.isalpha()).union(folded)
