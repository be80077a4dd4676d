"""A language's words as libraries know them: lemmas, stems, frequencies and stop words. Each loads when used."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module

from termloom_data.text.languages import NAMES
from termloom_data.text.lemmas import lemma_dictionary

_WORDFREQ_CODES = {"no": "nb", "bs": "sh", "hr": "sh", "sr": "sh", "tl": "fil"}
_EVERYDAY_FREQUENCY = 1e-5


@cache
def _snowball(code: str) -> Callable[[str], str]:
    import Stemmer

    # NLTK would import these for tools that nobody here uses, and take five times as long.
    hidden = {"scipy.stats", "scipy.sparse", "sklearn"} - sys.modules.keys()
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        from nltk.stem.snowball import SnowballStemmer
    finally:
        for module in hidden:
            del sys.modules[module]

    name = NAMES.get(code, "").lower()
    if name in SnowballStemmer.languages:
        return SnowballStemmer(name).stem
    # PyStemmer has Snowball's later languages. One of its stemmers can't be shared by threads.
    return (lambda word: Stemmer.Stemmer(name).stemWord(word)) if name in Stemmer.algorithms() else str


@cache
def _wordfreq(code: str) -> Mapping[str, float]:
    import wordfreq

    code = _WORDFREQ_CODES.get(code, code)
    return wordfreq.get_frequency_dict(code) if code in wordfreq.available_languages() else {}


@cache
def _spacy_stop_words(code: str) -> frozenset[str]:
    try:
        return frozenset(import_module(f"spacy.lang.{code}.stop_words").STOP_WORDS)
    except ImportError:
        return frozenset()


@dataclass(frozen=True, eq=False)
class DictionaryMorphology:
    """The part of `Morphology` that needs no knowledge of ours. A list that a library lacks is empty."""

    code: str

    @lru_cache(maxsize=200_000)  # noqa: B019  A language's object lives as long as the process.
    def lemma(self, word: str) -> str:
        """Return the word's lemma, guessed if need be. Unlike a tagger's, it is the same in every sentence."""
        return dictionary.guessed(word) if word and (dictionary := lemma_dictionary(self.code)) else word

    @lru_cache(maxsize=200_000)  # noqa: B019
    def known_lemma(self, word: str) -> str | None:
        """Return the lemma of a word that the dictionary has, in this case or another. Nothing is guessed."""
        return dictionary.known(word) if word and (dictionary := lemma_dictionary(self.code)) else None

    @lru_cache(maxsize=200_000)  # noqa: B019
    def stem(self, word: str) -> str:
        """Return the word's Snowball stem in lower case, or the whole word if the language has no stemmer."""
        return _snowball(self.code)(word.lower())

    @lru_cache(maxsize=10_000)  # noqa: B019
    def paradigm(self, lemma: str) -> tuple[str, ...]:
        """Return the lemma's forms that start as it does, the commonest first."""
        dictionary = lemma_dictionary(self.code)
        alike = dictionary.starting_with(lemma[: max(len(lemma) - 5, 2)]) if dictionary else []
        forms = {lemma, *(word for word in alike if self.known_lemma(word) == lemma)}
        return tuple(sorted(forms, key=lambda form: (-self.frequency(form), form)))

    def frequency(self, word: str) -> float:
        return self.frequencies.get(word.casefold(), 0.0)

    @property
    def frequencies(self) -> Mapping[str, float]:
        """Each case-folded word's share of general text, the commonest first."""
        return _wordfreq(self.code)

    def is_everyday(self, word: str) -> bool:
        """Return whether the word is so common that, in capitals, it is likelier a word than an acronym."""
        return self.frequency(word) >= _EVERYDAY_FREQUENCY

    @property
    def stop_words(self) -> frozenset[str]:
        return _spacy_stop_words(self.code)
