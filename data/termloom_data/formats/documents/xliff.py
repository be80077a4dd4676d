"""Bilingual documents in XLIFF 1 and 2, with what Trados and memoQ add to them."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from termloom_data.formats.documents.inline import coded_text, segment_text
from termloom_data.formats.documents.units import UnitPairs, unit_records
from termloom_data.formats.io.xml import XmlUnit
from termloom_data.formats.row import Record
from termloom_data.formats.sides import Sides

ROOTS = ("xliff",)
_Segments = Iterator[tuple[Element | None, Element | None, str]]  # A source, its target, and their state.
_UNSTARTED = {"new", "needs-translation", "initial", "notstarted", "unspecified"}
_UNSURE = {"needs-adaptation", "needs-l10n", "needs-review-adaptation", "needs-review-l10n",
           "needs-review-translation", "fuzzy-match", "mt-suggestion", "draft", "rejectedtranslation",
           "rejectedsignoff", "partiallyedited", "machinetranslated", "assembledfromfragments"}  # fmt: skip


def _segment_marks(element: Element | None) -> dict[str, Element]:
    marks = [] if element is None else element.iterfind(".//mrk[@mtype='seg']")
    return {mark.get("mid", str(index)): mark for index, mark in enumerate(marks)}


def _version_1_segments(unit: Element) -> _Segments:
    target = unit.find("target")
    attributes = {} if target is None else target.attrib
    state = attributes.get("state") or unit.get("mq:status") or attributes.get("state-qualifier", "")
    sources, targets = _segment_marks(unit.find("seg-source")), _segment_marks(target)
    if not sources or not targets or targets.keys() - sources.keys():
        yield unit.find("source"), target, state
        return
    trados_states = {segment.get("id"): segment.get("conf") for segment in unit.iter("sdl:seg")}
    for mark_id, source in sources.items():
        yield source, targets.get(mark_id), trados_states.get(mark_id.replace("_x0020_", " ")) or state


def _version_2_segments(unit: Element) -> _Segments:
    for segment in unit.findall("segment") or [Element("segment")]:
        yield segment.find("source"), segment.find("target"), segment.get("state", "")


def _why_unusable(source: str, target: str, state: str) -> str | None:
    if source and (not target or (state in _UNSTARTED and source == target)):
        return "untranslated"
    return "fuzzy" if target and (state in _UNSTARTED or state in _UNSURE) else None


def _side_tag(unit: XmlUnit, side: str, version_2_attribute: str) -> str:
    text = unit.element.find(side)
    declared = "" if text is None else text.get("xml:lang")
    return declared or unit.inherited.get(f"{side}-language") or unit.inherited.get(version_2_attribute, "")


def _unit_tags(unit: XmlUnit) -> list[str]:
    return [_side_tag(unit, "source", "srcLang"), _side_tag(unit, "target", "trgLang")]


def _unit_pairs(unit: XmlUnit, sides: Sides) -> UnitPairs:
    """Yield a pair for each segment. Suggestions from a memory, and a unit's glossary, are left out."""
    backwards = sides.is_backwards(*_unit_tags(unit))
    locked = unit.inherited.get("translate") == "no" or unit.element.get("restype") == "x-gettext-domain-header"
    keeps_space = unit.inherited.get("xml:space") == "preserve"
    segments = _version_2_segments if unit.element.tag == "unit" else _version_1_segments
    for *elements, state in segments(unit.element):
        source, target = (segment_text(element, keeps_space).strip() for element in elements)
        reason = "not_translatable" if locked else _why_unusable(source, target, state.lower())
        order = -1 if backwards else 1
        details = [unit.inherited.get("date", ""), *map(coded_text, elements[::order])] if sides.detailed else []
        yield [*[source, target][::order], *details], "other_language" if backwards is None else reason


def read(sides: Sides) -> Iterator[Record]:
    return unit_records(sides, ROOTS, ["trans-unit", "unit"], _unit_tags, _unit_pairs)
