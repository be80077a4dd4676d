"""Language codes, names and scripts."""

import re
from typing import Annotated, Self

from pydantic import BeforeValidator, model_validator

from termloom_data.errors import InputError
from termloom_data.settings import Settings

NAMES = {
    "ar": "Arabic", "bg": "Bulgarian", "cs": "Czech", "da": "Danish", "de": "German", "el": "Greek",
    "en": "English", "es": "Spanish", "fi": "Finnish", "fr": "French", "he": "Hebrew", "hi": "Hindi",
    "hu": "Hungarian", "it": "Italian", "ja": "Japanese", "ko": "Korean", "nb": "Norwegian",
    "nl": "Dutch", "no": "Norwegian", "pl": "Polish", "pt": "Portuguese", "ro": "Romanian",
    "ru": "Russian", "sv": "Swedish", "th": "Thai", "tr": "Turkish", "uk": "Ukrainian",
    "vi": "Vietnamese", "zh": "Chinese",
}  # fmt: skip

_LANGUAGES_BY_SCRIPT = {
    "Latin": "af ca cs cy da de en eo es et eu fi fr ga gl hr hu id is it lt lv ms mt nb nl nn no pl pt ro "
    "sk sl sq sr sv sw tl tr vi",
    "Cyrillic": "be bg kk ky mk mn ru sr uk",
    "Arabic": "ar fa ps ur",
    "Devanagari": "hi mr ne",
    "Han": "ja ko zh",
    "Hiragana": "ja",
    "Katakana": "ja",
    "Hangul": "ko",
    "Greek": "el",
    "Hebrew": "he",
    "Thai": "th",
}


def scripts(language: str) -> list[str]:
    """Return Unicode's names for the scripts that a language is written in, or none if we don't know them."""
    return [script for script, codes in _LANGUAGES_BY_SCRIPT.items() if language in codes.split()]


def in_latin(language: str) -> bool:
    """Return whether the language is written in Latin letters. One that we don't know is taken to be."""
    return "Latin" in (scripts(language) or ["Latin"])


def parse_language(text: object) -> str | None:
    """Return the bare code of a language, such as `zh` for `ZH`, `zh-CN` or `zh_Hans`, or None for other text."""
    match = isinstance(text, str) and re.fullmatch(r"([A-Za-z]{2,3})(?:[-_@][A-Za-z0-9]{2,8})*", text)
    return match[1].lower() if match else None


def _require_language(text: object) -> str:
    if code := parse_language(text):
        return code
    raise ValueError(f"{text!r} is not a language code. Use one such as en, de or zh (in YAML, quote 'no')")


Language = Annotated[str, BeforeValidator(_require_language)]


class Languages(Settings):
    """The direction of translation."""

    source: Language
    """The language translated from."""
    target: Language
    """The language translated into."""

    @model_validator(mode="after")
    def _differ(self) -> Self:
        if self.source == self.target:
            raise ValueError(f"the source and target languages are both {self.source}. Give two languages")
        return self

    @classmethod
    def of(cls, src: str, tgt: str) -> Self:
        """Return the direction that a command's `--src` and `--tgt` give."""
        for flag, text in (("--src", src), ("--tgt", tgt)):
            if not parse_language(text):
                raise InputError(f"{flag}: {text!r} is not a language code. Use one such as en, de or zh.")
        if parse_language(src) == parse_language(tgt):
            raise InputError(f"--src and --tgt are both {parse_language(src)}. Give two languages.")
        return cls(source=src, target=tgt)

    @property
    def sides(self) -> dict[str, str]:
        return {"source": self.source, "target": self.target}
