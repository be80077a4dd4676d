"""The resources of .NET (.resx) and of Windows apps (.resw)."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from termloom_data.errors import InputError
from termloom_data.formats.documents.unit import Block, Document, Unit
from termloom_data.formats.documents.xml_text import XmlText
from termloom_data.formats.io.xml import XmlUnit, escaped, unmask_controls
from termloom_data.formats.resources.entry import StringUnit, Value, noted
from termloom_data.formats.sides import Sides
from termloom_data.text.dialects import PROGRAM

_DESIGNER_NAME = re.compile(r"^>>|\.(?:ImageKey|SelectedImageKey|Mask|CustomFormat|FontFamily|Glyph)$")
"""The strings that a form's designer keeps, and that no user reads."""
_LOCKING_NOTE = re.compile(r"(?i)\{Locked\}|@Invariant\b")


def _text(element: Element | None) -> str:
    return "" if element is None else unmask_controls("".join(element.itertext()))


def _block(found: XmlUnit, xml: XmlText, sides: Sides) -> Block:
    data, name = found.element, found.element.get("name", "")
    holder = data.find("value") if len(data) else data
    is_string = data.get("type", "System.String").partition(",")[0] == "System.String" and not data.get("mimetype")
    if holder is None or not is_string:
        return Block(name, xml.span(data))
    note = _text(data.find("comment"))
    is_locked = bool(_DESIGNER_NAME.search(name) or _LOCKING_NOTE.search(note))
    details = noted(name, note, is_locked=is_locked, dialects=(PROGRAM,))
    value = Value(_text(holder), xml.span(holder), lambda text: xml.with_content(holder, escaped(text)).text)
    content = None if holder is data else value.span
    return Block(name, xml.span(data), [StringUnit(sides, found.line, details, value)], content)


def read(sides: Sides, document: Document) -> Iterator[Unit]:
    xml = XmlText(document.text, sides.path)
    if xml.root.tag != "root":
        raise InputError(f"{sides.path}: its root element is <{xml.root.tag}>, not <root>. Check the file.")
    blocks = {found.element: _block(found, xml, sides) for found in xml.units(["data"])}
    xml.outline(document, ".resx", blocks.get)
    return (unit for block in blocks.values() for unit in block.units)
