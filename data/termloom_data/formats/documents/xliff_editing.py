"""The parts of an XLIFF unit, and the edits that put their translations in and mark them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from termloom_data.formats.documents.unit import Edit, Origin, edited_part
from termloom_data.formats.documents.xml_text import AttributeChanges, XmlText, changed_tag

_QUALIFIERS = {"exact": "exact-match", "match": "fuzzy-match", "model": "mt-suggestion", "fixed": "term-fixed"}


class Part(NamedTuple):
    """The elements of one segment."""

    source: Element | None
    target: Element | None
    state: Mapping[str, str]
    """The attributes of the element that has its state."""
    trados: Element | None = None
    """Its `sdl:seg`."""


Contents = Sequence[tuple[Part, str]]
"""Segments, each with the markup of its new translation."""


def _new_target(xml: XmlText, after: Element, source: Element, content: str, marks: AttributeChanges) -> Edit:
    name = xml.written_name(source).removesuffix("source") + "target"
    opening = changed_tag(f"<{name}>", {"xml:space": source.get("xml:space"), **marks})
    return xml.after(after, f"{opening}{content}</{name}>")


def _vendor_marks(xml: XmlText, unit: Element, contents: Contents, origin: Origin) -> Iterator[Edit]:
    """Mark the new translations in the way of the tool that wrote the file. Each is left unconfirmed there."""
    machine, exact, changes = origin == "model", origin == "exact", dict[str, str | None]()
    if unit.get("approved") == "yes" and not exact:
        changes["approved"] = "no"
    if "mq:status" in unit.attrib:
        changes["mq:status"] = "MachineTranslated" if machine else "PreTranslated"
    if "m:confirmed" in unit.attrib:
        changes |= {"m:confirmed": "0", "m:trans-origin": "mt" if machine else "tm"}
    if changes:
        yield xml.with_attributes(unit, changes)
    marks = {
        "conf": "Translated" if exact else "Draft",
        "origin": "mt" if machine else "tm",
        "origin-system": "Termloom",
        "percent": "100" if exact else None,
    }
    yield from (xml.with_attributes(part.trados, marks) for part, _ in contents if part.trados is not None)


def version_1_edits(xml: XmlText, unit: Element, contents: Contents, origin: Origin) -> Iterator[Edit]:
    (first, content), source, target = contents[0], unit.find("source"), unit.find("target")
    state = "translated" if origin == "exact" else "needs-review-translation"
    qualifier = None if origin == "fixed" else _QUALIFIERS[origin]
    marks = {"state": state, "state-qualifier": qualifier} if first.trados is None else {}
    yield from _vendor_marks(xml, unit, contents, origin)
    if target is not None and first.target not in (None, target):  # The target has a mark for each segment.
        yield xml.with_attributes(target, marks)
        yield from (xml.with_content(part.target, text) for part, text in contents if part.target is not None)
        return
    segmented = next(unit.iterfind("seg-source"), source)
    assert source is not None and segmented is not None
    if first.source is not source:  # The target gets the segments' marks, and what is between them.
        edits = [xml.with_content(part.source, text) for part, text in contents if part.source is not None]
        content = edited_part(xml.text, xml.content_span(segmented), edits)
    if target is None:
        yield _new_target(xml, segmented, source, content, marks)
    else:
        yield xml.with_content(target, content, marks)


def version_2_edits(xml: XmlText, segment: Element, contents: Contents, origin: Origin) -> Iterator[Edit]:
    (((source, target, *_), content),) = contents
    assert source is not None
    state = "translated" if origin == "exact" else "initial"
    yield xml.with_attributes(segment, {"state": state, "subState": f"termloom:{_QUALIFIERS[origin]}"})
    yield _new_target(xml, source, source, content, {}) if target is None else xml.with_content(target, content)
