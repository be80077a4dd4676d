"""A language's words as libraries know them: lemmas, stems, frequencies and stop words. Each loads when used."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module

from termloom_data.text.languages import NAMES

_SIMPLEMMA_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}
_WORDFREQ_CODES = {"no": "nb", "bs": "sh", "hr": "sh", "sr": "sh", "tl": "fil"}
_EVERYDAY_FREQUENCY = 1e-5


@cache
def _simplemma(code: str) -> tuple[Callable[[str], str], Callable[[str], str | None]]:
    """Return simplemma's lemmatiser, which guesses, and its lookup, which doesn't."""
    from simplemma import lemmatize
    from simplemma.strategies import DictionaryLookupStrategy
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = _SIMPLEMMA_CODES.get(code, code)
    if code not in SUPPORTED_LANGUAGES:
        return str, lambda word: None
    lookup = DictionaryLookupStrategy()
    return lambda word: lemmatize(word, code), lambda word: lookup.get_lemma(word, code)


@cache
def _snowball(code: str) -> Callable[[str], str]:
    import Stemmer
    from nltk.stem.snowball import SnowballStemmer

    name = NAMES.get(code, "").lower()
    if name in SnowballStemmer.languages:
        return SnowballStemmer(name).stem
    # PyStemmer has Snowball's later languages. One of its stemmers can't be shared by threads.
    return (lambda word: Stemmer.Stemmer(name).stemWord(word)) if name in Stemmer.algorithms() else str


@cache
def _sorted_words(code: str) -> list[str]:
    from simplemma.strategies.dictionaries.dictionary_factory import (
        DEFAULT_DICTIONARY_FACTORY,
        SUPPORTED_LANGUAGES,
    )

    code = _SIMPLEMMA_CODES.get(code, code)
    return sorted(DEFAULT_DICTIONARY_FACTORY.get_dictionary(code)) if code in SUPPORTED_LANGUAGES else []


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
        return word and _simplemma(self.code)[0](word)

    def known_lemma(self, word: str) -> str | None:
        """Return the lemma of a word that the dictionary has, in this case or another. Nothing is guessed."""
        return _simplemma(self.code)[1](word) if word else None

    @lru_cache(maxsize=200_000)  # noqa: B019
    def stem(self, word: str) -> str:
        """Return the word's Snowball stem in lower case, or the whole word if the language has no stemmer."""
        return _snowball(self.code)(word.lower())

    @lru_cache(maxsize=10_000)  # noqa: B019
    def paradigm(self, lemma: str) -> tuple[str, ...]:
        """Return the lemma's forms that start as it does, the commonest first."""
        words, start = _sorted_words(self.code), lemma[: max(len(lemma) - 5, 2)]
        alike = words[bisect_left(words, start) : bisect_left(words, start + "\uffff")]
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
