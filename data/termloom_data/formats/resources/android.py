"""Android's string resources: strings, arrays of strings, and plurals."""

import re
from collections.abc import Iterator
from typing import NamedTuple, Self

from termloom_data.formats.documents.text_file import TextFile
from termloom_data.formats.documents.unit import Codes, Document, Edit, Filled, LineCounter, Unit
from termloom_data.formats.documents.xml_codes import coded_content
from termloom_data.formats.documents.xml_tree import Node, parse_xml
from termloom_data.formats.io import xml
from termloom_data.formats.resources import apple
from termloom_data.formats.resources.entry import entry_unit, plural_sources
from termloom_data.formats.sides import Sides
from termloom_data.text.languages import Languages

ROOTS = ("resources",)
_SPANNING = frozenset({
    "a", "annotation", "b", "big", "cite", "dfn", "em", "font", "i", "li", "s", "small", "span", "strike",
    "strong", "sub", "sup", "tt", "u", "ul",
})  # fmt: skip
_QUOTED_OR_SPACE = re.compile(r'(?s)\\.|"((?:[^"\\]|\\.)*)"?|[ \t\r\n]+')


def _without_quoting(text: str) -> str:
    """Read a string as Android does. Quotes keep their spaces, and elsewhere a run of spaces is one."""
    return apple.unescaped(
        _QUOTED_OR_SPACE.sub(
            lambda part: part[1] if part[1] is not None else " " if part[0].isspace() else part[0],
            text.strip(" \t\r\n"),
        )
    )


class _String(NamedTuple):
    text: str
    codes: Codes
    in_cdata: bool

    @classmethod
    def of(cls, element: Node) -> Self:
        text, codes = coded_content(element, _SPANNING)
        return cls(_without_quoting(text), codes, "<![CDATA[" in element.markup and not codes.markup)

    @property
    def plain(self) -> str:
        """The text with its tags as they are written. `<xliff:g>` only holds a placeholder, and is left out."""
        return re.sub(r"</?xliff:g[^>]*>", "", self.codes.render(self.text, str))

    def encode(self, translation: str) -> str:
        def escaped(text: str) -> str:
            text = apple.escaped(text).replace("'", "\\'")
            return text.replace("]]>", "]]]]><![CDATA[>") if self.in_cdata else xml.escaped(text)

        written = re.sub(r"^[@?]", r"\\\g<0>", self.codes.render(translation, escaped))
        if translation != translation.strip(" ") or "  " in translation:
            written = f'"{written}"'
        return f"<![CDATA[{written}]]>" if self.in_cdata else written


def _is_locked(element: Node) -> bool:
    is_reference = element.text.strip().startswith(("@", "?"))
    return is_reference or element.inherited("translatable") == "false"


def _string_unit(element: Node, key: str, line: int) -> Unit:
    string, span = _String.of(element), (element.content_start, element.content_end)
    unit = entry_unit(line, key, string.text, span, string.encode, _is_locked(element))
    unit.forms = {"other": string.plain}
    return unit


def _plural_unit(element: Node, items: list[Node], line: int, languages: Languages) -> Unit:
    strings = {item.attributes.get("quantity", "other"): _String.of(item) for item in items}
    sources = plural_sources({name: string.text for name, string in strings.items()}, languages)
    by_text, span = {string.text: string for string in strings.values()}, (items[0].start, items[-1].end)

    def write(filled: Filled) -> list[Edit]:
        written = (
            f'<item quantity="{name}">{by_text[source.text].encode(translation)}</item>'
            for (name, source), translation in zip(sources.items(), filled.texts, strict=True)
        )
        return [Edit(*span, items[0].indent.join(written))]

    forms, key = (
        {name: string.plain for name, string in strings.items()},
        f"plurals {element.attributes.get('name')}",
    )
    return Unit(
        line, list(sources.values()), write, "locked" if any(map(_is_locked, items)) else "empty", key, forms, span
    )


def _units(root: Node, line_of: LineCounter, languages: Languages) -> Iterator[Unit]:
    for element in root.descendants("string", "string-array", "plurals"):
        attributes, items = element.attributes, element.elements("item")
        name = " ".join(filter(None, (attributes.get("name"), attributes.get("product"))))
        if element.name == "string":
            yield _string_unit(element, name, line_of(element.start))
        elif element.name == "string-array":
            yield from (_string_unit(item, f"{name}[{n}]", line_of(item.start)) for n, item in enumerate(items))
        elif items:
            yield _plural_unit(element, items, line_of(element.start), languages)


def open_document(file: TextFile, sides: Sides) -> Document:
    return Document(list(_units(parse_xml(file), LineCounter(file.text), sides.languages)))
