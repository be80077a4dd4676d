"""Whether a translation keeps the numbers, dates and versions of its source, in any locale's style."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cache
from typing import NamedTuple

import regex

from termloom_data.text.damage import is_amount
from termloom_data.text.languages import Languages
from termloom_data.text.magnitudes import has_magnitude, knows_magnitudes, magnitude
from termloom_data.text.number_words import has_in_words, has_month, minus_words
from termloom_data.text.placeholders import prose_of, protected_parts, protected_spans
from termloom_data.text.spans import Span
from termloom_data.text.tokens import UNSPACED

_NUMBER = regex.compile(r"\d++(?:[.,٫٬]\d++|[\x20\xa0\u202f\u2009'’]\d{3}(?!\d))*+")
_RUN = re.compile(r"\d\d*")
_AS_WRITTEN = " as written"
_DIGITS = re.compile(r"\d\d*(?:\W\d+)*")
"""`\\d\\d*` is searched faster than `\\d+`."""
_GROUPED = regex.compile(r"(\d{1,3}(?:([^\d])\d{2,3})(?:\2\d{2,3})*(?<=\d{3}))(?:(?!\2)[.,٫](\d+))?")
_DECIMAL = regex.compile(r"(\d+)[.,٫](\d+)")
_DATE = regex.compile(r"\d\d?\.\d\d?\.\d{4}|\d{4}\.\d\d\.\d\d")
_AFTERNOON = regex.compile(r"(?i)(?:[:.]\d\d)?\s?p\.?m\b")
_FIRST_YEAR = regex.compile(r"(?<=\b(19|20)\d\d[–/-])")
"""It gives the century to the second year of `2019–20`."""
_LONE_POINT = regex.compile(r"(?<=(?:^|\s)\.)")
_ENCODED_WORD = regex.compile(r"=\?[\w-]+\?[BQ]\?\S{0,200}\?=")
"""Text as an e-mail's header has it (RFC 2047), whose digits are no numbers."""
_DASH = r"[-−–‑－]\p{Cf}?(?:[A-Z]{0,3}\p{Sc})?\.?"
_MINUS = regex.compile(
    rf"(?<=(?<=^|[\s\p{{Ps}}\p{{Pi}}\"'=:<>≤≥*,，、。：{UNSPACED}])(?<!\d\s?[%°{UNSPACED}]{{0,2}} ?)({_DASH}))"
)
"""A sign before a number. A dash that follows a word or another number is a hyphen or makes a range."""
_UNSCALED = frozenset([0])
_LONGEST_MAGNITUDE = 40
_LONGEST_RANGE_WORD = len(" and $ ")
_MOST_DIGITS_SPELLED = 13
_MOST_SPELLED = 50
"""Spelling is slow. A pair in which more numbers differ is damaged anyway, and they aren't looked for in words."""
_HALF_DAY = 12


class Number(NamedTuple):
    text: str
    span: Span
    values: frozenset[str]
    """What it may stand for. `1,099` is a thousand in English, and about one in German."""
    parts: tuple[str, ...]
    """Its runs of digits, which count apart if it turns out to be a date or a list."""


def _digits(text: str) -> str:
    if text.isascii() and text.isdecimal():
        return text
    return "".join(str(unicodedata.digit(character)) for character in text if character.isdecimal())


def _whole(text: str) -> str:
    return _digits(text).lstrip("0") or "0"


def _values(text: str) -> Iterator[str]:
    if text.isdecimal():
        yield _whole(text)
        return
    yield ".".join(map(_digits, _RUN.findall(text))) + _AS_WRITTEN
    grouped, decimal = _GROUPED.fullmatch(text), _DECIMAL.fullmatch(text)
    readings = [(grouped[1], grouped[3] or "")] if grouped else []
    for whole, fraction in readings + ([(decimal[1], decimal[2])] if decimal else []):
        yield f"{_whole(whole)}.{_digits(fraction)}".rstrip(".")
        if len(fraction) < 3 and _whole(fraction) == "0":
            yield _whole(whole)


def _prose(text: str, other_side: str) -> str:
    """Return the text with spaces for all but its prose and amounts, such as the `$5` of `5 Dollar`."""
    prose = prose_of(text, keep_places=True)
    if "=?" in prose:
        prose = _ENCODED_WORD.sub(lambda word: " " * len(word[0]), prose)
    spans = [(start, end) for start, end in protected_spans(text) if text[start + 1 : end].isdecimal()]
    if not spans:
        return prose
    letters, shared, around = list(prose), set(protected_parts(other_side)), defaultdict(set)
    for run in _RUN.finditer(other_side):  # Each is written as 1, so that `is_amount` needs few patterns.
        around[run[0]].add(f"{other_side[run.start() - 1 : run.start()]}1{other_side[run.end() : run.end() + 2]}")
    amounts = {
        part
        for part in {text[start:end] for start, end in spans} - shared
        if any(is_amount(f"{part[0]}1", place) for place in around[part[1:]])
    }
    for start, end in spans:
        if text[start:end] in amounts:
            letters[start:end] = text[start:end]
    return "".join(letters)


