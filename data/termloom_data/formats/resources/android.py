"""Android's string resources: strings, arrays of strings, and plurals."""

import re
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from termloom_data.formats.documents.codes import Codes
from termloom_data.formats.documents.unit import Block, Document, Edit, LineCounter, Unit
from termloom_data.formats.documents.xml_text import XmlText
from termloom_data.formats.io.xml import COMMENT, escaped, unmask_controls
from termloom_data.formats.resources import apple
from termloom_data.formats.resources.entry import PluralUnit, StringUnit, Value, noted
from termloom_data.formats.sides import Sides
from termloom_data.text.dialects import ICU_CHOICES, PRINTF

ROOTS = ("resources",)
_SPANNING = frozenset({
    "a", "annotation", "b", "big", "cite", "dfn", "em", "font", "i", "li", "s", "small", "span", "strike",
    "strong", "sub", "sup", "tt", "u", "ul",
})  # fmt: skip
_QUOTED_OR_SPACE = re.compile(r'(?s)\\.|"((?:[^"\\]|\\.)*)"?|[ \t\r\n]+')
_CODE = "\ufffe"
"""It holds a code's place while the quoting is read. XML can't have it."""


def _without_quoting(text: str) -> str:
    """Read a string as Android does. Quotes keep their spaces, and elsewhere a run of spaces is one."""
    return apple.unescaped(
        _QUOTED_OR_SPACE.sub(
            lambda part: part[1] if part[1] is not None else " " if part[0].isspace() else part[0],
            text.strip(" \t\r\n"),
        )
    )


def _prose(element: Element) -> Iterator[str]:
    """Yield an element's text, with `_CODE` for each tag."""
    yield element.text or ""
    for child in element:
        yield from (
            (_CODE, *_prose(child), _CODE) if child.tag in _SPANNING and (child.text or len(child)) else _CODE
        )
        yield child.tail or ""


def _has_a_bare_apostrophe(element: Element) -> bool:
    return "'" in (text := "".join(_prose(element))) and "'" in _QUOTED_OR_SPACE.sub("", text)


def _codes(element: Element, xml: XmlText, codes: Codes) -> Iterator[tuple[str, str]]:
    """Yield the label of each tag, and what a corpus gets for it. `<xliff:g>` only holds a placeholder."""
    for child in element:
        if child.tag in _SPANNING and (child.text or len(child)):
            tags = xml.tags(child)
            opening, closing = zip(codes.pair(*tags, tags), tags, strict=True)
            yield from (opening, *_codes(child, xml, codes), closing)
        elif child.tag == COMMENT:
            yield codes.standalone(xml.markup(child), "<mrk/>"), ""
        else:
            plain = xml.text[slice(*xml.content_span(child))] if child.tag == "xliff:g" else xml.markup(child)
            yield codes.standalone(xml.markup(child), plain, f'<x id="{child.get("id", child.tag)}"/>'), plain


def _value(element: Element, xml: XmlText) -> Value:
    prose = _without_quoting(unmask_controls("".join(_prose(element))))
    codes = Codes(prose)
    tags = list(_codes(element, xml, codes))
    in_cdata = not tags and "<![CDATA[" in xml.markup(element)

    def with_tags(side: int) -> str:
        texts = (tag[side] for tag in tags)
        return re.sub(_CODE, lambda mark: next(texts, mark[0]), prose)

    def escape(text: str) -> str:
        text = apple.escaped(text).replace("'", "\\'")
        return text.replace("]]>", "]]]]><![CDATA[>") if in_cdata else escaped(text)

    def encode(translation: str) -> str:
        written = re.sub(r"^[@?]", r"\\\g<0>", codes.render(translation, escape))
        if translation != translation.strip(" ") or "  " in translation:
            written = f'"{written}"'
        return f"<![CDATA[{written}]]>" if in_cdata else written

    return Value(with_tags(0), xml.content_span(element), encode, with_tags(1), may_have_codes=True)


class _Resources:
    def __init__(self, xml: XmlText, sides: Sides) -> None:
        self._xml, self._sides, self._line_of = xml, sides, LineCounter(xml.text)
        self._note = ""
        self.blocks: dict[Element, Block] = {}

    def _entry(self, element: Element, key: str, items: list[Element], parent: Element) -> Block:
        """Return the block of a string, or of a plural with these items."""
        xml, line = self._xml, self._line_of(self._xml.span(element)[0])
        is_reference = any((item.text or "").lstrip().startswith(("@", "?")) for item in items or [element])
        is_locked = is_reference or "false" in (
            holder.get("translatable") for holder in (element, parent, xml.root)
        )
        dialects = (ICU_CHOICES,) if element.get("formatted") == "false" else (ICU_CHOICES, PRINTF)
        details = noted(key, element.get("description", self._note), False, is_locked, dialects)
        if any(map(_has_a_bare_apostrophe, items or [element])):
            details = details._replace(faults=["Android refuses an apostrophe that has no backslash"])
        if not items:
            return Block(key, xml.span(element), [StringUnit(self._sides, line, details, _value(element, xml))])

        def write(forms: Mapping[str, str]) -> Edit:
            written = (f'<item quantity="{category}">{text}</item>' for category, text in forms.items() if text)
            return Edit(xml.span(items[0])[0], xml.span(items[-1])[1], xml.indent(items[0]).join(written))

        forms = {item.get("quantity", "other"): _value(item, xml) for item in items}
        return Block(key, xml.span(element), [PluralUnit(self._sides, line, details, forms, write)])

    def _block(self, element: Element) -> Block | None:
        name, items = " ".join(filter(None, map(element.get, ("name", "product")))), element.findall("item")
        if element.tag in ("string", "plurals"):
            return self._entry(element, name if element.tag == "string" else f"plurals {name}", items, element)
        if element.tag != "string-array":
            return None
        entries = {item: self._entry(item, f"{name}[{number}]", [], element) for number, item in enumerate(items)}
        array = self._xml.group((element.tag, name), element, entries.get)
        array.is_list = True
        return array

    def units(self) -> Iterator[Unit]:
        done = 0
        for element in self._xml.root:
            start, end = self._xml.span(element)
            if element.tag == COMMENT:  # One on the line of the string before is that string's.
                self._note = element.attrib["text"] if "\n" in self._xml.text[done:start] else ""
            else:
                if block := self._block(element):
                    self.blocks[element] = block
                    for entry in block.entries():
                        entry.is_source_only = element.get("translatable") == "false"
                    yield from (unit for entry in block.entries() for unit in entry.units)
                self._note = ""
            done = end


def read(sides: Sides, document: Document) -> Iterator[Unit]:
    xml = XmlText(document.text, sides.path)
    resources = _Resources(xml, sides)
    xml.outline(document, "Android's XML", resources.blocks.get)
    return resources.units()
