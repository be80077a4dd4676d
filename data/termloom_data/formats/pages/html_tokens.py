"""The tokens of HTML, with their places. An element that is not translated is one token, wherever it ends."""

import re
from collections import Counter
from collections.abc import Sequence
from html.parser import HTMLParser
from itertools import accumulate, pairwise
from typing import NamedTuple

from termloom_data.formats.pages.syntax import TEMPLATE
from termloom_data.text.markup import BLOCK_ELEMENTS, TEXT_ATTRIBUTES
from termloom_data.text.spans import Span

INLINE = frozenset({
    "a", "abbr", "b", "bdi", "bdo", "big", "br", "cite", "code", "data", "del", "dfn", "em", "font", "i", "img",
    "input", "ins", "kbd", "label", "mark", "q", "s", "samp", "small", "span", "strong", "sub", "sup", "time",
    "tt", "u", "var", "wbr",
})  # fmt: skip
_VOID = frozenset({
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr",
})  # fmt: skip
_UNTRANSLATED = frozenset({
    "code", "kbd", "math", "pre", "samp", "script", "style", "svg", "textarea", "tt", "var",
})  # fmt: skip
_DESCRIPTIONS = ("description", "og:title", "og:description")
_SECTIONS = {"tbody", "tfoot", "thead"}
_ENDED_BY = {
    "p": BLOCK_ELEMENTS - {"select", "option", "textarea"} | {"hgroup", "menu", "search"},
    "li": {"li"},
    **dict.fromkeys(("dt", "dd"), frozenset({"dt", "dd"})),
    **dict.fromkeys(("rt", "rp"), frozenset({"rt", "rp"})),
    **dict.fromkeys(("td", "th", "caption", "colgroup"), frozenset({"td", "th", "tr", "colgroup", *_SECTIONS})),
    **dict.fromkeys(_SECTIONS, _SECTIONS),
    "tr": {"tr", *_SECTIONS},
    "option": {"option", "optgroup"},
    "optgroup": {"optgroup"},
    "head": BLOCK_ELEMENTS - {"title"},
}
"""The elements whose end tag may be left out, with the start tags that end them."""
_DEEPEST_SEARCH = 50
_NOT_HTML = re.compile(rf"{TEMPLATE}|<\?(?:php|=)(?:(?!<\?|\?>)[\s\S])*+\?>")
_DEFINITIONS = re.compile(r"<!DOCTYPE[^\[<>]*+\[(?:(?!\]\s*>|<!DOCTYPE)[\s\S])*+\]\s*>")
KEPT = re.compile(rf"{_NOT_HTML.pattern}|&[A-Za-z][\w.-]*+;")
"""What a text may have that is no HTML: a template's code, and an entity that the page or its DTD defines."""


class HtmlToken(NamedTuple):
    start: int
    kind: str
    """`text`, `open`, `close`, or `whole` for a void element, a comment or an element that is not translated."""
    name: str = ""
    attributes: Sequence[str] = ()
    """The names of its attributes that are translated."""


Placed = tuple[HtmlToken, Span]


class _Tokeniser(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__(convert_charrefs=True)
        self.tokens: list[HtmlToken] = []
        self._starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._open = [("", False)]
        """Each open element's name, and whether its text is left alone."""
        self._counts = Counter[str]()
        self.feed(text)
        self.close()

    def _add(self, kind: str, name: str = "", attributes: Sequence[str] = ()) -> None:
        line, column = self.getpos()
        self.tokens.append(HtmlToken(self._starts[line - 1] + column, kind, name, attributes))

    def _end(self, name: str) -> bool:
        """End an open element and all inside it. Return whether it was left alone."""
        while True:
            last, skipped = self._open.pop()
            self._counts[last] -= 1
            if last == name:
                return skipped

    def _start(self, name: str, listed: list[tuple[str, str | None]], empty: bool) -> None:
        for outer, _ in reversed(self._open[-_DEEPEST_SEARCH:]):
            if name in _ENDED_BY.get(outer, ()):
                self._end(outer)
            elif outer not in _ENDED_BY and outer not in INLINE:
                break
        given, inherited = dict(listed), self._open[-1][1]
        wish = (given.get("translate") or "").lower()
        skipped = wish != "yes" and (
            inherited
            or wish == "no"
            or name in _UNTRANSLATED
            or "notranslate" in (given.get("class") or "").split()
        )
        texts = [*(TEXT_ATTRIBUTES - {"accesskey"})]
        if (given.get("name") or given.get("property")) in _DESCRIPTIONS:
            texts.append("content")
        if name == "input" and given.get("type") in ("button", "submit", "reset"):
            texts.append("value")
        if not (skipped and inherited):
            self._add("whole" if skipped or empty else "open", name, () if skipped else texts)
        if not empty:
            self._open.append((name, skipped))
            self._counts[name] += 1

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._start(tag, attrs, tag in _VOID)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._start(tag, attrs, True)

    def handle_endtag(self, tag: str) -> None:
        if not (self._end(tag) if self._counts[tag] else self._open[-1][1]):
            self._add("close", tag)

    def handle_data(self, data: str) -> None:
        if not self._open[-1][1]:
            self._add("text")

    def handle_comment(self, data: str) -> None:
        if not self._open[-1][1]:
            self._add("whole", "!")

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]


def html_tokens(text: str) -> list[Placed]:
    hidden = _NOT_HTML.sub(lambda code: "_" * len(code[0]), text)
    hidden = _DEFINITIONS.sub(lambda found: "<!DOCTYPE".ljust(len(found[0]) - 1) + ">", hidden)
    for start, end in (("<!--", "-->"), ("<", ">")):  # Python's parser would search for the end of each again.
        closed, last, rest = hidden.rpartition(end)
        hidden = closed + last + rest.replace(start, "_" * len(start))
    tokens = _Tokeniser(hidden).tokens
    return list(zip(tokens, pairwise([*(token.start for token in tokens), len(text)]), strict=True))
