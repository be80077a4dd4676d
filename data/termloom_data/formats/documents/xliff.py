"""Reading the pairs of XLIFF 1 and 2, with what the translation tools add to them."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from termloom_data.formats.documents import xliff_states as states
from termloom_data.formats.documents.inline import coded_text, segment_text
from termloom_data.formats.documents.units import UnitPairs, unit_records
from termloom_data.formats.io.xml import XmlUnit
from termloom_data.formats.row import Record
from termloom_data.formats.sides import Sides

ROOTS = ("xliff",)
_Segments = Iterator[tuple[Element | None, Element | None, states.Attributes, states.Attributes]]
"""A source, its target, the attributes with their state, and those of their `sdl:seg`."""


def _segment_marks(element: Element | None) -> dict[str, Element]:
    marks = [] if element is None else element.iterfind(".//mrk[@mtype='seg']")
    return {mark.get("mid", str(index)): mark for index, mark in enumerate(marks)}


def _version_1_segments(unit: Element) -> _Segments:
    target = unit.find("target")
    attributes = {} if target is None else target.attrib
    sources, targets = _segment_marks(unit.find("seg-source")), _segment_marks(target)
    if not sources or not targets or targets.keys() - sources.keys():
        yield unit.find("source"), target, attributes, {}
        return
    trados = {segment.get("id"): segment.attrib for segment in unit.iter("sdl:seg")}
    for mark_id, source in sources.items():
        yield source, targets.get(mark_id), attributes, trados.get(mark_id.replace("_x0020_", " "), {})


def _add_original_data(unit: Element) -> None:
    """Give each code the markup that it stands for, which XLIFF 2 keeps apart, as XLIFF 1 would hold it."""
    data = {entry.get("id"): "".join(entry.itertext()) for entry in unit.iterfind("originalData/data")}
    for code in unit.iter() if data else ():
        if code.tag in ("ph", "sc", "ec") and code.get("dataRef") in data:
            code.text = data[code.get("dataRef")]
        elif code.tag == "pc" and code.get("dataRefStart") in data:
            code.set("equiv", data[code.get("dataRefStart")])


def _version_2_segments(unit: Element) -> _Segments:
    _add_original_data(unit)
    for segment in unit.findall("segment") or [Element("segment")]:
        yield segment.find("source"), segment.find("target"), segment.attrib, {}


def _side_tag(unit: XmlUnit, side: str, version_2_attribute: str) -> str:
    text = unit.element.find(side)
    declared = "" if text is None else text.get("xml:lang")
    return declared or unit.inherited.get(f"{side}-language") or unit.inherited.get(version_2_attribute, "")


def _unit_tags(unit: XmlUnit) -> list[str]:
    return [_side_tag(unit, "source", "srcLang"), _side_tag(unit, "target", "trgLang")]


def _text(unit: XmlUnit, element: Element | None) -> str:
    inner = (None if element is None else element.get("xml:space")) or unit.inherited.get("xml:space")
    text = segment_text(element, keeps_space=inner == "preserve")
    return (states.PHRASE_CODE.sub("", text) if states.is_phrase(unit.inherited) else text).strip()


def _coded_text(unit: XmlUnit, element: Element | None) -> str:
    if not states.is_phrase(unit.inherited):
        return coded_text(element)
    tags = {"opens": '<g id="{}">', "closes": "</g>"}
    return states.PHRASE_CODE.sub(
        lambda code: tags[code.lastgroup].format(code[code.lastgroup]) if code.lastgroup else code[0],
        segment_text(element),
    )


def _unit_pairs(unit: XmlUnit, sides: Sides) -> UnitPairs:
    """Yield a pair for each segment. Suggestions from a memory, and a unit's glossary, are left out."""
    backwards, attributes = sides.is_backwards(*_unit_tags(unit)), unit.element.attrib
    translatable = (
        unit.inherited.get("translate") != "no" or unit.element.find(".//*[@translate='yes']") is not None
    )
    segments = _version_2_segments if unit.element.tag == "unit" else _version_1_segments
    for *elements, state, trados in segments(unit.element):
        source, target = (_text(unit, element) for element in elements)
        reason = "fuzzy" if target and states.is_draft(attributes, state, trados) else None
        if not translatable or attributes.get("restype") == "x-gettext-domain-header":
            reason = "not_translatable"
        elif source and (not target or (source == target and states.is_unstarted(attributes, state, trados))):
            reason = "untranslated"
        order = -1 if backwards else 1
        coded = (_coded_text(unit, element) for element in elements[::order])
        details = [unit.inherited.get("date", ""), *coded] if sides.detailed else []
        yield [*[source, target][::order], *details], "other_language" if backwards is None else reason


def read(sides: Sides) -> Iterator[Record]:
    return unit_records(sides, ROOTS, ["trans-unit", "unit"], _unit_tags, _unit_pairs)
