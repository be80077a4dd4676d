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
_SENTENCE = regex.compile(r"^(?:\S+\s+){5}.*(?<!\.)[.!?](?:\s|$)", regex.DOTALL)
_ONE_WORD = {"ok", "url", "javascript", "postscript", "typescript", "github", "libreoffice", "opengl", "youtube"}
"""Words with a capital inside, which otherwise look like `AT&T` or `Barnes&Noble`."""
_LONGEST_LABEL = 200


class Accelerator(NamedTuple):
    marker: str
    letter: str
    place: int


def _is_name(before: str, after: str) -> bool:
    """Return whether capitals show that a sign joins two parts, as in `Dolce&Gabbana`, `AT&T` and `B&Bs`."""
    whole = before + after
    if (
        before.lower() == before.upper() or not after[0].isupper()
    ):  # Nothing is before it, or a script without case.
        return False
    return whole.lower() not in _ONE_WORD and (len(whole) <= 3 or not whole.isupper())


def _is_marked(word: regex.Match[str], is_word: Callable[[str], object]) -> bool:
    before, marker, after = word.groups()
    whole = before + after
    joins_words = min(len(before), len(after)) > 2 and is_word(before.lower()) and is_word(after.lower())
    if marker == "_":
        return bool((whole[1:].islower() or whole == "OK") and is_word(whole.lower()) and not joins_words)
    text = word.string
    if _SENTENCE.search(text) and len(text[: word.start()].split()) > 1:  # A long label marks its start.
        return False
    if not before:
        return not text.startswith("&c.", word.start())
    if _is_name(before, after):
        return False
    if is_word(whole.lower()) or whole.lower() in _ONE_WORD:
        return True
    return not (joins_words or whole.isupper() or len(whole) == 2)


def _likeliest_sign(text: str, marker: str) -> int | None:
    """Return the place of the sign that is nearest to an end of its word. `drag&drop` has one in the middle."""
    protected = protected_spans(text)
    signs = [
        (min(len(sign[1]), len(sign[2])), sign.start())
        for sign in regex.finditer(rf"(?<!{marker})(?<=(\p{{L}}*)){marker}(?=([\p{{L}}\d]+))", text)
        if not overlaps(sign.span(), protected) and (marker == "_" or not _is_name(sign[1], sign[2]))
    ]
    return min(signs)[1] if signs else None


def find_accelerator(text: str, is_word: Callable[[str], object]) -> Accelerator | None:
    """Return a label's one accelerator. `R&D`, `drag&drop`, `&amp;` and `file_name` have none.

    `is_word` tells whether the language has a word in lower case.
    """
    if len(text) > _LONGEST_LABEL or ("&" not in text and "_" not in text):
        return None
    protected = protected_spans(text)
    words = (word for word in _MARKED_WORD.finditer(text) if not overlaps(word.span(2), protected))
    found = [word for word in words if _is_marked(word, is_word)]
    # `without_accelerator` knows no words, and must remove the same sign.
    if len(found) != 1 or _likeliest_sign(text, found[0][2]) != found[0].start(2):
        return None
    return Accelerator(found[0][2], found[0][3][0], found[0].start(2))


def without_accelerator(text: str, marker: str) -> str:
    """Return a label, in any language, without the accelerator that this marker makes."""
    if appended := _APPENDED.search(text):
        return text[: appended.start()] + text[appended.end() :]
    place = _likeliest_sign(text, marker)
    return text if place is None else text[:place] + text[place + 1 :]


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
