"""HTML pages. Each run of text and inline elements between two blocks is a unit."""

import html
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from html.parser import HTMLParser
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from termloom_data.formats.documents.codes import Codes
from termloom_data.formats.documents.unit import Blank, Document, Edit, LineCounter, Unit, edited_part
from termloom_data.formats.resources.entry import Value, noted
from termloom_data.formats.sides import Sides
from termloom_data.text.markup import TEXT_ATTRIBUTES
from termloom_data.text.placeholders import prose_of
from termloom_data.text.spans import Span

_INLINE = frozenset({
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
_ATTRIBUTE = re.compile(r"""\s([\w:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_DESCRIPTIONS = ("description", "og:title", "og:description")
_SPACES = re.compile(r"[ \t\r\n\f]+")


class _HtmlToken(NamedTuple):
    start: int
    kind: str
    """`text`, `open`, `close`, or `whole` for a void element, a comment or an element that is not translated."""
    name: str = ""
    attributes: Sequence[str] = ()
    """The names of its attributes that are translated."""


class _Tokeniser(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__(convert_charrefs=True)
        self.tokens: list[_HtmlToken] = []
        self._starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._skipped: list[str] = []
        self.feed(text)
        self.close()

    def _add(self, kind: str, name: str = "", attributes: Sequence[str] = ()) -> None:
        line, column = self.getpos()
        if not self._skipped:
            self.tokens.append(_HtmlToken(self._starts[line - 1] + column, kind, name, attributes))

    def _start(self, name: str, listed: list[tuple[str, str | None]], empty: bool) -> None:
        given = dict(listed)
        skipped = (
            name in _UNTRANSLATED
            or given.get("translate") == "no"
            or "notranslate" in (given.get("class") or "").split()
        )
        texts = [*(TEXT_ATTRIBUTES - {"accesskey"})]
        texts += ["content"] * ((given.get("name") or given.get("property")) in _DESCRIPTIONS)
        texts += ["value"] * (name == "input" and given.get("type") in ("button", "submit", "reset"))
        self._add("whole" if skipped or empty else "open", name, () if skipped else texts)
        if not empty and (name in self._skipped if self._skipped else skipped):
            self._skipped.append(name)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._start(tag, attrs, tag in _VOID)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._start(tag, attrs, True)

    def handle_endtag(self, tag: str) -> None:
        self._add("close", tag)
        if self._skipped[-1:] == [tag]:
            self._skipped.pop()

    def handle_data(self, data: str) -> None:
        self._add("text")

    def handle_comment(self, data: str) -> None:
        self._add("whole", "!")

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]


Placed = tuple[_HtmlToken, Span]


def _attribute_spans(text: str, token: _HtmlToken, span: Span) -> Iterator[Span]:
    for attribute in _ATTRIBUTE.finditer(text, *span) if token.attributes else ():
        if attribute[1].lower() in token.attributes and any(
            map(str.isalpha, prose_of(attribute[attribute.lastindex or 0]))
        ):
            yield attribute.span(attribute.lastindex or 0)


def _closers(run: Sequence[Placed]) -> dict[int, int]:
    """Return for each opening tag of a run where its closing tag is."""
    closers, still_open = {}, list[int]()
    for index, (token, _) in enumerate(run):
        if token.kind == "open":
            still_open.append(index)
        elif token.kind == "close" and still_open and run[still_open[-1]][0].name == token.name:
            closers[still_open.pop()] = index
    return closers


def _escaped(text: str) -> str:
    return html.escape(text, quote=False).replace("\xa0", "&nbsp;")


def _coded(text: str, run: Sequence[Placed], edits: Sequence[Edit]) -> tuple[str, Codes]:
    """Return a run's text and its codes. Their markup has the `edits` of its attributes, which are in order."""

    def markup(span: Span) -> str:
        first, last = (bisect_left(edits, place, key=lambda edit: edit.start) for place in span)
        return edited_part(text, span, edits[first:last])

    prose = {
        span: html.unescape(_SPACES.sub(" ", text[slice(*span)])) for token, span in run if token.kind == "text"
    }
    codes, closers, closing_labels, pieces = Codes("".join(prose.values())), _closers(run), {}, []
    for index, (token, span) in enumerate(run):
        if token.kind == "text":
            pieces.append(prose[span])
        elif index in closers:
            end = run[closers[index]][1]
            labels = text[slice(*span)], text[slice(*end)]
            opening, closing_labels[closers[index]] = codes.pair(markup(span), markup(end), labels)
            pieces.append(opening)
        else:
            pieces.append(closing_labels.get(index) or codes.standalone(markup(span), text[slice(*span)]))
    return "".join(pieces), codes


class HtmlUnit(Unit):
    """A run of tokens. Its segment is its text, or if it has none, it has one for each attribute with text."""

    def __init__(self, path: Path, text: str, run: Sequence[Placed], line: int, offset: int) -> None:
        self._text, self._run, self._offset = text, run, offset
        places = [place for token, span in run for place in _attribute_spans(text, token, span)]
        self._values = [Value(html.unescape(text[slice(*place)]), place, html.escape) for place in places]
        source, codes = _coded(text, run, ())
        self._has_text = any(map(str.isalpha, prose_of(source)))
        if self._has_text:
            whole = text[run[0][1][0] : run[-1][1][1]]
            span = run[-1][1][1] - len(whole.lstrip(" \t\r\n\ufeff")), run[0][1][0] + len(whole.rstrip(" \t\r\n"))
            self._values.append(Value(source.strip(" \ufeff"), span, str, codes.render(source, str).strip()))
        self._all = [value.segment(path, line, noted("", "", has_accelerator=False)) for value in self._values]
        self.segments = self._all[-1:] if self._has_text else self._all

    def _edits(self, texts: Mapping[int, str]) -> list[Edit]:
        edits = [Edit(*self._values[index].span, self._values[index].encode(new)) for index, new in texts.items()]
        if self._has_text:  # The attributes are in the markup of the text's codes.
            *attributes, (start, end, new) = edits
            edits = [Edit(start, end, _coded(self._text, self._run, attributes)[1].render(new, _escaped))]
        return [Edit(start + self._offset, end + self._offset, new) for start, end, new in edits]

    def blank(self, retranslate: bool = False) -> Blank:
        return Blank(self._all, lambda texts, origin: self._edits(dict(enumerate(texts))))

    def revise(self, texts: Mapping[int, str]) -> list[Edit]:
        return self._edits({len(self._all) - 1: texts[0]} if self._has_text else texts)


def html_units(path: Path, text: str, line_of: LineCounter, offset: int = 0) -> Iterator[HtmlUnit]:
    """Yield the units of some HTML, which starts at `offset` in its file."""
    tokens = _Tokeniser(text).tokens
    spans = pairwise([*(token.start for token in tokens), len(text)])
    runs: list[list[Placed]] = [[]]
    for token, span in zip(tokens, spans, strict=True):
        if token.kind == "text" or token.name in _INLINE:
            runs[-1].append((token, span))
        else:
            runs += [(token, span)], []
    for run in filter(None, runs):
        first = next((start for _, (start, end) in run if text[start:end].strip()), run[0][1][0])
        first += len(text[first : first + 200]) - len(text[first : first + 200].lstrip())
        if (unit := HtmlUnit(path, text, run, line_of(offset + first), offset)).segments:
            yield unit


def read(sides: Sides, document: Document) -> Iterator[Unit]:
    if language := re.search(r"""(?i)<html\b[^>]*?\slang\s*=\s*["']?([\w-]+)""", document.text):
        document.on_change.append(Edit(*language.span(1), sides.tags[1].replace("_", "-")))
    return html_units(sides.path, document.text, LineCounter(document.text))
