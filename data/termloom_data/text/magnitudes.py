"""Words that multiply a number, such as `million`, `Mrd.` and `万`. They come from CLDR's compact formats."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from termloom_data.text.number_words import locales_of
from termloom_data.text.tokens import UNSPACED

_GAP = r"\+?[\p{Zs}‑-]*+[多余餘]?"
"""What may stand before a magnitude. `300+ billion` is `3,000 多亿`."""
_WORD_END = rf"(?:(?<=[{UNSPACED}\p{{Lao}}\p{{Khmer}}\p{{Hangul}}])|(?![\p{{L}}\p{{M}}]))"
_DOUBTFUL = {"十": 1, "百": 2, "千": 3, "兆": 12, "십": 1, "백": 2, "천": 3, "조": 12, "k": 3, "m": 6}
"""These may also begin a unit or a noun: `千米` is a kilometre, `兆` is mega, and `조` is an article of law."""
_LIKE_A_UNIT = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]{1,2}\.?")
_SHORTEST_STEM = 4
_MOST_WORDS = 3
"""As in `5千万亿`."""


class _MagnitudeWords(NamedTuple):
    sure: regex.Pattern[str]
    """A magnitude as CLDR writes it."""
    powers: dict[str, int]
    """The power of ten of each of those."""
    possible: regex.Pattern[str]
    """An inflected or shortened one, which may be another word. A group's name is `e` and the power."""
    ends_sure: regex.Pattern[str]
    """A sure one, perhaps after a doubtful one, as in `千万`."""


def _listed(language: str, width: str) -> Iterator[tuple[str, int]]:
    for locale in locales_of(language):
        for patterns in locale.compact_decimal_formats.get(width, {}).values():
            for size, pattern in patterns.items():
                if match := regex.fullmatch(r"(0+)\s?([^0;]+)", regex.sub(r"['\p{Cf}]", "", pattern.pattern)):
                    yield " ".join(match[2].lower().split()), len(size) - len(match[1])


@cache
def _words(language: str) -> _MagnitudeWords:
    short, long = dict(_listed(language, "short")), dict(_listed(language, "long"))
    listed, powers = short | long, short | long
    for word in listed:
        if word in _DOUBTFUL or (_LIKE_A_UNIT.fullmatch(word) and (word not in long or word.isascii())):
            del powers[word]
    possible = [(regex.escape(word.rstrip(".")), power) for word, power in (_DOUBTFUL | listed).items()]
    for word, power in powers.items():
        if len(word) > _SHORTEST_STEM and regex.fullmatch(r"\w+", word):
            stem = word[: max(len(word) - 2, _SHORTEST_STEM)]
            consonants = regex.sub(r"(?<!^)(.)", r"\1?", word[0] + regex.sub("[aeiou]", "", word[1:]))
            possible.append((rf"{stem}\w*|{word[:3]}|{consonants}", power))  # `miljoonaan`, `mil`, `bn`
    sure = "|".join(regex.escape(word).replace("\\ ", r"\s") for word in sorted(powers, key=len, reverse=True))
    groups = "|".join(f"(?P<e{power}>{pattern})" for pattern, power in possible)
    return _MagnitudeWords(
        regex.compile(rf"{_GAP}({sure or '(?!)'}){_WORD_END}", regex.IGNORECASE),
        powers,
        regex.compile(rf"{_GAP}(?:{groups}){_WORD_END}", regex.IGNORECASE),
        regex.compile(rf"{_GAP}[{''.join(_DOUBTFUL)}]?(?:{sure or '(?!)'})", regex.IGNORECASE),
    )


def has_magnitude(text: str, place: int, language: str) -> bool:
    """Return whether a sure magnitude may begin here. It is a quick test, which errs towards yes."""
    return bool(_words(language).ends_sure.match(text, place))


def knows_magnitudes(language: str) -> bool:
    return bool(_words(language).powers)


@lru_cache(maxsize=4096)
def magnitude(following: str, language: str) -> tuple[frozenset[int], int]:
    """Return the powers of ten that the text after a number may give it, and the length of the words that do."""
    words, powers, total, place, length = _words(language), {0}, 0, 0, 0
    for _ in range(_MOST_WORDS):
        if (match := words.sure.match(following, place)) and (
            power := words.powers.get(" ".join(match[1].lower().split()))
        ):
            total, length = total + power, match.end()
            powers = {total}
        elif match := words.possible.match(following, place):
            total += int(str(match.lastgroup)[1:])
            powers.add(total)
        else:
            break
        place = match.end()
    return frozenset(powers), length or place
