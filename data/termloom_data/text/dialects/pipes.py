"""vue-i18n, Laravel and Polyglot, which part the forms of a plural with `|`. Those are read as branches."""

import regex
from rapidfuzz.distance import Indel

from termloom_data.text.dialects.dialect import ProgramDialect, as_written, kept
from termloom_data.text.icu import parse_message

_VUE_SYNTAX = regex.compile(r"(?<!\w)@(?:\.[a-z]+)?:\S|\{'")
_LARAVEL_NAME = regex.compile(r"(?<![^\s|(\"'“‘>]):[A-Za-z]{2,}\w*+(?!:)")
_PIPES = regex.compile(r"\{[^{}]*+\}(*SKIP)(*FAIL)|\|")
_LONGEST_COMPARED = 200


def _has_forms(source: str) -> bool:
    """Return whether a string's pipes part the forms of a plural, and not the parts of a title."""
    *others, last = (form.strip()[:_LONGEST_COMPARED] for form in _PIPES.split(source))
    if not others or not last or not all(others):
        return False
    has_count = regex.search(r"(?<!\{)\{(?:n|count)\}", last) and len(others) < 3
    return bool(has_count) or Indel.normalized_similarity(others[-1], last) >= 0.65


def shows_vue(source: str) -> bool:
    return ("|" in source and _has_forms(source)) or bool(_VUE_SYNTAX.search(source))


def shows_laravel(source: str) -> bool:
    return ":" in source and bool(_LARAVEL_NAME.search(source))


class VueDialect(ProgramDialect):
    syntax = r"@(?:\.[a-z]+)?:(?:\([\w.-]+\)|\{[^{}]*+\}|[A-Za-z0-9_-]++(?:\.[A-Za-z0-9_-]++)*+)|\{'[^']*+'\}"
    has_fixed_branches = True
    _pipes, _separator = _PIPES, " | "

    def _selectors(self, forms: list[str]) -> list[str]:
        """Two forms are for one and for more. Of three, the first is for none."""
        return [f"={count}" for count in range(len(forms) == 2, len(forms) - (len(forms) != 2))] + ["other"]

    def read(self, message: str) -> str:
        text = super().read(message)
        if len(forms := self._pipes.split(text)) == 1:
            return text
        escaped = [form.strip().replace("#", kept("#")).replace("'", "''") for form in forms]
        branches = (f"{name} {{{form}}}" for name, form in zip(self._selectors(forms), escaped, strict=True))
        name = next((name for name in ("count", "n", "0") if f"{{{name}}}" in forms[-1]), "count")
        return f"{{{name}, plural, {' '.join(branches)}}}"

    def write(self, text: str) -> str:
        if choices := parse_message(text).choices:
            forms = (text[branch.start : branch.end].replace("''", "'") for branch in choices[0].branches.values())
            text = self._separator.join(forms)
        return as_written(text)


class PolyglotDialect(VueDialect):
    """It takes the forms in the order of the language's categories."""

    syntax = "(?!)"
    _pipes, _separator = regex.compile(r"\|{4}"), " |||| "

    def _selectors(self, forms: list[str]) -> list[str]:
        return ["one", *(f"form{number}" for number in range(len(forms) - 2)), "other"]


class LaravelDialect(ProgramDialect):
    syntax = r"(?<![A-Za-z0-9:]):[A-Za-z][A-Za-z0-9_]*+"

    def compared(self, source: str, target: str) -> tuple[str, str]:
        """`:Name` and `:NAME` are `:name` with capitals."""
        source, target = (regex.sub(r"\{=:\w+\}", lambda name: name[0].lower(), text) for text in (source, target))
        return super().compared(source, target)


class LaravelPluralDialect(LaravelDialect, PolyglotDialect):
    """Its forms may also name their counts, as `{0}` and `[2,*]` do."""

    syntax = rf"{LaravelDialect.syntax}|(?<=(?:^|\|) ?)(?:\[[\d*]+, ?[\d*]+\]|\{{\d+\}})"
    _pipes, _separator = _PIPES, "|"

    def fits(self, source: str, key: str) -> bool:
        return "|" in source and (source.startswith(("{", "[")) or _has_forms(source))

    def _selectors(self, forms: list[str]) -> list[str]:
        has_ranges = forms[0].startswith(("{=%5B", "{=%7B"))
        return (VueDialect if has_ranges else PolyglotDialect)._selectors(self, forms)
