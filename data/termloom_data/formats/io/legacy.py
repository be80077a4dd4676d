"""Choosing the legacy encoding of a text with chardet, among those that suit its languages."""

import re
from collections import Counter
from collections.abc import Sequence

import chardet
from chardet.registry import REGISTRY

from termloom_data.errors import AmbiguousInputError
from termloom_data.morphology.word_lists import alphabet, common_words

_CODECS = {f"cp{page}": f"windows-{page}" for page in range(1250, 1258)} | {
    "cp874": "cp874", "gb18030": "gb18030", "cp932": "cp932", "cp949": "cp949", "mac-roman": "mac-roman",
    "iso8859-2": "iso-8859-2", "koi8-r": "koi8-r", "big5hkscs": "cp950", "euc_jis_2004": "euc-jp",
}  # fmt: skip
"""The encodings that translation files come in: chardet's name for each, and the codec that reads it."""
# For a language that chardet lacks, one that it has with the same encodings.
_ENCODED_LIKE = {"bs": "hr", "sq": "hr", "kk": "ru", "ky": "ru", "mn": "ru", "ur": "ar"}
_SIGNS = "“”‘’„–—…«»€£°©®™§·×•½²µ\xa0"  # Not ³ and ±, whose bytes are common Polish letters.
_LEAST_SHARE = 0.15  # Of the best score of any other reading. Text in another script gets far less.
_JUDGED_WORDS = 200


def _suitable_encodings(language: str) -> list[str]:
    """Return the encodings that chardet lists for a language, or the Western ones if it lists none."""
    code = _ENCODED_LIKE.get(language, language)
    listed = [codec for name, codec in _CODECS.items() if code in REGISTRY[name].languages]
    return listed or _suitable_encodings("en")


def _is_mostly_signs(text: str) -> bool:
    beyond_ascii = [character for character in text if not character.isascii()]
    return sum(character in _SIGNS for character in beyond_ascii) > 0.8 * len(beyond_ascii)


def _score_encodings(words: Sequence[bytes]) -> Counter[str]:
    """Add up chardet's confidence for each word. In a whole text, one bad byte would rule an encoding out."""
    scores = Counter[str]()
    for word in words:
        guesses = chardet.detect_all(
            b" %b " % word,
            ignore_threshold=True,
            include_encodings=_CODECS,
            no_match_encoding=None,
            compat_names=False,
        )
        weight = len(word) > 1  # One byte alone is a word in too many languages to be evidence.
        scores.update(
            {_CODECS[name]: weight * guess["confidence"] for guess in guesses if (name := guess["encoding"])}
        )
    return scores


def _fits_languages(text: str, languages: Sequence[str]) -> bool:
    """Return whether the text has a letter of one of the languages, or a word that one borrows, such as à."""
    return any(
        letter in alphabet(language) or letter in common_words(language)
        for language in languages
        for letter in set(text.lower())
        if not letter.isascii()
    )


def choose_legacy(sample: bytes, name: object, languages: Sequence[str]) -> str | None:
    """Return the encoding of text in these languages, or None if it is not text in any of their encodings."""
    if b"\0\0" in sample:  # It is a binary file.
        return None
    words = [word for word in re.split(rb"[\s<]", sample) if not word.isascii()][:_JUDGED_WORDS]
    suitable = [encoding for language in languages for encoding in _suitable_encodings(language)]
    texts = {encoding: b" ".join(words).decode(encoding, "replace") for encoding in _CODECS.values()}
    # Mac Roman has signs where Windows has letters, and is so rare that it needs evidence.
    usual = [encoding for encoding in suitable if encoding != "mac-roman"]
    for encoding in usual:
        if _is_mostly_signs(texts[encoding]):  # As in English. chardet goes by letters, and would guess.
            return encoding
    scores = _score_encodings(words)
    best = max(suitable, key=scores.__getitem__)
    others = [score for encoding, score in scores.items() if texts[encoding] != texts[best]]
    if not scores or scores[best] < _LEAST_SHARE * max(others, default=0):
        return None
    if not scores[best] and not _fits_languages(texts[best], languages):  # chardet has found no evidence.
        return None
    for rival in usual:
        if scores[rival] == scores[best] and texts[rival] != texts[best]:
            raise AmbiguousInputError.by("encoding", f"{name}: it reads as well in {best} as in {rival}.")
    return best
