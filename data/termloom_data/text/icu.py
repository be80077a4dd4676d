"""A message as its parts: text, and ICU's choices among branches, such as `{n, plural, one {…} other {…}}`."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from termloom_data.errors import InputError
from termloom_data.text.spans import Span

MAX_MESSAGE = 250_000
"""In characters."""
MAX_NESTING = 10
"""Of choices inside one another."""

_HEAD = regex.compile(r"\{\s*+(\w++)\s*+,\s*+(plural|selectordinal|select)\s*+,\s*+(?:offset\s*+:\s*+(\d++)\s*+)?")
_SELECTOR = regex.compile(r"\s*+(=?[\w-]++)\s*+\{")
_END = regex.compile(r"\s*+\}")
_QUOTED = r"''|'[{}#][^']*+'"
"""An apostrophe quotes the syntax that follows it."""
_BRACE, _COUNT = regex.compile(rf"{_QUOTED}|[{{}}]"), regex.compile(rf"{_QUOTED}|#")
_MOST_BRACES = 2 * MAX_NESTING + 1  # Two for each choice, and one for an argument.


class TextPart(NamedTuple):
    """The place of some text, with any placeholders and markup, or of a `#`."""

    start: int
    end: int
    count_of: str = ""
    """For a `#`, the name of the plural whose count it stands for."""


class Choice(NamedTuple):
    """One plural or select argument, with its place."""

    start: int
    end: int
    name: str
    kind: str
    head: str
    """Its text up to the first branch, such as `{n, plural, `."""
    branches: "dict[str, Message]"
    """By their selectors."""
    offset: int = 0
    """What is taken from the count before its category is found. An exact selector sees the whole count."""

    @property
    def default(self) -> str:
        return "other" if "other" in self.branches else next(reversed(self.branches))

    @property
    def exact_counts(self) -> set[int]:
        """The counts, less the offset, that exact selectors take from the categories."""
        return {count - self.offset for count in map(exact_count, self.branches) if count is not None}


class Message(NamedTuple):
    """A text or one of its branches. All places are those in the whole text."""

    start: int
    end: int
    parts: tuple[TextPart | Choice, ...]

    @property
    def choices(self) -> list[Choice]:
        return [part for part in self.parts if isinstance(part, Choice)]


def exact_count(selector: str) -> int | None:
    return int(selector[1:]) if selector[0] == "=" and selector[1:].isdecimal() and len(selector) < 20 else None


def _branch_end(text: str, start: int, end: int) -> int | None:
    """Return the place of the brace that closes a branch."""
    depth = 0
    for mark in _BRACE.finditer(text, start, end):
        if mark[0] == "}" and not depth:
            return mark.start()
        depth += (mark[0] == "{") - (mark[0] == "}")
        if depth > _MOST_BRACES:
            break
    return None


def _choice_at(text: str, head: regex.Match[str], end: int, counted: str) -> Choice | None:
    spans, done = dict[str, Span](), head.end()
    while selector := _SELECTOR.match(text, done, end):
        if (last := _branch_end(text, selector.end(), end)) is None:
            return None
        spans.pop(selector[1], None)
        spans[selector[1]], done = (selector.end(), last), last + 1
    if not spans or not (closing := _END.match(text, done, end)):
        return None
    counted = counted if head[2] == "select" else head[1]
    branches = {name: _parse(text, *span, counted) for name, span in spans.items()}
    return Choice(head.start(), closing.end(), head[1], head[2], head[0], branches, int((head[3] or "0")[:9]))


def _literals(text: str, start: int, end: int, counted: str) -> Iterator[TextPart]:
    for sign in _COUNT.finditer(text, start, end) if counted else ():
        if sign[0] == "#":
            yield from (TextPart(start, sign.start()), TextPart(*sign.span(), counted))
            start = sign.end()
    yield TextPart(start, end)


def _parse(text: str, start: int, end: int, counted: str) -> Message:
    parts, done, searched = list[TextPart | Choice](), start, start
    while head := _HEAD.search(text, searched, end):
        searched = head.end()
        if choice := _choice_at(text, head, end, counted):
            parts += *_literals(text, done, choice.start, counted), choice
            done = searched = choice.end
    return Message(start, end, (*parts, *_literals(text, done, end, counted)))


def has_choice_head(text: str) -> bool:
    """Return whether the text starts a plural or a select, well formed or not."""
    return "," in text and "{" in text and bool(_HEAD.search(text))


def choice_names(text: str) -> set[str]:
    """Return the names of the choices that the text starts, well formed or not."""
    return {head[1] for head in _HEAD.finditer(text)}


def parse_message(text: str) -> Message:
    """Return a text's parts. A choice that isn't well formed is text."""
    return _parse(text, 0, len(text), "")


def require_within_limits(text: str, where: object) -> None:
    """Refuse a text that is too long or too deeply nested to be translated or audited."""
    if len(text) > MAX_MESSAGE:
        raise InputError(f"{where}: this text has over {MAX_MESSAGE:,} characters, which is the limit. Split it.")
    still_open: list[bool] = []
    choices = 0
    for mark in _BRACE.finditer(text) if has_choice_head(text) else ():
        if mark[0] == "{":
            still_open.append(bool(_HEAD.match(text, mark.start())))
            choices += still_open[-1]
        elif mark[0] == "}" and still_open:
            choices -= still_open.pop()
        if choices > MAX_NESTING:
            raise InputError(
                f"{where}: its plurals and selects are nested over {MAX_NESTING} deep, which is the limit. "
                "Close each brace, or split the message."
            )


def _syntax(message: Message) -> Iterator[Span]:
    for part in message.parts:
        if isinstance(part, Choice):
            done = part.start
            for branch in part.branches.values():
                yield from ((done, branch.start), *_syntax(branch))
                done = branch.end
            yield done, part.end
        elif part.count_of:
            yield part.start, part.end


def syntax_spans(text: str) -> Iterator[Span]:
    """Yield the places of all that belongs to the choices and is no part of a branch's text, and of each `#`."""
    return _syntax(parse_message(text)) if has_choice_head(text) else iter(())
