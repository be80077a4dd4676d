"""Each language's plural categories, from CLDR, and the source text that each form is translated from."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import regex

from termloom_data.text.placeholders import protected_parts

TRIED_COUNTS = (*range(1, 130), 0, 1000)
CATEGORIES = ("zero", "one", "two", "few", "many", "other")
_COUNT = regex.compile(r"%L?n|%.*[diu]|.*(?:\bn\b|count|num|#).*", regex.IGNORECASE)


class CountedText(NamedTuple):
    """A text to translate. With a `number`, the translation must have the form that it takes."""

    text: str
    number: int | None = None


@cache
def plural_rule(language: str, ordinal: bool = False) -> Callable[[int], str]:
    """Return the function that gives a number's category. A language that CLDR lacks gets English's."""
    from babel import Locale, localedata

    locale = Locale(language if localedata.exists(language) else "en")
    return locale.ordinal_form if ordinal else locale.plural_form


@cache
def plural_counts(language: str, ordinal: bool = False) -> dict[str, list[int]]:
    """Return the categories that whole numbers under a million fall into, each with some of those numbers.

    `other` is always there. It has no number in a language that keeps it for fractions, as Russian does.
    """
    rule = plural_rule(language, ordinal)
    counts = {category: [count for count in TRIED_COUNTS if rule(count) == category] for category in CATEGORIES}
    return {category: numbers for category, numbers in counts.items() if numbers or category == "other"}


def category_of(counts: Sequence[int], language: str) -> str:
    """Return the category of the form that serves these counts."""
    return plural_rule(language)(counts[0]) if counts else "other"


def count_placeholder(text: str) -> str | None:
    """Return the placeholder of a plural's text that stands for the count, if it has one."""
    parts = protected_parts(text)
    return next((part for part in parts if _COUNT.fullmatch(part) and parts.count(part) == 1), None)


def source_for(
    texts: Mapping[str, str], counts: Sequence[int], forms: int, rule: Callable[[int], str]
) -> CountedText:
    """Return what to translate for the form that serves these counts, in a language with so many forms.

    `texts` are the source's by category, and `rule` is its language's. A form that also serves 21 isn't made from
    `One file`.
    """
    other = texts.get("other", [*texts.values()][-1])
    if forms == 1 or not counts:
        return CountedText(other)
    count, text = counts[0], texts.get(rule(counts[0]), other)
    if max(counts) > 1 and count_placeholder(other) and not count_placeholder(text):
        count, text = next(count for count in counts if count > 1), other
    return CountedText(text, count if forms > 2 else None)
