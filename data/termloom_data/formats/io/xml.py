"""Reading XML one unit at a time, within limits. Nothing that a file refers to is opened."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat
from xml.sax.saxutils import escape

from termloom_data.errors import InputError
from termloom_data.formats.io.compression import open_bytes
from termloom_data.formats.io.decoding import XML_DECLARATION, Clues, decode

MAX_DEPTH = 200
MAX_UNIT = 4_000_000
"""In bytes: of one translation unit or term entry, and of one tag or comment."""
UNDECODABLE = "\U0001fffe"
"""The character that stands in a unit's text for bytes that are not text."""
ILLEGAL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
"""The characters that XML can't hold."""
_ILLEGAL_OR_REFERENCE = re.compile(
    rf"{ILLEGAL.pattern}|&#x0*(1?[0-9A-Fa-f]|[dD][89a-fA-F]\w\w|[fF]{{3}}[efEF]);|&#0*([12]?\d|3[01]);"
)
_FIRST_MASK = 0xFDD0  # The first of Unicode's 32 noncharacters.
_CONTROL_BY_MASK = {_FIRST_MASK + code: code for code in range(32)}
_REFERENCE_MASK = chr(_FIRST_MASK + 9)  # It stands for the `&` of a reference. A tab needs no mask.
_MASKED_REFERENCE = re.compile(f"{_REFERENCE_MASK}#(?:x([0-9A-Fa-f]+)|([0-9]+));")
COMMENT = "!"
"""The tag that a comment or an instruction has in a tree with places."""
_CUT_OFF = (
    expat.errors.XML_ERROR_NO_ELEMENTS,
    expat.errors.XML_ERROR_UNCLOSED_TOKEN,
    expat.errors.XML_ERROR_PARTIAL_CHAR,
    expat.errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
)


class XmlUnit(NamedTuple):
    """One translation unit or term entry, with the line that it starts on."""

    line: int
    element: Element
    inherited: dict[str, str]
    """The attributes of the element and of those around it. The innermost wins."""


def _mask_control(match: re.Match[str]) -> str:
    """Replace a control character, which translation tools write though XML forbids it, with a noncharacter.

    The text keeps its length, so that places in it are places in the file.
    """
    code = int(match[1], 16) if match[1] else int(match[2]) if match[2] else ord(match[0])
    if code in (9, 10, 13):
        return match[0]
    mask = UNDECODABLE if code >= 32 else _REFERENCE_MASK if match.lastindex else chr(_FIRST_MASK + code)
    return mask + match[0][1:]


def masked(text: str) -> str:
    return _ILLEGAL_OR_REFERENCE.sub(_mask_control, text)


def unmask_controls(text: str) -> str:
    if text.isprintable():
        return text
    text = _MASKED_REFERENCE.sub(lambda code: chr(int(code[1], 16) if code[1] else int(code[2])), text)
    return text.translate(_CONTROL_BY_MASK)


def escaped(text: str) -> str:
    """Return the text as an element's content, with a space for each character that XML can't hold."""
    return escape(ILLEGAL.sub(" ", text), {"\r": "&#13;"})


