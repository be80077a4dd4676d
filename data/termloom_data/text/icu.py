"""ICU messages that choose among branches, such as `{n, plural, one {# file} other {# files}}`."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from termloom_data.text.spans import Span

_HEAD = regex.compile(r"\{\s*(\w+)\s*,\s*(plural|selectordinal|select)\s*,\s*(?:offset\s*:\s*(\d+)\s*)?")
_SELECTOR = regex.compile(r"\s*(=?[\w-]+)\s*\{")
_END = regex.compile(r"\s*\}")
_SPECIAL = regex.compile(r"''|'[{}#][^']*'|[{}]")
"""An apostrophe quotes the syntax that follows it."""
_MOST_NESTED = 20


class Choice(NamedTuple):
    """One plural or select argument, with its place in the message."""

    start: int
    end: int
    name: str
    kind: str
    head: str
    """Its text up to the first branch, such as `{n, plural, `."""
    offset: int
    branches: dict[str, Span]
    """The place of each branch's message, by its selector."""


def _message_end(text: str, start: int) -> int | None:
    """Return the place of the brace that closes a branch."""
    depth = 0
    for mark in _SPECIAL.finditer(text, start):
        if mark[0] == "}" and not depth:
            return mark.start()
        depth += (mark[0] == "{") - (mark[0] == "}")
        if depth > _MOST_NESTED:
            break
    return None


def _choice_at(text: str, head: regex.Match[str]) -> Choice | None:
    branches, done = {}, head.end()
    while selector := _SELECTOR.match(text, done):
        if (end := _message_end(text, selector.end())) is None:
            return None
        branches[selector[1]], done = (selector.end(), end), end + 1
    if not branches or not (closing := _END.match(text, done)):
        return None
    return Choice(head.start(), closing.end(), head[1], head[2], head[0], int(head[3] or 0), branches)


def has_choice_head(text: str) -> bool:
    """Return whether the text starts a plural or a select, well formed or not."""
    return "," in text and "{" in text and bool(_HEAD.search(text))


def choices(text: str) -> Iterator[Choice]:
    """Yield a message's outermost choices. One that isn't well formed is none."""
    done = 0
    while "{" in text and (head := _HEAD.search(text, done)):
        choice = _choice_at(text, head)
        done = choice.end if choice else head.end()
        if choice:
            yield choice


def count_signs(branch: str) -> list[int]:
    """Return the places of each `#` that stands for the count of the plural that this is a branch of."""
    inner = [(choice.start, choice.end) for choice in choices(branch) if choice.kind != "select"]
    signs = (sign.start() for sign in regex.finditer(r"'[{}#][^']*'|#", branch) if sign[0] == "#")
    return [place for place in signs if not any(start <= place < end for start, end in inner)]


def syntax_spans(text: str, offset: int = 0) -> Iterator[Span]:
    """Yield the places of all that belongs to the choices and is no part of a branch's text, and of each `#`."""
    for choice in choices(text):
        done = choice.start
        for start, end in choice.branches.values():
            yield offset + done, offset + start
            branch, done = text[start:end], end
            if choice.kind != "select":
                yield from ((offset + start + sign, offset + start + sign + 1) for sign in count_signs(branch))
            yield from syntax_spans(branch, offset + start)
        yield offset + done, offset + choice.end
