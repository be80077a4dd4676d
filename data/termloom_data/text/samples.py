"""Sample values for placeholders. A model makes `N1-Dateien` of `N1 files`, and translates `37 files` well."""

from collections.abc import Sequence

import regex

_NUMBERS = ("37", "48", "59", "26", "75", "86")
_SAMPLES = {
    "years?(?! (?:count|old))": ("2017", "2019"),
    "count|n|num|number|total|amount|length|percent(?:age)?|index|days|hours|minutes|seconds|months": _NUMBERS,
    "date": ("14/05/2017", "23/09/2019"),
    "(?:user ?name|user|author|sender|person|owner|member|contact|nickname)(?: name)?": ("Tom", "Ben", "Max"),
}
"""By the last words of a placeholder's name, or the first that its note says of it."""
_NUMERIC = regex.compile(
    r"%n|\{=%25Ln\}|%L\d+|%.*[diuf]|\{#\}|\{\w+, ?number[,}].*|\{\w*:[\d.,]*[dfn]\}|\W*num[A-Z_].*"
)
_WORD = regex.compile(r"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})")


def sample_values(placeholder: str, note: str = "") -> Sequence[str]:
    """Return values that a placeholder may hold, if its type, its name or the developer's note says what it is."""
    if not placeholder.startswith(("%", "{", "$")):
        return ()
    if _NUMERIC.fullmatch(placeholder):
        return _NUMBERS
    name = " ".join(_WORD.findall(regex.sub(r"(?<=\))\w$", "", placeholder))).lower()
    said = regex.match(
        r"[\s:=-]*(?:is |will be (?:replaced (?:by|with) )?)?(?:the |an? )?(.*)",
        note.partition(placeholder)[2].lower(),
    )
    for words, values in _SAMPLES.items():
        if regex.search(rf"\b(?:{words})$", name) or (said and regex.match(rf"(?:{words})\b(?!')", said[1])):
            return values
    return ()