class _Parser:
    """A parser that collects the elements with the `wanted` names. Prefixes stay in names, except the root's."""

    def __init__(self, name: object, wanted: Collection[str] = ()) -> None:
        self.units: list[XmlUnit] = []
        self.names: dict[str, None] = {}
        self._name, self._wanted, self._prefix = name, wanted, ""
        self._inherited: list[dict[str, str]] = [{}]  # For each element that is open.
        self._builder: TreeBuilder | None = None
        self._bytes_fed = self._unit_depth = self._unit_line = self._unit_start = 0
        parser = self._expat = expat.ParserCreate()
        parser.buffer_text = parser.specified_attributes = True
        parser.UseForeignDTD(True)  # So `&nbsp;` is no error, and stays as it is written.
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.SkippedEntityHandler = self._unknown_entity
        parser.EntityDeclHandler = lambda entity, *_: self._refuse(
            f"it declares the entity {entity}, and entities are never expanded. Remove the declaration, "
            "and write its text where it is used"
        )

    def _refuse(self, why: str) -> None:
        raise InputError(f"{self._name}, line {self._expat.CurrentLineNumber}: {why}.")

    def _unknown_entity(self, name: str, is_parameter: bool) -> None:
        if self._builder:
            self._builder.data(f"&{name};")

    def _is_wanted(self, name: str) -> bool:
        return name in self._wanted

    def _start(self, name: str, attributes: dict[str, str]) -> Element | None:
        depth = len(self._inherited)
        if depth > MAX_DEPTH:
            self._refuse(f"its elements are nested over {MAX_DEPTH} deep, which is the limit. Export it again")
        if depth == 1:
            self._prefix = name[: name.find(":") + 1]
        name = name.removeprefix(self._prefix)
        if self._builder:
            self._inherited.append(self._inherited[-1])
        else:
            self._inherited.append(self._inherited[-1] | attributes if self._wanted else attributes)
            if len(self.names) < 1000:
                self.names[name] = None
            if not self._is_wanted(name):
                return None
            self._builder, self._unit_depth = TreeBuilder(), depth
            self._unit_line, self._unit_start = self._expat.CurrentLineNumber, self._expat.CurrentByteIndex
            self._expat.CharacterDataHandler = self._builder.data
        return self._builder.start(name, attributes)

    def _end(self, name: str) -> None:
        inherited = self._inherited.pop()
        if self._builder:
            element = self._builder.end(name.removeprefix(self._prefix))
            if len(self._inherited) == self._unit_depth:
                self.units.append(XmlUnit(self._unit_line, element, inherited))
                self._builder = self._expat.CharacterDataHandler = None

    def feed(self, data: bytes | str, last: bool = False) -> None:
        try:
            self._expat.Parse(data, last)
        except expat.ExpatError as error:
            if expat.ErrorString(error.code) in _CUT_OFF:
                self._refuse("the file ends before its XML does, so it is cut off. Copy or export it again")
            self._refuse(f"this is not well-formed XML ({expat.ErrorString(error.code)}). Mend it there")
        self._bytes_fed += len(data.encode() if isinstance(data, str) else data)
        if (
            not last
            and self._bytes_fed - (self._unit_start if self._builder else self._expat.CurrentByteIndex) > MAX_UNIT
        ):
            self._refuse(f"one entry or tag has over {MAX_UNIT:,} bytes, which is the limit. Export it again")


def element_names(chunks: Iterable[bytes], name: object) -> set[str]:
    """Return the names of a document's elements, and refuse the document if it is past the limits."""
    parser = _Parser(name)
    for chunk in chunks:
        parser.feed(chunk)
    return set(parser.names)


class _PlacingParser(_Parser):
    """A parser that builds the whole tree, with its comments, and notes where each element starts and ends."""

    def __init__(self, name: object) -> None:
        super().__init__(name)
        self.places: dict[Element, list[int]] = {}
        self._open: list[list[int]] = []
        self._expat.CommentHandler = self._comment
        self._expat.ProcessingInstructionHandler = lambda *_: self._comment("")

    def _is_wanted(self, name: str) -> bool:
        return True

    def _start(self, name: str, attributes: dict[str, str]) -> Element | None:
        if (element := super()._start(name, attributes)) is not None:
            self._open.append(self.places.setdefault(element, [self._expat.CurrentByteIndex]))
        return element

    def _end(self, name: str) -> None:
        self._open.pop().append(self._expat.CurrentByteIndex)
        super()._end(name)

    def _comment(self, text: str) -> None:
        if self._builder:
            self._start(COMMENT, {"text": text})
            self._end(COMMENT)


def placed_tree(text: str, name: object) -> tuple[Element, dict[Element, list[int]]]:
    """Return the root of a `masked` document, and the offsets in UTF-8 of each element's start tag and end tag."""
    parser = _PlacingParser(name)
    parser.feed(text, last=True)
    return parser.units[0].element, parser.places


def read_units(
    path: Path, clues: Clues, roots: Collection[str], wanted: Collection[str], advice: str
) -> Iterator[XmlUnit]:
    """Yield the elements with the `wanted` names. A root not among `roots` is refused with the `advice`."""
    parser, held, started = _Parser(path, wanted), "", False
    with open_bytes(path) as stream:
        for chunk in decode(stream, path, clues._replace(declaration=XML_DECLARATION)):
            text = held + (chunk if started else chunk.lstrip())
            started = started or bool(text)
            cut = text.find("&", max(len(text) - 12, 0))  # A reference must not fall into two chunks.
            text, held = (text, "") if cut < 0 else (text[:cut], text[cut:])
            parser.feed(masked(text))
            if parser.names and (root := next(iter(parser.names))) not in roots:
                raise InputError(f"{path}: its root element is <{root}>. {advice}")
            yield from parser.units
            parser.units.clear()
    parser.feed(masked(held), last=True)
    yield from parser.units
