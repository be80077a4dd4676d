"""A dialect: how one runtime writes its messages, and how those are brought into Termloom's one notation.

That notation has the placeholders of `placeholders.py`, and ICU's choices. Any other piece of syntax becomes a
placeholder that holds it, such as `{=$t(door)}`.
"""

from collections.abc import Mapping, Sequence
from urllib.parse import quote, unquote

import regex

from termloom_data.text.placeholders import protected_set
from termloom_data.text.plurals import plural_counts

_KEPT = regex.compile(r"\{=([^{}]*+)\}")
_OPTION = r"(?<![A-Za-z0-9-])--[a-z][a-z0-9]*+(?:[-_][a-z0-9]++)*+"
_BRACES_IN_PROSE = regex.compile(r"(?<!\{)\{ (?:\p{L}++ )?\}")
_QUOTED_OPTION = regex.compile(rf"`({_OPTION})`")
_SPACED = regex.compile(r"\{\{ *+([\w.]++) *+\}\}")
_FORMAT = regex.compile(r"\{(\w+):[^{}]*+\}")
_BACKTICKED = regex.compile(r"`[^`]{1,200}`")
_LABEL = regex.compile(r"`(?!(?:True|False|None)`)\p{Lu}\p{Ll}+(?:[ /-]\p{L}+)*`")
_BREAK = regex.compile(r"<br ?/?>")
_LAYOUT = regex.compile(r"(?i)</?(?:html|head|body|br|p) ?/?>")
_ELISION = regex.compile(r"(?<=\p{L})'(?=[{<])")

EXACT_CATEGORIES = {"=0": "zero", "=1": "one", "=2": "two"}
Forms = Mapping[str, Sequence[int]]
"""Plural categories, each with some of the counts that it serves."""


def kept(syntax: str) -> str:
    """Return a placeholder that stands for a piece of a dialect's syntax."""
    return f"{{={quote(syntax, safe='$():@`.,/=')}}}"


def as_written(text: str) -> str:
    """Return a text with the syntax that its placeholders hold."""
    return _KEPT.sub(lambda part: unquote(part[1]), text) if "{=" in text else text


def _simplified(text: str) -> str:
    """Return a text with no backticks around an option, and no format or spaces in an argument."""
    text = _QUOTED_OPTION.sub(lambda option: kept(option[1]), text) if "`--" in text else text
    text = _SPACED.sub(r"{{\1}}", text) if "{{" in text else text
    return _FORMAT.sub(r"{\1}", _BRACES_IN_PROSE.sub("{}", text)) if "{" in text else text


def _without_labels(source: str, target: str) -> tuple[str, str]:
    """Leave out the controls' labels in backticks, such as `Show Answer`, that the target has translated."""
    ours, theirs = (set(_BACKTICKED.findall(text)) for text in (source, target))
    labels, written = set(filter(_LABEL.fullmatch, ours - theirs)), theirs - ours
    if len(written) > len(labels):
        return source, target
    labels |= written
    source, target = (
        _BACKTICKED.sub(lambda p: " " if p[0] in labels else p[0], text) for text in (source, target)
    )
    return source, target


def _signs_apart(text: str, other_side: str) -> str:
    """Part the sign from Turkish `%{share}` or from `${price}`, if the other side has it after the argument."""
    if "%{" not in text and "${" not in text:
        return text
    signed = set(regex.findall(r"(?<![%$])(\{[^{}]*+\})\s?([%$])", other_side))
    return regex.sub(
        r"([%$])(\{[^{}]*+\})", lambda part: part[2] if (part[2], part[1]) in signed else part[0], text
    )


class Dialect:
    """This one is for bare lines and memories, whose runtime nobody knows. It changes nothing."""

    has_fixed_branches = False
    """Whether branches are known by their order or their limits, and not by CLDR's categories."""
    exact_is_category = False
    """Whether `=0`, `=1` and `=2` are other names for `zero`, `one` and `two`."""

    has_emphasis = False
    """Whether any string may have emphasis and code, so that a translator may add some."""

    def fits(self, source: str, key: str) -> bool:
        """Return whether a source string is in this dialect, given that its format allows that."""
        return True

    def read(self, message: str) -> str:
        """Return a message in the one notation, as its runtime understands it."""
        return message

    def write(self, text: str) -> str:
        return text

    def for_model(self, text: str) -> str:
        """Return a source of the one notation as it is best translated."""
        return text

    def mended(self, message: str) -> str:
        """Return a translation from the memory, which may have been written for another runtime, escaped."""
        return message

    def compared(self, source: str, target: str) -> tuple[str, str]:
        """Return two texts of the one notation with equal placeholders wherever the runtime shows the same."""
        return source, target

    def forms(self, language: str, ordinal: bool = False) -> Forms:
        return plural_counts(language, ordinal)


class ProgramDialect(Dialect):
    """The strings of any program, which may name its command-line options. `syntax` finds what else is kept."""

    syntax = "(?!)"

    def __init__(self) -> None:
        self._pattern = regex.compile(rf"{_KEPT.pattern}|{_OPTION}|{self.syntax}")

    def read(self, message: str) -> str:
        def keep(part: regex.Match[str]) -> str:
            return part[0] if protected_set(message).cuts(part.start(), part.start()) else kept(part[0])

        return self._pattern.sub(keep, message)

    def write(self, text: str) -> str:
        return as_written(text)

    def compared(self, source: str, target: str) -> tuple[str, str]:
        """A label in HTML may be wrapped otherwise, and needs `<html>` only if it has other tags."""
        source, target = _simplified(source), _simplified(target)
        if "`" in source and "`" in target and not self.has_emphasis:
            source, target = _without_labels(source, target)
        if "<br" in source and "<br" in target:
            source, target = _BREAK.sub(" ", source), _BREAK.sub(" ", target)
        if "<html" in target or ("<html" in source and "<" not in target):
            source, target = _LAYOUT.sub(" ", source), _LAYOUT.sub(" ", target)
        return _signs_apart(source, target), _signs_apart(target, source)


class MarkdownDialect(ProgramDialect):
    has_emphasis = True


class BracesDialect(ProgramDialect):
    """Arguments in braces, for a runtime that may be ICU. An elision gets the apostrophe that is safe in all."""

    def fits(self, source: str, key: str) -> bool:
        return "{" in source and bool(regex.search(r"(?<!\{)\{\w+[,}]", source)) and not _ELISION.search(source)

    def mended(self, message: str) -> str:
        return _ELISION.sub("’", message)

    def write(self, text: str) -> str:
        return self.mended(super().write(text))
