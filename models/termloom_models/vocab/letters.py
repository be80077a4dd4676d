"""Correcting the letters that a pretrained vocabulary lacks.

T5 writes `?ffnen`, or after a brief tuning perhaps `Äffnen`, for `Öffnen`.
"""

from functools import lru_cache

import regex

from termloom_data.morphology import morphology_of
from termloom_models.vocab.vocabulary import UNKNOWN

_WORD = regex.compile(rf"[\p{{L}}{UNKNOWN}]+")
LATIN = "".join(filter(str.isalpha, map(chr, range(0xC0, 0x180)))) + "ȘșȚț"


@lru_cache(maxsize=10_000)
def _guess_letter(word: str, index: int, letters: str, language: str) -> str:
    """Return the word with the letter at `index` that makes the longest start of it a word of the dictionary."""
    for length in range(len(word), index + 1, -1):
        for letter in word[index] + letters:
            if morphology_of(language).lemmas(word[:index] + letter + word[index + 1 : length]):
                return word[:index] + letter + word[index + 1 :]
    return word


def mend_letters(output: str, seen: str, letters: str, language: str) -> str:
    """Correct these doubtful `letters`, and the unknown one, by a word in `seen` or else by the dictionary."""
    doubtful = {UNKNOWN, *letters}

    def mend_word(match: regex.Match[str]) -> str:
        word = match[0]
        if len(word) == 1 or doubtful.isdisjoint(word) or word in (words := _WORD.findall(seen)):
            return word
        pattern = regex.compile(
            "".join(f"[{letters}{letter}]" if letter in doubtful else letter for letter in word)
        )
        first = next(index for index, letter in enumerate(word) if letter in doubtful)
        return next(filter(pattern.fullmatch, words), None) or _guess_letter(word, first, letters, language)

    return output if doubtful.isdisjoint(output) else _WORD.sub(mend_word, output)
