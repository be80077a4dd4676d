"""HTML pages. Each run of text and inline elements between two blocks is a unit."""

import html
import re
from collections.abc import Iterator, Sequence
from html.parser import HTMLParser
from itertools import accumulate, pairwise
from typing import NamedTuple

from termloom_data.formats.documents.text_file import TextFile
from termloom_data.formats.documents.unit import Codes, Document, Edit, Filled, LineCounter, Unit, apply_edits
from termloom_data.formats.sides import Sides
from termloom_data.text.markup import TEXT_ATTRIBUTES
from termloom_data.text.placeholders import prose_of
from termloom_data.text.plurals import CountedText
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


class _Token(NamedTuple):
    start: int
    kind: str
    """`text`, `open`, `close`, or `whole` for a void element, a comment or an element that is not translated."""
    name: str = ""
    attributes: Sequence[str] = ()
    """The names of its attributes that are translated."""


class _Tokeniser(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__(convert_charrefs=True)
        self.tokens: list[_Token] = []
        self._starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._skipped: list[str] = []
        self.feed(text)
        self.close()

    def _add(self, kind: str, name: str = "", attributes: Sequence[str] = ()) -> None:
        line, column = self.getpos()
        if not self._skipped:
            self.tokens.append(_Token(self._starts[line - 1] + column, kind, name, attributes))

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


Placed = tuple[_Token, Span]


def _attribute_spans(text: str, token: _Token, span: Span) -> Iterator[Span]:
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
    """Return a run's text and its codes. Their markup has the `edits` of its attributes."""

    def markup(start: int, end: int) -> str:
        inside = (Edit(a - start, b - start, new) for a, b, new in edits if start <= a < end)
        return apply_edits(text[start:end], inside)

    codes, closers, names, pieces = Codes(text[run[0][1][0] : run[-1][1][1]]), _closers(run), {}, []
    for index, (token, span) in enumerate(run):
        if token.kind == "text":
            pieces.append(html.unescape(_SPACES.sub(" ", text[slice(*span)])))
        elif index in closers:
            opening, names[closers[index]] = codes.pair(markup(*span), markup(*run[closers[index]][1]))
            pieces.append(opening)
        else:
            pieces.append(names.get(index) or codes.standalone(markup(*span)))
    return "".join(pieces), codes


def _unit(text: str, run: Sequence[Placed], line: int, offset: int) -> Unit | None:
    """Return the unit of a run of tokens, or None if it has nothing to translate."""
    attributes = [place for token, span in run for place in _attribute_spans(text, token, span)]
    source, codes = _coded(text, run, ())
    whole = text[run[0][1][0] : run[-1][1][1]]
    span = run[-1][1][1] - len(whole.lstrip(" \t\r\n\ufeff")), run[0][1][0] + len(whole.rstrip(" \t\r\n"))
    texts = [html.unescape(text[slice(*place)]) for place in attributes]
    has_text = any(map(str.isalpha, prose_of(source)))
    texts += [source.strip(" \ufeff")] * has_text

    def write(filled: Filled) -> list[Edit]:
        edits = [Edit(*place, html.escape(new)) for place, new in zip(attributes, filled.texts, strict=False)]
        if has_text:
            edits = [Edit(*span, _coded(text, run, edits)[1].render(filled.texts[-1], _escaped))]
        return [Edit(start + offset, end + offset, new) for start, end, new in edits]

    forms = {"other": codes.render(source, str).strip() if has_text else " ".join(texts)}
    return Unit(line, list(map(CountedText, texts)), write, forms=forms) if texts else None


def html_units(text: str, line_of: LineCounter, offset: int = 0) -> Iterator[Unit]:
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
        if unit := _unit(text, run, line_of(offset + first), offset):
            yield unit


def open_document(file: TextFile, sides: Sides) -> Document:
    language = re.search(r"""(?i)<html\b[^>]*?\slang\s*=\s*["']?([\w-]+)""", file.text)
    edits = [Edit(*language.span(1), sides.tags[1].replace("_", "-"))] if language else []
    return Document(list(html_units(file.text, LineCounter(file.text))), edits)
