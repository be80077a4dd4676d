"""Bilingual documents in XLIFF 1 and 2, with what Trados and memoQ add to them."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from termloom_data.formats.documents.inline import segment_text
from termloom_data.formats.io.xml import Unit
from termloom_data.formats.row import Row
from termloom_data.formats.sides import Sides

Segment = tuple[Element | None, Element | None, str]
"""A source, its target, and their state."""
_UNSTARTED = {"new", "needs-translation", "initial", "notstarted", "unspecified"}
_UNSURE = {"needs-adaptation", "needs-l10n", "needs-review-adaptation", "needs-review-l10n",
           "needs-review-translation", "fuzzy-match", "mt-suggestion", "draft", "rejectedtranslation",
           "rejectedsignoff", "partiallyedited", "machinetranslated", "assembledfromfragments"}  # fmt: skip


def _marked(element: Element | None) -> dict[str, Element]:
    marks = [] if element is None else [own for own in element.iter("mrk") if own.get("mtype") == "seg"]
    return {own.get("mid", str(at)): own for at, own in enumerate(marks)}


def _segments_1(unit: Element) -> Iterator[Segment]:
    target = unit.find("target")
    own = {} if target is None else target.attrib
    state = own.get("state") or unit.get("mq:status") or own.get("state-qualifier", "")
    sources, targets = _marked(unit.find("seg-source")), _marked(target)
    if not sources or not targets or targets.keys() - sources.keys():
        yield unit.find("source"), target, state
        return
    confirmed = {seg.get("id"): seg.get("conf") for seg in unit.iter("sdl:seg")}
    for mid, source in sources.items():
        yield source, targets.get(mid), confirmed.get(mid.replace("_x0020_", " ")) or state


def _segments_2(unit: Element) -> Iterator[Segment]:
    for segment in unit.findall("segment") or [Element("segment")]:
        yield segment.find("source"), segment.find("target"), segment.get("state", "")


def _reason(source: str, target: str, state: str) -> str | None:
    if source.strip() and (not target.strip() or (state in _UNSTARTED and source == target)):
        return "untranslated"
    return "fuzzy" if target.strip() and (state in _UNSTARTED or state in _UNSURE) else None


def _language(unit: Unit, side: str, *attributes: str) -> str:
    own = unit.element.find(side)
    declared = [None if own is None else own.get("xml:lang"), *map(unit.inherited.get, attributes)]
    return next(filter(None, declared), "")


def unit_languages(unit: Unit) -> list[str]:
    return [
        _language(unit, "source", "source-language", "srcLang"),
        _language(unit, "target", "target-language", "trgLang"),
    ]


def xliff_rows(unit: Unit, sides: Sides) -> Iterator[Row]:
    """A row for each segment. Suggestions from a memory, and a unit's glossary, are no part of it."""
    backwards = sides.backwards(*unit_languages(unit))
    fixed = unit.inherited.get("translate") == "no" or unit.element.get("restype") == "x-gettext-domain-header"
    keeps_space = unit.inherited.get("xml:space") == "preserve"
    for *parts, state in (_segments_2 if unit.element.tag == "unit" else _segments_1)(unit.element):
        source, target = (segment_text(own, keeps_space).strip() for own in parts)
        reason = "not_translatable" if fixed else _reason(source, target, state.lower())
        texts = (target, source) if backwards else (source, target)
        yield Row(sides.path, unit.line, *texts, "other_language" if backwards is None else reason)
