"""Finding a number that a text has in words: inflected, in a compound, as a month or in Roman numerals."""

import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import regex

from termloom_data.text.lemmas import lemma_dictionary
from termloom_data.text.tokens import UNSPACED

if TYPE_CHECKING:
    from babel import Locale

_UNSPACED = regex.compile(rf"[{UNSPACED}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}]")
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_SPELLING = str.maketrans("ё", "е", "\xad")
_CLDR_CODES = {"nb": "no", "tl": "fil"}
_ROMAN_ONES = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_MADE_OF_OTHERS = (*range(11, 100), *range(200, 1000, 100), *range(2000, 10_000, 1000))
"""Numbers whose words hold those of smaller ones, as `twenty-five`, `achtzehn` and `八百` do."""
_LONGEST_HEAD = 20
_SHORTEST_STEM, _SHORTEST_TAIL = 4, 5
"""Shorter ones are parts of unrelated words by chance, as in `ten|ant`."""


@cache
def _spellers(language: str) -> dict[str, Any]:
    """Return CLDR's rules for the language and its variants, such as `pt_PT` and `zh_Hant`, by their codes."""
    from unicode_rbnf import RbnfEngine

    codes = RbnfEngine.get_supported_languages()
    language = _CLDR_CODES.get(language, language)
    return {code: RbnfEngine.for_language(code) for code in codes if code.partition("_")[0] == language}


@cache
def locales_of(language: str) -> list["Locale"]:
    """Return the locales of the language that write numbers in different words."""
    from babel import Locale, localedata

    return [Locale.parse(code) for code in sorted({language, *_spellers(language)}) if localedata.exists(code)]


@lru_cache(maxsize=8)
def _plain(text: str) -> str:
    """Return the words in lower case, with a space between them."""
    return " ".join(_WORD.findall(unicodedata.normalize("NFC", text).lower().translate(_SPELLING)))


@lru_cache(maxsize=4096)
def _spelled(value: int, language: str, purpose: str = "CARDINAL") -> frozenset[str]:
    from unicode_rbnf import FormatPurpose
    from unicode_rbnf.engine import RbnfError

    forms: set[str] = set()
    for speller in _spellers(language).values():
        with suppress(RbnfError, ValueError):  # The language may have no rules for ordinals.
            forms.update(speller.format_number(value, FormatPurpose[purpose]).text_by_ruleset.values())
    return frozenset(_plain(form) for form in forms if not any(map(str.isdigit, form))) - {""}


def _without(forms: frozenset[str], parts: frozenset[str], remove: Callable[[str, str], str]) -> set[str]:
    return {rest.strip() for form in forms for part in parts if (rest := remove(form, part)) not in (form, "")}


def minus_words(language: str) -> set[str]:
    return _without(_spelled(-7, language), _spelled(7, language), str.removesuffix)


def _cardinals(value: int, language: str) -> frozenset[str]:
    forms = _spelled(value, language)
    forms |= {form[:-1] + "ת" for form in forms if form.endswith("ה")}  # Hebrew's form before a definite noun.
    if 1 < value < 10:  # The form before a noun may differ: Hungarian has `kettő`, but `két|ezer`.
        return forms | _without(_spelled(1000 * value, language), _spelled(1000, language), str.removesuffix)
    if value >= 100 and str(value).rstrip("0") == "1":  # `a hundred`, `tausend`
        return forms | _without(forms, _spelled(1, language), str.removeprefix)
    return forms


@cache
def _dictionary(language: str) -> Callable[[str], str | None] | None:
    """Return a function that gives a known word's lemma, if the language has a dictionary."""
    if not (dictionary := lemma_dictionary(language)):
        return None
    return lru_cache(maxsize=4096)(lambda word: (lemma := dictionary.known(word)) and _plain(lemma))


def _alike(words: str, forms: frozenset[str]) -> set[str]:
    """Return the words that begin as one of the forms does. Arabic and Hebrew may write a particle first."""
    starts = {unicodedata.normalize("NFD", word)[0] for form in forms for word in form.split()}
    return {
        word
        for word in set(words.split())
        if not starts.isdisjoint(unicodedata.normalize("NFD", word)[: 1 if word.islower() else 3])
    }


def _holds(words: str, form: str) -> bool:
    return form in words and (f" {form} " in f" {words} " or bool(_UNSPACED.search(form)))


