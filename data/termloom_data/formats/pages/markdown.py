"""Markdown and MDX pages. Each paragraph, heading, table cell and title is a unit."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from termloom_data.formats.documents.unit import Blank, Document, Edit, LineCounter, Unit
from termloom_data.formats.pages.anchors import HeadingIds
from termloom_data.formats.pages.blocks import parser
from termloom_data.formats.pages.front_matter import FRONT_MATTER, front_matter_values
from termloom_data.formats.pages.html_pages import html_units
from termloom_data.formats.pages.inline import InlineText, PageSyntax
from termloom_data.formats.pages.syntax import ATTRIBUTES, TAG
from termloom_data.formats.resources.entry import StringUnit, Value, noted
from termloom_data.formats.segment import Details
from termloom_data.formats.sides import Sides
from termloom_data.text.dialects import MARKDOWN
from termloom_data.text.placeholders import prose_of
from termloom_data.text.spans import Span

if TYPE_CHECKING:
    from markdown_it.token import Token

_PLACES = {"heading_open": "heading", "td_open": "cell", "th_open": "cell"}
_TASK_BOX = re.compile(r"\[[ xX]\] +")
_TAIL = re.compile(
    rf'(?:<a (?:id|name)="[^"]*+"></a> ?)*+(?:(?<![\])`:]) ?\\?(?:{ATTRIBUTES}|\{{/\*[^{{}}]*+\}}))?$'
)
"""The anchors and the attributes that end a heading."""
_LONGEST_TAIL = 1000
_TEXT_ATTRIBUTE = re.compile(r"""[\s{](?:alt|caption|label|summary|title)=(["'])((?:(?!\1)[^\\\n])*+)\1""")
_LONE_TAG = re.compile(rf"[ \t]*+{TAG}[ \t]*+\r?\n")


def _details(value: Value) -> Details:
    return noted("", "", False, not any(map(str.isalpha, prose_of(value.text))), (MARKDOWN,))


def _between_quotes(quote: str) -> Callable[[str], str]:
    """Return the writer of an attribute. Shortcodes and JSX share no escape, so quotes become typographic."""
    opening, closing = "“”" if quote == '"' else "‘’"
    return lambda text: re.sub(rf"(?<![^\s(]){quote}", opening, " ".join(text.split())).replace(quote, closing)


class HeadingUnit(StringUnit):
    """A translated heading keeps its ids. A repaired one keeps those that its page links to."""

    def __init__(self, sides: Sides, line: int, value: Value, ended: Callable[[str, bool], str]) -> None:
        super().__init__(sides, line, _details(value), value)
        self._value, self._ended = value, ended

    def _edits(self, text: str, only_linked: bool) -> Iterator[Edit]:
        yield Edit(*self._value.span, self._ended(self._value.encode(text), only_linked))

    def blank(self, retranslate: bool = False) -> Blank | None:
        return super().blank() and Blank(self.segments, lambda texts, origin: list(self._edits(texts[0], False)))

    def revise(self, texts: Mapping[int, str]) -> Iterator[Edit]:
        return self._edits(texts[0], True)


class _MarkdownReader:
    def __init__(self, sides: Sides, document: Document, start: int) -> None:
        self._sides, self._document, self._text = sides, document, document.text
        self._line_of, self._done = LineCounter(self._text), start
        self._ids = HeadingIds(sides.path, self._text)
        # The parser's places are the file's, as nothing here changes the text's length.
        body = "\n" * start + self._text[start:].replace("\r\n", " \n").replace("\r", "\n")
        self._starts = [0, *(found.end() for found in re.finditer("\n", body)), len(body)]
        env: dict[str, Any] = {"is_mdx": ".mdx" in map(str.lower, sides.path.suffixes)}
        self._tokens = parser(env["is_mdx"]).parse(body, env)
        if not env["is_mdx"] and any(token.meta.get("kind") == "module" for token in self._tokens):
            env = {"is_mdx": True}  # Docusaurus reads .md as MDX.
            self._tokens = parser(True).parse(body, env)
        self._page = PageSyntax(env["is_mdx"], env.get("references", {}))

    def unit(self, value: Value) -> Unit:
        return StringUnit(self._sides, self._line_of(value.span[0]), _details(value), value)

    def _report(self, place: int) -> None:
        self._document.unknown_lines.append(self._line_of(place))

    def _value(self, spans: Sequence[Span], place: str) -> Value:
        gaps = [self._text[end:start] for (_, end), (start, _) in pairwise(spans)]
        inline = InlineText([self._text[start:end] for start, end in spans], gaps, self._page, place)
        if inline.has_unknown_part:
            self._report(spans[0][0])
        return Value(inline.text, (spans[0][0], spans[-1][1]), inline.encode, inline.markdown)

    def _words(self, markdown: str) -> str:
        tokens = self._page.inline_tokens(markdown)
        return "".join(t.content for t in tokens if t.type in ("text", "text_special", "code_inline")).strip()

    def _heading(self, spans: Sequence[Span]) -> Unit:
        start, end = spans[-1]
        found = _TAIL.search(self._text, max(start, end - _LONGEST_TAIL), end)
        last = start + len(self._text[start : found.start() if found else end].rstrip())
        value = self._value([*spans[:-1], (start, last)], "heading")
        tail = self._ids.add(self._words(value.plain or ""), self._text[last:end])
        return HeadingUnit(
            self._sides,
            self._line_of(value.span[0]),
            value._replace(span=(value.span[0], end)),
            lambda written, only_linked: written + tail(self._words(written), only_linked),
        )

    def _inline(self, content: str, lines: Span, place: str) -> Iterator[Unit]:
        spans, self._done = [], max(self._done, lines[0])
        if place == "paragraph" and (box := _TASK_BOX.match(content)):
            content, self._done = content[box.end() :], self._text.find(box[0], self._done) + box.end()
        for words in content.split("\n"):
            words = words.strip().replace("|", "\\|") if place == "cell" else words.strip()
            if (start := self._text.find(words, self._done, lines[1])) < 0:
                self._report(lines[0])
                return
            self._done = start + len(words)
            spans.append((start, self._done))
        yield self._heading(spans) if place == "heading" else self.unit(self._value(spans, place))

    def _marker(self, span: Span, title: Span | None) -> Iterator[Unit]:
        """Yield a marker's texts. A title that is absent is an empty unit, as a translator may add one."""
        if title:
            yield self.unit(self._value([title], "title"))
        for found in _TEXT_ATTRIBUTE.finditer(self._text, title[1] if title else span[0], span[1]):
            yield self.unit(Value(found[2], found.span(2), _between_quotes(found[1])))

    def _html(self, start: int, end: int, is_quoted: bool) -> Iterator[Unit]:
        # A tag that is alone on the first line may be all that makes this a block of HTML, so it stays there.
        second = lone.end() if (lone := _LONE_TAG.match(self._text, start, end)) else start
        stays = lone and not re.match(r"\s*<(?:pre|script|style|svg|math|textarea)\b", lone[0])
        parts: Iterable[Span] = pairwise((start, second, end) if stays else (start, end))
        if is_quoted:  # Each line starts with the marks of the quotation.
            parts = (line.span(1) for line in re.compile(r"[ \t>]*+(.+)").finditer(self._text, start, end))
        for first, last in parts:
            yield from html_units(self._sides.path, self._text[first:last], self._line_of, first)

    def _lines(self, token: "Token") -> Span:
        first, last = token.map or (0, 0)
        return self._starts[first], self._starts[min(last, len(self._starts) - 1)]

    def units(self) -> Iterator[Unit]:
        quotations, opening = 0, ""
        for token in self._tokens:
            quotations += token.nesting if token.tag == "blockquote" else 0
            if token.type == "inline" and token.content:
                yield from self._inline(token.content, self._lines(token), _PLACES.get(opening, "paragraph"))
            elif token.type == "html_block":
                start, end = self._lines(token)
                yield from self._html(self._text.find("<", start), end, quotations > 0)
            elif token.meta.get("kind") == "marker":
                yield from self._marker(token.meta["span"], token.meta["title"])
            elif token.meta.get("kind") == "unknown":
                self._report(token.meta["span"][0])
            opening = token.type


def read(sides: Sides, document: Document) -> Iterator[Unit]:
    front = FRONT_MATTER.match(document.text)
    reader = _MarkdownReader(sides, document, front.end() if front else int(document.text.startswith("\ufeff")))
    if (values := front_matter_values(front) if front else []) is None:
        document.unknown_lines.append(1)
    yield from map(reader.unit, values or ())
    yield from reader.units()
