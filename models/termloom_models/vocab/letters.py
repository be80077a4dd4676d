"""Letters that a pretrained vocabulary lacks. T5 writes `?ffnen`, or after a brief tuning perhaps `Äffnen`."""

from functools import lru_cache

import regex

from termloom_data.morphology import morphology_of
from termloom_models.vocab.vocabulary import UNKNOWN

_WORD = regex.compile(rf"[\p{{L}}{UNKNOWN}]+")
LATIN = "".join(filter(str.isalpha, map(chr, range(0xC0, 0x180)))) + "ȘșȚț"


@lru_cache(maxsize=10_000)
def _guessed(word: str, at: int, letters: str, language: str) -> str:
    """With the letter at that place which makes the longest start of it a word of the dictionary."""
    for length in range(len(word), at + 1, -1):
        for letter in word[at] + letters:
            if morphology_of(language).lemmas(word[:at] + letter + word[at + 1 : length]):
                return word[:at] + letter + word[at + 1 :]
    return word


def mend_letters(output: str, seen: str, letters: str, language: str) -> str:
    """Take these doubtful `letters`, and the unknown one, from a word in `seen` or from the dictionary."""
    doubtful = {UNKNOWN, *letters}

    def mended(found: regex.Match[str]) -> str:
        word = found[0]
        if len(word) == 1 or doubtful.isdisjoint(word) or word in (words := _WORD.findall(seen)):
            return word
        pattern = regex.compile("".join(f"[{letters}{own}]" if own in doubtful else own for own in word))
        at = next(at for at, own in enumerate(word) if own in doubtful)
        return next(filter(pattern.fullmatch, words), None) or _guessed(word, at, letters, language)

    return output if doubtful.isdisjoint(output) else _WORD.sub(mended, output)
