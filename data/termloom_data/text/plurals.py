"""Each language's plural categories, from CLDR, and the source text that each form is translated from."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import regex

from termloom_data.text.placeholders import protected_parts

TRIED_COUNTS = (*range(1, 130), 0, 1000)
CATEGORIES = ("zero", "one", "two", "few", "many", "other")
_COUNT = regex.compile(r"%n|\{=%25Ln\}|%.*[diu]|.*(?:\bn\b|count|num|#).*", regex.IGNORECASE)
_VALUE = regex.compile(r"[%{$](?!%)|<(?:x|ph) id=\"(?!START_|CLOSE_|LINE_BREAK)")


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


def count_placeholder(forms: Mapping[str, str], name: str = "") -> str | None:
    """Return the placeholder that stands for the count in a plural's forms. `name` is what ICU selects on."""
    other = forms.get("other", [*forms.values()][-1])
    singular, parts = forms.get("one", other), protected_parts(other)
    parts = [part for part in parts if parts.count(part) == 1 and _VALUE.match(part)]
    if selected := [part for part in parts if name and regex.match(rf"\{{\s*(?:#|{name})\s*[,}}]", part)]:
        return selected[0]
    spelt_out = [part for part in parts if part not in singular]
    before_a_plural = [part for part in parts if _words_after(part, other) != _words_after(part, singular)]
    before_a_plural += [
        part for part in parts if regex.match(r"(?: \p{L}+){1,2}\(e?s\)", other.partition(part)[2])
    ]
    likely = [part for part in parts if _COUNT.fullmatch(part) and not name]
    ranked = sorted(parts, key=lambda part: [part not in kind for kind in (spelt_out, before_a_plural, likely)])
    return ranked[0] if spelt_out or before_a_plural or likely else None


def _words_after(placeholder: str, text: str) -> list[str]:
    """Return the two words after a placeholder, which may agree with it. A pronoun or an article ends them."""
    words = regex.match(
        r"(?:</\w+>)?(?: (?!(?:an?|is|are|has|have)\b)\p{L}+){0,2}", text.partition(placeholder)[2]
    )
    return words[0].split() if words else []


def counted_singular(forms: Mapping[str, str], count: str | None) -> str | None:
    """Return `%d map` for `One map` beside `%d maps`, or None if the singular can't be given the count."""
    if not count or "one" not in forms or "other" not in forms or count in forms["one"]:
        return None
    singular, other = (
        regex.findall(rf"{regex.escape(count)}|\w+\s*|\W", forms[name]) for name in ("one", "other")
    )
    start = other.index(count) if count in other else -1
    if start < 0 or singular[:start] != other[:start] or len(other) - len(singular) not in (1, 2):
        return None
    made = "".join([*other[: start + 2], *singular[start + 2 - len(other) + len(singular) :]])
    return made if protected_parts(made) == protected_parts(forms["other"]) else None


def source_for(
    texts: Mapping[str, str],
    counts: Sequence[int],
    forms: int,
    rule: Callable[[int], str],
    name: str = "",
    ordinal: bool = False,
) -> CountedText:
    """Return what to translate for the form that serves these counts, in a language with so many forms.

    `texts` are the source's by category, and `rule` is its language's. A form that also serves 0 or 21 isn't made
    from `One file`.
    """
    other = texts.get("other", [*texts.values()][-1])
    if ordinal and counts:  # A suffix means nothing without its number, and a low one would be spelt out.
        count = next((count for count in counts if count > 20), counts[0])
        return CountedText(texts.get(rule(count), other), count)
    if forms == 1 or not counts:
        return CountedText(other)
    count, text = counts[0], texts.get(rule(counts[0]), other)
    if counts[1:] and (placeholder := count_placeholder(texts, name)) and placeholder not in text:
        count, text = next((count for count in counts if count > 1), 1), other
    return CountedText(text, count if forms > 2 or count == 1 else None)
