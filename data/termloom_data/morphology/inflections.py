"""The inflected forms of a word, and the words that a form may be listed under. Dictionaries are simplemma's."""

from functools import lru_cache
from itertools import chain, islice, product

import regex

from termloom_data.morphology.forms import ACRONYM_PLURAL, dictionary_lemma

_ENDINGS = {
    "en": "s es ies d ed ied ing",
    "de": "e en em er es n s t et st te ten",
    "nl": "e en s t de te",
    "fr": "e s es x er ez ent é ée és ées",
    "es": "a o e s as os es ar er ir an en",
    "pt": "a o e s as os es ar er ir am em",
    "it": "a o e i are ere ire",
    "cs": "a á e é ě i í o u y ý ou em ů ého ých ým",
    "pl": "a ą e ę i o u y em ie ów ej ego ych ym",
    "ru": "а е и о у ы ю я ь ая ее ие ий ое ой ом ов ую ые ый ых яя ого",
    "uk": "а е и і о у ю я ь ий ій ої ом ів их ого",
}
"""Tried on a lemma. The dictionary says which of the results are forms of it."""
_PLURALS = {"en": ("s", "es"), "de": ("s", "e", "n", "en", "es", "ern", "er"), "nl": ("s", "en")}
"""What a word that the dictionary lacks may add, as a product's name or a loanword does."""
_DECLINED = ("", "e", "en", "em", "er", "es")
_LIKE_EIN = ("ein", "kein", "ihr", "dein", "mein", "sein", "unser")
_LIKE_DER = ("dies", "jed", "welch")
_DETERMINERS = {
    "de": [
        *(
            " ".join(stem + end for end in case)
            for stem in _LIKE_EIN
            for case in (("", "e"), ("en", "e", ""), ("em", "er"))
        ),
        *(
            " ".join(stem + end for end in case)
            for stem in _LIKE_DER
            for case in (("er", "e", "es"), ("en", "e", "es"), ("em", "er"))
        ),
        *("der die das", "den die das", "dem der", "zum zur"),
    ],
    "nl": ["de het", "deze dit"],
    "fr": ["le la", "un une", "ce cet cette", "mon ma", "ton ta", "son sa"],
    "es": ["el la", "los las", "un una", "este esta", "estos estas"],
    "pt": ["o a", "os as", "um uma", "este esta", "do da", "no na"],
    "it": ["il lo la", "i gli le", "un uno una", "questo questa", "del dello della"],
}
"""The words of each differ in gender or number, and not in case."""
_SHORTEST = 3
_MOST_FORMS = 64


def _plurals(language: str) -> tuple[str, ...]:
    return _PLURALS.get(language, ("s", "es"))


def _lemmas(word: str, language: str) -> set[str]:
    """A capital tells a German noun from a verb. Elsewhere it only marks a title or a sentence's start."""
    plain = word.capitalize() if language == "de" and not word.islower() else word.lower()
    spellings = {word, plain, *([word.lower()] if word.isupper() else [])}
    return {found for spelling in spellings if (found := dictionary_lemma(spelling, language))}


def is_known(word: str, language: str) -> bool:
    return bool(_lemmas(word, language))


def _last_part(word: str, language: str) -> tuple[str, str]:
    """A German noun that the dictionary lacks, as its first parts and the longest known noun that ends it."""
    if language == "de" and word[0].isupper() and not is_known(word, language):
        for at in range(_SHORTEST, len(word) - _SHORTEST):
            if word[at:].islower() and (dictionary_lemma(word[at:].capitalize(), language) or "a")[0].isupper():
                return word[:at], word[at:].capitalize()
    return "", word


def _regular_forms(base: str, language: str) -> list[str]:
    stems = [base[: len(base) - cut] for cut in range(3) if len(base) - cut >= 2]
    guesses = [stem + ending for stem in stems for ending in _ENDINGS.get(language, "s").split()]
    return [guess for guess in guesses if dictionary_lemma(guess, language) == base]


