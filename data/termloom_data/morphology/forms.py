"""A word's base form, and which phrases are forms of one another."""

from collections.abc import Callable
from functools import cache, lru_cache

import regex

from termloom_data.morphology.stems import stem

_DICTIONARY_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}
ACRONYM_PLURAL = regex.compile(r"(?<=\p{Lu}{2})s$")
WORDS = regex.compile(r"[\p{L}\p{M}\p{N}]+")


@cache
def _dictionary(language: str) -> Callable[[str], str]:
    from simplemma import lemmatize
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = _DICTIONARY_CODES.get(language, language)
    return (lambda word: lemmatize(word, code)) if code in SUPPORTED_LANGUAGES else str


@cache
def _lookup(language: str) -> Callable[[str], str | None]:
    from simplemma.strategies import DictionaryLookupStrategy
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code, strategy = _DICTIONARY_CODES.get(language, language), DictionaryLookupStrategy()
    return lambda word: strategy.get_lemma(word, code) if code in SUPPORTED_LANGUAGES else None


def dictionary_lemma(word: str, language: str) -> str | None:
    """The lemma of a word that the dictionary has, in this case or another. Nothing is guessed."""
    return _lookup(language)(word) if word else None


@lru_cache(maxsize=200_000)
def lemma(word: str, language: str) -> str:
    """From simplemma's dictionaries, which unlike a tagger give the same word the same lemma everywhere."""
    return word and _dictionary(language)(word)


@lru_cache(maxsize=200_000)
def sense_key(text: str, language: str) -> str:
    """Equal for the forms of one translation: inflected, in another case, with or without hyphens and spaces."""
    stems = "".join(stem(lemma(word, language), language) for word in WORDS.findall(text))
    return stems + "".join(mark for mark in text if mark in "+#") or text


@lru_cache(maxsize=200_000)
def inflection(text: str, language: str) -> int:
    """How many letters the words are away from their lemmas. A base form has none."""
    distance, words = 0, WORDS.findall(text)
    for word in words:
        own, base = word.lower(), lemma(word, language).lower()
        if language == "de" and word is not words[-1] and base != own:
            distance += own.endswith(("en", "em"))  # Before a noun, even a nominative adjective has an ending.
        else:
            shared = next((at for at, pair in enumerate(zip(own, base, strict=False)) if pair[0] != pair[1]), None)
            distance += min(abs(len(own) - len(base)) if shared is None else max(len(own), len(base)) - shared, 3)
    return distance