def find_numbers(text: str, other_side: str = "") -> list[Number]:
    """Return the numbers in a text's prose. `other_side` shows whether a part such as `$5` is an amount."""
    return _numbers_in(_prose(text, other_side)) if _RUN.search(text) else []


def _numbers_in(prose: str) -> list[Number]:
    numbers = []
    for match in _NUMBER.finditer(prose):
        if match[0] == "00" and prose[match.start() - 1 : match.start()] == ":":  # `3:00` is `3 o'clock`.
            continue
        values, parts = set(_values(match[0])), tuple(map(_whole, _RUN.findall(match[0])))
        if len(match[0]) < 3 and _AFTERNOON.match(prose, match.end()):
            values.add(str(int(parts[0]) % _HALF_DAY + _HALF_DAY))
        if len(match[0]) == 2 and (year := _FIRST_YEAR.match(prose, match.start())):
            values.add(year[1] + _digits(match[0]))
        if _LONE_POINT.match(prose, match.start()):
            values.add(f"0.{_digits(match[0])}")
        numbers.append(Number(match[0], match.span(), frozenset(values), parts))
    return numbers


def _decimals(values: Iterable[str]) -> list[Decimal]:
    return [Decimal(value) for value in values if not value.endswith(_AS_WRITTEN) and len(value) < 25]


def _written(values: Iterable[Decimal]) -> frozenset[str]:
    return frozenset(f"{value.normalize():f}" for value in values)


def _with_magnitudes(numbers: list[Number], prose: str, language: str, other_language: str) -> list[Number]:
    """Return the numbers with the words that multiply them. `1億2000万` becomes one number."""
    scaled: list[Number] = []
    next_powers, next_start = _UNSCALED, len(prose)
    for number in reversed(numbers):
        start, end = number.span
        own, length = magnitude(prose[end : min(end + _LONGEST_MAGNITUDE, next_start)], language)
        powers = own if knows_magnitudes(other_language) else own | _UNSCALED
        if 0 in own and next_start - end <= _LONGEST_RANGE_WORD:
            powers |= next_powers  # `5 to 10 million`
        if powers == _UNSCALED:
            scaled.append(number)
        else:
            values = [value.scaleb(power) for value in _decimals(number.values) for power in powers if power]
            gap = prose[end + length : next_start]
            goes_on = (gap == " " and 0 not in own | next_powers) or not (gap or prose[next_start - 1].isascii())
            rests = _decimals(scaled[-1].values) if scaled and goes_on else []
            if rests and max(rests) < 10 ** max(own):
                values, end = [value + max(rests) for value in values], scaled.pop().span[1]
            elif 0 not in own:
                end += length
            bare = number.values if 0 in powers or not values else frozenset()
            scaled.append(Number(number.text, (start, end), bare | _written(values), number.parts))
        next_powers, next_start = own, start
    return scaled[::-1]


@cache
def _possible_minus(language: str) -> regex.Pattern[str]:
    words = "|".join([_DASH, "零下", "氷点下", "영하", *map(regex.escape, minus_words(language))])
    return regex.compile(rf"(?i)(?<=(?:{words})\W{{0,2}})")


def _with_sign(number: Number, text: str, language: str) -> Number:
    """Return the number with its sign. After a dash that may be none, or a word for minus, it has both."""
    (start, end), values = number.span, number.values
    if _possible_minus(language).match(text, start):
        negative = frozenset(f"-{value}" for value in values)
        start, values = (
            (sign.start(1), negative) if (sign := _MINUS.match(text, start)) else (start, values | negative)
        )
    return Number(text[start:end], (start, end), values, number.parts)


def _read(text: str, other_side: str, language: str, other_language: str) -> list[Number]:
    prose = _prose(text, other_side)
    numbers = _with_magnitudes(_numbers_in(prose), prose, language, other_language)
    return [_with_sign(number, text, language) for number in numbers]


def _is_plain(text: str, runs: list[re.Match[str]], language: str) -> bool:
    """Return whether the text's runs of digits are prose, and have no sign and no magnitude."""
    return not protected_spans(text) and not any(
        _MINUS.match(text, run.start()) or has_magnitude(text, run.end(), language) for run in runs
    )