def _german_verb_forms(verb: str) -> list[str]:
    """Participles, also declined, and the infinitive with `zu` after its particle."""
    stem = verb.removesuffix("n").removesuffix("e")
    bare = [verb, f"{stem}t", f"{stem}et"]
    participles = [*bare[1:], *(own[:at] + "ge" + own[at:] for own in bare for at in range(len(stem) - 2))]
    guesses = [own + end for own in participles for end in _DECLINED]
    guesses += [verb[:at] + "zu" + verb[at:] for at in range(2, len(stem) - 2)]
    return [guess for guess in guesses if dictionary_lemma(guess, "de") == verb]


@lru_cache(maxsize=100_000)
def listed_as(word: str, language: str) -> frozenset[str]:
    """In folded case, the words that a termbase may list this one under: `files` under `file`, not the reverse."""
    found = {word}
    if ACRONYM_PLURAL.search(word):
        found.add(word[:-1])
    elif len(word) >= _SHORTEST and word.isalpha():
        found |= (lemmas := _lemmas(word, language))
        if language != "en":  # An adjective is listed in the form that agrees with its noun.
            found.update(form for base in lemmas for form in _regular_forms(base, language))
        if not lemmas:
            head, last = _last_part(word, language)
            found.update(head + own for own in (listed_as(last, language) if head else ()))
            bare = (word[: -len(end)] for end in _plurals(language) if word.lower().endswith(end))
            found.update(own for own in bare if len(own) >= _SHORTEST)
    return frozenset(own.casefold() for own in found)


@lru_cache(maxsize=100_000)
def forms_of(word: str, language: str) -> tuple[str, ...]:
    """The word, and then its regular forms, in its own case."""
    if len(word) < _SHORTEST or not word.isalpha():
        return (word,)
    head, last = _last_part(word, language)
    if head:
        return tuple(head + own.lower() for own in forms_of(last, language))
    lemmas = sorted(_lemmas(word, language))
    forms = [form for base in lemmas for form in (base, *_regular_forms(base, language))]
    if language == "de":
        forms += [form for base in lemmas if base.islower() for form in _german_verb_forms(base)]
    if not word[1:].islower() or not lemmas:
        forms = [word + "s"]
    cased = (form[0].upper() + form[1:] if word[0].isupper() else form for form in forms)
    return tuple(dict.fromkeys([word, *(own for own in cased if word.casefold() in listed_as(own, language))]))


def _german_adjective(article: str, adjective: str) -> list[str]:
    """Its forms after this article."""
    stem = regex.sub(r"e[mnrs]?$", "", adjective)
    if stem == adjective:
        return []
    if article.endswith("ein") or article in ("ihr", "unser"):
        return [f"{stem}er", f"{stem}es"]
    return [f"{stem}en"] if article.endswith(("n", "m")) else [f"{stem}e", f"{stem}en"]


def determiners_like(word: str, adjective: str, language: str) -> list[str]:
    """In the word's case, the forms of the article or pronoun that it is, each with any adjective that follows it.

    Empty for any other word.
    """
    groups = (own for own in map(str.split, _DETERMINERS.get(language, ())) if word.lower() in own)
    group = list(dict.fromkeys(chain.from_iterable(groups)))
    if adjective:
        group = [
            f"{own} {form}" for own in group if language == "de" for form in _german_adjective(own, adjective)
        ]
    return [own.capitalize() if word[0].isupper() else own for own in group]


def phrase_forms(phrase: str, language: str) -> tuple[str, ...]:
    """The phrase, and then its likeliest other forms, also with the capital of a sentence's start."""
    words = phrase.split(" ")
    inflected = words if language != "en" and len(words) <= 2 else words[-1:]
    choices = [(word,) for word in words[: -len(inflected)]] + [forms_of(word, language) for word in inflected]
    forms = list(map(" ".join, islice(product(*choices), _MOST_FORMS)))
    capitals = [form[0].upper() + form[1:] for form in forms] if words[0].islower() else []
    return tuple(dict.fromkeys(forms + capitals))
