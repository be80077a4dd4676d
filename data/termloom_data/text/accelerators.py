"""The marker of a menu's keyboard shortcut, as in `&Open` or `E_xit`."""

from collections.abc import Callable
from typing import NamedTuple

import regex

from termloom_data.text.placeholders import protected_spans
from termloom_data.text.spans import overlaps
from termloom_data.text.tokens import UNSPACED

_MARKED_WORD = regex.compile(r"(?<![\w&./\\=?-])(\p{L}*+)([&_])(\p{L}++)(?![\w&=(/]|\.\w)")
_APPENDED = regex.compile(r" ?[(（][&_][A-Za-z0-9][)）]")
"""The form that a language without an alphabet has: `打开(&O)`."""
_ENDING = regex.compile(r"[\s.:…。：]*$")
_LONGEST_LABEL = 200


class Accelerator(NamedTuple):
    marker: str
    letter: str
    place: int


def find_accelerator(text: str, is_word: Callable[[str], object]) -> Accelerator | None:
    """Return a label's one accelerator. `R&D`, `&amp;` and `file_name` have none.

    `is_word` tells whether the language has a word in lower case.
    """
    if len(text) > _LONGEST_LABEL or ("&" not in text and "_" not in text):
        return None
    protected = protected_spans(text)
    found = [word for word in _MARKED_WORD.finditer(text) if not overlaps(word.span(2), protected)]
    if len(found) != 1:
        return None
    before, marker, after = found[0].groups()
    whole = before + after
    if marker == "&":
        is_marked = not before or not whole.isupper() or (len(whole) > 3 and is_word(whole.lower()))
    else:
        joins_words = min(len(before), len(after)) > 2 and is_word(before.lower()) and is_word(after.lower())
        is_marked = (whole[1:].islower() or whole == "OK") and is_word(whole.lower()) and not joins_words
    return Accelerator(marker, after[0], found[0].start(2)) if is_marked else None


def without_accelerator(text: str, marker: str) -> str:
    """Return a label, in any language, without the accelerator that this marker makes."""
    if appended := _APPENDED.search(text):
        return text[: appended.start()] + text[appended.end() :]
    protected = protected_spans(text)
    for sign in regex.finditer(rf"(?<!{marker}){marker}(?=[\p{{L}}\d])", text):
        if not overlaps(sign.span(), protected):
            return text[: sign.start()] + text[sign.end() :]
    return text


def with_accelerator(text: str, accelerator: Accelerator) -> str:
    """Mark the same letter in a translation, if it can at the start of a word. Otherwise mark its first letter."""
    protected = protected_spans(text)
    letters = [letter for letter in regex.finditer(r"\p{L}", text) if not overlaps(letter.span(), protected)]
    if not letters or regex.search(rf"[{UNSPACED}\p{{Hangul}}]", text):
        end = regex.search(_ENDING, text).start()  # type: ignore[union-attr]
        return f"{text[:end]}({accelerator.marker}{accelerator.letter.upper()}){text[end:]}"

    def rank(letter: regex.Match[str]) -> tuple[bool, bool]:
        return letter[0].lower() != accelerator.letter.lower(), text[: letter.start()][-1:].isalpha()

    place = min(letters, key=rank).start()
    return text[:place] + accelerator.marker + text[place:]