def _not_in_words(numbers: list[Number], own: str, other: str, language: str, other_language: str) -> list[Number]:
    """Return the numbers of one side that the other doesn't have in words. A month that both name is no number."""
    if len({number.text for number in numbers}) > _MOST_SPELLED:
        return numbers
    spelled = {
        value
        for value in {value for number in numbers for value in number.values}
        if (digits := value.removeprefix("-")).isdecimal()
        and len(digits) <= _MOST_DIGITS_SPELLED
        and (
            has_in_words(int(value), other, other_language)
            or (has_month(int(value), other, other_language) and not has_month(int(value), own, language))
        )
    }
    return [number for number in numbers if spelled.isdisjoint(number.values)]


def _without_magnitudes(text: str, numbers: list[Number]) -> str:
    """Return the text without the `million` of `2 million`, which alone would stand for 1,000,000."""
    borders = [0, *(place for number in numbers for place in number.span), len(text)]
    return "0".join(text[start:end] for start, end in zip(borders[::2], borders[1::2], strict=True))


def _unmatched(wanted: list[Number], written: list[Number]) -> tuple[list[Number], list[Number]]:
    """Pair off the numbers that share a value, and return the rest. Those with the fewest readings go first."""
    lost, added, places = dict(enumerate(wanted)), dict(enumerate(written)), defaultdict(list)
    for index in sorted(added, key=lambda index: (len(written[index].values), index), reverse=True):
        for value in written[index].values:
            places[value].append(index)
    for index in sorted(lost, key=lambda index: len(wanted[index].values)):
        for free in (places[value] for value in sorted(wanted[index].values, reverse=True)):
            while free and free[-1] not in added:
                free.pop()
            if free:
                del lost[index], added[free.pop()]
                break
    return list(lost.values()), list(added.values())


def _taken_apart(numbers: list[Number], others: list[Number]) -> Iterator[Number]:
    """Yield a date's parts, and those of any number whose parts the other side has one by one."""
    lone = {other.parts[0] for other in others if len(other.parts) == 1}
    for number in numbers:
        if number.parts[1:] and (_DATE.fullmatch(number.text) or lone.issuperset(number.parts)):
            yield from (number._replace(values=frozenset([part]), parts=(part,)) for part in number.parts)
        else:
            yield number


def number_damage(source: str, translation: str, languages: Languages) -> tuple[list[str], list[str]]:
    """Return the numbers that the translation has lost, and those that it has added.

    A number that the other side has in words, or has once where this side repeats it, is neither.
    """
    src, tgt = languages.source, languages.target
    runs, other_runs = list(_DIGITS.finditer(source)), list(_DIGITS.finditer(translation))
    if not (runs or other_runs) or (
        [run[0] for run in runs] == [run[0] for run in other_runs]
        and _is_plain(source, runs, src)
        and _is_plain(translation, other_runs, tgt)
    ):
        return [], []  # Most pairs, and far faster.
    wanted, written = _read(source, translation, src, tgt), _read(translation, source, tgt, src)
    lost, added = _unmatched(wanted, written)
    if not (lost or added):
        return [], []
    lost, added = _unmatched(list(_taken_apart(lost, added)), list(_taken_apart(added, lost)))
    source, translation = _without_magnitudes(source, wanted), _without_magnitudes(translation, written)
    lost = _not_in_words(lost, source, translation, src, tgt)
    added = _not_in_words(added, translation, source, tgt, src)
    if not (lost and added):  # Otherwise one has turned into the other.
        in_source, in_translation = ({value for n in side for value in n.values} for side in (wanted, written))
        lost = [n for n in lost if in_translation.isdisjoint(n.values)]
        added = [
            n for n in added if "1" not in n.values and in_source.isdisjoint(n.values)
        ]  # `a file`, `1 个文件`
    return list(dict.fromkeys(n.text for n in lost)), list(dict.fromkeys(n.text for n in added))


def localised(number: str, languages: Languages) -> str:
    """Return a number that has groups of thousands with the target's separators. Any other stays as it is."""
    from babel import UnknownLocaleError
    from babel.numbers import get_decimal_symbol, get_group_symbol

    with suppress(UnknownLocaleError):
        before, after = ((get_group_symbol(code), get_decimal_symbol(code)) for code in languages.sides.values())
        if (grouped := _GROUPED.fullmatch(number)) and grouped[2] == before[0]:
            return number.translate(dict(zip(map(ord, before), after, strict=True)))
    return number