def _has_form(words: str, forms: frozenset[str], language: str) -> bool:
    """Return whether plain words have one of the forms, in any inflection."""
    if any(_holds(words, form) for form in forms):
        return True
    if not (lemma := _dictionary(language)):
        stems = [form[:-1] if len(form) > _SHORTEST_STEM else form for form in forms]
        long_stems = (stem for stem in stems if len(unicodedata.normalize("NFKD", stem)) >= _SHORTEST_STEM)
        return any(f" {stem}" in f" {words}" for stem in long_stems)
    if not (alike := _alike(words, forms)):
        return False
    lemmas = " ".join((word in alike and lemma(word)) or word for word in words.split())
    # A form may have another lemma: Slovene `tri` has `trije`. But Italian `sei` is not `essere`.
    bases = {base for form in forms if (base := lemma(form)) and base[0] == form[0]}
    return any(_holds(lemmas, form) for form in forms | bases)


@lru_cache(maxsize=4096)
def _heads(value: int, language: str) -> frozenset[str]:
    """Return the forms that may begin a compound: `acht`, `dritt`, and with a linking vowel `ośmio` or `kolmi`."""
    cardinals, ordinals = _cardinals(value, language), _spelled(value, language, "ORDINAL")
    stems = {form[:-1] for form in cardinals | ordinals if len(form) >= _SHORTEST_STEM}
    linked = {stem + vowel for stem in stems for vowel in "oi\N{CYRILLIC SMALL LETTER O}"}
    return cardinals | linked | {form[:-1] for form in ordinals if len(form) > _SHORTEST_TAIL}


def _has_compound(words: str, value: int, language: str) -> bool:
    """Return whether a word is the number and a tail, as `acht|stellig` is and `Acht|ung` isn't.

    A true tail follows other numbers too. A long one may instead be a word, or make one that the dictionary lacks.
    """
    if not (lemma := _dictionary(language)):
        return False
    heads, cardinals = _heads(value, language), _cardinals(value, language)
    others = [_heads(other, language) for other in range(2, 7) if other != value]
    for word in _alike(words, heads):
        for head, tail in ((word[:size], word[size:]) for size in range(2, min(len(word) - 2, _LONGEST_HEAD))):
            if head not in heads and lemma(head) not in cardinals:
                continue
            # The word for one is also a prefix: `Ein|stellung`.
            if value > 1 and len(head) > 2 and len(tail) >= _SHORTEST_TAIL and (lemma(tail) or not lemma(word)):
                return True
            if sum(any(lemma(other + tail) for other in forms) for forms in others) > 1:
                return True
    return False


@lru_cache(maxsize=4096)
def _forms(value: int, language: str) -> frozenset[str]:
    return _cardinals(value, language) | _spelled(value, language, "ORDINAL")


@lru_cache(maxsize=4096)
def _larger_forms(value: int, language: str) -> list[str]:
    """Return the words of larger numbers that hold those of this one, the longest first."""
    forms = _forms(value, language)
    larger = {form for other in _MADE_OF_OTHERS if other > value for form in _spelled(other, language)}
    return sorted((form for form in larger - forms if any(own in form for own in forms)), key=len, reverse=True)


def has_in_words(value: int, text: str, language: str) -> bool:
    """Return whether the text has the number as a cardinal or an ordinal, and not as a part of a larger one."""
    tens, ones = divmod(value, 10)
    if 10 < value < 30 and regex.search(rf"\b{'X' * tens}{_ROMAN_ONES[ones]}(?:e|ème)?\b", text):
        return True  # `siglo XXI`, `XXIe siècle`
    words, forms = _plain(text), _forms(value, language)
    if any(form in words for form in forms):
        for larger in _larger_forms(value, language):
            words = words.replace(larger, " | ")
    return _has_form(words, forms, language) or _has_compound(words, value, language)


@cache
def _month(value: int, language: str) -> tuple[regex.Pattern[str], frozenset[str]]:
    """Return a pattern for a month's names, and the long ones that may be inflected.

    A short name needs a number beside it, as `mar` is also the sea. `May` and `March` need their capitals.
    """
    contexts = [context for locale in locales_of(language) for context in locale.months.values()]
    short = "|".join({regex.escape(months["abbreviated"][value].rstrip(".")) for months in contexts})
    names = {months["wide"][value] for months in contexts if _WORD.fullmatch(months["wide"][value])}
    exact = {name for name in names if name[0].isupper() and len(name) <= len("March")}
    patterns = [rf"\b(?i:{short or '(?!)'})(?:(?=\W{{1,2}}\d)|\b(?<=\d\W{{0,2}}(?:de )?\w{{1,12}}))"]
    patterns += [rf"\b(?:{name}|{name.upper()})\b" for name in exact]
    return regex.compile("|".join(patterns)), frozenset(map(_plain, names - exact))


def has_month(value: int, text: str, language: str) -> bool:
    """Return whether the text names the month that has this number."""
    if not 1 <= value <= 12:
        return False
    pattern, names = _month(value, language)
    return bool(pattern.search(text)) or _has_form(_plain(text), names, language)
