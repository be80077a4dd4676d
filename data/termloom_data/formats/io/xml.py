"""XML, a unit at a time and within limits. Nothing that a file refers to is opened."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat
from xml.sax.saxutils import escape

from termloom_data.errors import InputError
from termloom_data.formats.io.compression import open_bytes
from termloom_data.formats.io.decoding import decode
from termloom_data.formats.sides import Sides

MAX_DEPTH = 200
MAX_UNIT = 4_000_000
"""In bytes: of one translation unit or term entry, and of one tag or comment."""
UNDECODABLE = "\U0001fffe"
"""Stands in a unit's text for bytes that are no text."""
_DECLARATION = re.compile(rb"""\A\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_ILLEGAL = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"
_SMUGGLED = re.compile(
    rf"{_ILLEGAL}|&#x0*(1?[0-9A-Fa-f]|[dD][89a-fA-F]\w\w|[fF]{{3}}[efEF]);|&#0*([12]?\d|3[01]);"
)
_CARRIER = 0xFDD0
_RESTORED = {_CARRIER + code: code for code in range(32)}
_CUT_OFF = {
    expat.errors.codes[name]
    for name in (
        expat.errors.XML_ERROR_NO_ELEMENTS,
        expat.errors.XML_ERROR_UNCLOSED_TOKEN,
        expat.errors.XML_ERROR_PARTIAL_CHAR,
        expat.errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
    )
}


class Unit(NamedTuple):
    line: int
    element: Element
    inherited: dict[str, str]
    """The attributes of the element and of those around it, the innermost winning."""


def _carried(found: re.Match[str]) -> str:
    """Translation tools write control characters that XML forbids. Noncharacters carry them past the parser."""
    code = int(found[1], 16) if found[1] else int(found[2]) if found[2] else ord(found[0])
    return found[0] if code in (9, 10, 13) else chr(_CARRIER + code) if code < 32 else UNDECODABLE


def restored(text: str) -> str:
    return text if text.isprintable() else text.translate(_RESTORED)


def escaped(text: str) -> str:
    """The text for an element's content, with a space for each character that XML can't hold."""
    return escape(re.sub(_ILLEGAL, " ", text), {"\r": "&#13;"})


def fits_xml(text: str) -> bool:
    return not re.search(_ILLEGAL, text)


class _Parser:
    """Collects the elements that have one of the given names. Prefixes stay in names, except the root's."""

    def __init__(self, name: object, wanted: Collection[str] = ()) -> None:
        self.units: list[Unit] = []
        self.names: dict[str, None] = {}
        self._name, self._wanted, self._prefix = name, wanted, ""
        self._around: list[dict[str, str]] = [{}]
        self._builder: TreeBuilder | None = None
        self._fed = self._unit_depth = self._unit_line = self._unit_start = 0
        own = self._expat = expat.ParserCreate()
        own.buffer_text = own.specified_attributes = True
        own.UseForeignDTD(True)  # So `&nbsp;` is no error, and stays as it is written.
        own.StartElementHandler, own.EndElementHandler = self._start, self._end
        own.SkippedEntityHandler = self._unknown_entity
        own.EntityDeclHandler = lambda entity, *_: self._refuse(
            f"it declares the entity {entity}, and entities are never expanded. Remove the declaration, "
            "and write its text where it is used"
        )

    def _refuse(self, why: str) -> None:
        raise InputError(f"{self._name}, line {self._expat.CurrentLineNumber}: {why}.")

    def _unknown_entity(self, name: str, is_parameter: bool) -> None:
        if self._builder:
            self._builder.data(f"&{name};")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        depth = len(self._around)
        if depth > MAX_DEPTH:
            self._refuse(f"its elements are nested over {MAX_DEPTH} deep, which is the limit. Export it again")
        if depth == 1:
            self._prefix = name[: name.find(":") + 1]
        name = name.removeprefix(self._prefix)
        if self._builder:
            self._around.append(self._around[-1])
        else:
            self._around.append(self._around[-1] | attributes if self._wanted else attributes)
            if len(self.names) < 1000:
                self.names[name] = None
            if name not in self._wanted:
                return
            self._builder, self._unit_depth = TreeBuilder(), depth
            self._unit_line, self._unit_start = self._expat.CurrentLineNumber, self._expat.CurrentByteIndex
            self._expat.CharacterDataHandler = self._builder.data
        self._builder.start(name, attributes)

    def _end(self, name: str) -> None:
        inherited = self._around.pop()
        if self._builder:
            element = self._builder.end(name.removeprefix(self._prefix))
            if len(self._around) == self._unit_depth:
                self.units.append(Unit(self._unit_line, element, inherited))
                self._builder = self._expat.CharacterDataHandler = None

    def feed(self, data: str | bytes, last: bool = False) -> None:
        try:
            self._expat.Parse(data, last)
        except expat.ExpatError as error:
            if error.code in _CUT_OFF:
                self._refuse("the file ends before its XML does, so it is cut off. Copy or export it again")
            self._refuse(f"this is not well-formed XML ({expat.ErrorString(error.code)}). Mend it there")
        self._fed += len(data.encode() if isinstance(data, str) else data)
        if self._fed - (self._unit_start if self._builder else self._expat.CurrentByteIndex) > MAX_UNIT:
            self._refuse(f"one entry or tag has over {MAX_UNIT:,} bytes, which is the limit. Export it again")


def element_names(chunks: Iterable[bytes], name: object) -> set[str]:
    """It holds the whole document to the limits."""
    parser = _Parser(name)
    for chunk in chunks:
        parser.feed(chunk)
    return set(parser.names)


def read_units(sides: Sides, roots: Collection[str], wanted: Collection[str], expected: str) -> Iterator[Unit]:
    """`expected` says what the file should be, for the message if its root is not among `roots`."""
    parser, held, started = _Parser(sides.path, wanted), "", False
    with open_bytes(sides.path) as stream:
        for chunk in decode(stream, sides.path, sides.clues._replace(declaration=_DECLARATION)):
            text = held + (chunk if started else chunk.lstrip())
            started = started or bool(text)
            cut = text.find("&", max(len(text) - 12, 0))  # A reference must not fall into two chunks.
            text, held = (text, "") if cut < 0 else (text[:cut], text[cut:])
            parser.feed(_SMUGGLED.sub(_carried, text))
            if parser.names and (root := next(iter(parser.names))) not in roots:
                raise InputError(f"{sides.path}: its root element is <{root}>. {expected}")
            yield from parser.units
            parser.units.clear()
    parser.feed(_SMUGGLED.sub(_carried, held), last=True)
    yield from parser.units
