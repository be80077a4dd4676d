"""Which legacy encoding a text is in: the one that makes it look most like the declared languages."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import regex

from termloom_data.errors import AmbiguousInputError
from termloom_data.morphology.word_lists import alphabet, common_words
from termloom_data.text.languages import in_latin, scripts

WESTERN = "windows-1252"
_CODE_PAGES = {
    "windows-1250": "bs cs hr hu pl ro sk sl sq sr",
    "windows-1251": "be bg kk ky mk mn ru sr uk",
    "windows-1253": "el",
    "windows-1254": "tr",
    "windows-1255": "he",
    "windows-1256": "ar fa ur",
    "windows-1257": "et lt lv",
    "cp874": "th",
    "gb18030": "zh",
    "cp932": "ja",
    "cp949": "ko",
}
_RARER = {WESTERN: "mac-roman", "windows-1250": "iso-8859-2", "windows-1251": "koi8-r", "gb18030": "cp950",
          "cp932": "euc-jp"}  # fmt: skip
"""What else is found where a code page is usual. It must fit clearly better to be taken."""
_RARER_WEIGHT = 0.85
_LEAST_FIT = 0.55
_LOAN_LETTERS = "áàâäçéèêëíïñóôöøúüåß"
_USUAL_SIGNS = regex.compile(r"[“”‘’„–—…«»€£°©®™§·×•±½²³µ\xa0、。「」『』《》【】\u3000\uff01-\uff5e]")
_LONG_RUN = regex.compile(r"[[\p{Latin}\p{S}\p{P}\p{N}]--[\x00-\x7f\u2010-\uffff]]{4,}", regex.V1)
"""Another script, read as a Latin one."""


def _usual(language: str) -> list[str]:
    own = [page for page, codes in _CODE_PAGES.items() if language in codes.split()]
    return own or ([WESTERN] if in_latin(language) else [])


@cache
def _worth(character: str, languages: tuple[str, ...]) -> float:
    lower = character.lower()
    if _USUAL_SIGNS.match(character) or any(lower in alphabet(code) for code in languages):
        return 1.0
    if lower in _LOAN_LETTERS or (character in "¿¡" and "es" in languages):
        return 0.8
    for code in languages:
        if any(regex.match(rf"\p{{{name}}}", character) for name in scripts(code) or ["Latin"]):
            return 0.5 if alphabet(code) else 1.0
    return 0.25 if unicodedata.category(character)[0] in "PSN" else 0.0


def _fit(text: str, languages: tuple[str, ...]) -> float:
    """From 0 to 1, over the characters that the encodings differ in."""
    total = sum(not character.isascii() for character in text)
    worth = sum(_worth(own, languages) for own in _LONG_RUN.sub("", text) if not own.isascii())
    return worth / max(total, 1)


def _known(text: str, languages: Sequence[str]) -> float:
    """From 0.7 to 1. Two encodings may both give the language's letters, and only one its words."""
    words = [word for word in regex.findall(r"\p{L}+", text.casefold()) if not word.isascii()]
    known = sum(any(word in common_words(code) for code in languages) for word in words)
    return 0.7 + 0.3 * known / len(words) if words else 0.85


def choose_legacy(sample: bytes, name: object, written: Sequence[str], beside: Sequence[str] = ()) -> str | None:
    """The encoding of text that is `written` in these languages, or None if none fits.

    The languages `beside` them add their encodings: English saved on a Chinese desk is in GB18030.
    """
    usual = [page for code in (*written, *beside) for page in _usual(code)]
    weights = {_RARER[page]: _RARER_WEIGHT for page in usual if page in _RARER} | dict.fromkeys(usual, 1.0)
    readings: dict[str, tuple[float, str]] = {}
    for encoding in dict.fromkeys([*usual, *weights]):
        text = sample.decode(encoding, "surrogateescape")
        if text not in readings and (fit := _fit(text, tuple(written))) >= _LEAST_FIT:
            readings[text] = weights[encoding] * fit * _known(text, written), encoding
    if not (ranked := sorted(readings.values(), key=lambda own: -own[0])):
        return None
    if len(ranked) > 1 and ranked[0][0] == ranked[1][0]:
        raise AmbiguousInputError.by(
            "encoding", f"{name}: it reads as well in {ranked[0][1]} as in {ranked[1][1]}."
        )
    return ranked[0][1]
