"""Translation memories in TMX."""

from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from itertools import islice, product
from pathlib import Path
from xml.etree.ElementTree import Element, tostring
from xml.sax.saxutils import quoteattr

from termloom_data.formats.documents.inline import coded_text, segment_text
from termloom_data.formats.documents.unit import Document, Edit, Unit
from termloom_data.formats.documents.xml_text import XmlText
from termloom_data.formats.documents.xml_units import oriented, surveyed_units
from termloom_data.formats.io.compression import writing
from termloom_data.formats.io.xml import ILLEGAL, XmlUnit, escaped, read_units, unmask_controls
from termloom_data.formats.segment import Details, Pairs, Segment, Tags, warn_of_replaced
from termloom_data.formats.sides import Sides

ROOTS = ("tmx",)
_REVIEW_MARK = '<prop type="x-termloom-review">term fixed</prop>'
_NO_VARIANT = Element("tuv")


def _unit_tags(unit: XmlUnit) -> list[str]:
    # TMX 1.1 wrote `lang`.
    return [variant.get("xml:lang") or variant.get("lang") or "" for variant in unit.element.findall("tuv")]


def _details(unit: Element, target: Element) -> Details:
    dates = (element.get(name) for name in ("changedate", "creationdate") for element in (target, unit))
    return Details(unit.get("tuid", ""), note=segment_text(unit.find("note")), date=next(filter(None, dates), ""))


class _TmxUnit(Unit):
    """A unit, which has one segment unless it has several texts in a language."""

    def __init__(self, unit: XmlUnit, sides: Sides, xml: XmlText | None = None) -> None:
        variants, tags = unit.element.findall("tuv"), _unit_tags(unit)
        sources, targets = ([variants[index] for index in indexes] for indexes in sides.pick(tags, unit.line))
        self._xml, self._targets, self.segments = xml, targets, []
        for pair in product(sources or [_NO_VARIANT], targets or [_NO_VARIANT]):
            elements = pair[0].find("seg"), pair[1].find("seg")
            source, target = segment_text(elements[0], True), segment_text(elements[1], True)
            if sources and targets:
                reason = "untranslated" if bool(source.strip()) != bool(target.strip()) else None
            else:
                reason = "malformed" if not all(tags) else "untranslated" if len(tags) < 2 else "other_language"
            segment = Segment(sides.path, unit.line, source, target, reason)
            if sides.detailed:
                coded = coded_text(elements[0], None, True, True)[0], coded_text(elements[1], None, True, False)[0]
                segment = segment._replace(details=_details(unit.element, pair[1]), coded=coded)
            self.segments.append(oriented(segment))

    def revise(self, texts: Mapping[int, str]) -> Iterator[Edit]:
        xml, by_variant = (
            self._xml,
            {self._targets[index % len(self._targets)]: new for index, new in texts.items()},
        )
        for variant, text in by_variant.items():
            element = variant.find("seg")
            assert xml and element is not None
            if _REVIEW_MARK not in xml.markup(variant):
                start = xml.span(element)[0]
                yield Edit(start, start, _REVIEW_MARK + xml.indent(element))
            yield xml.with_content(element, coded_text(element, xml, True, False)[1].render(text, escaped))


def read(sides: Sides, document: Document | None = None) -> Iterator[Unit]:
    xml = XmlText(document.text, sides.path) if document else None
    return (_TmxUnit(unit, sides, xml) for unit in surveyed_units(sides, xml, ROOTS, ["tu"], _unit_tags))


def _header(tags: Tags) -> str:
    return (
        f'<header creationtool="Termloom" creationtoolversion="{version("termloom")}" segtype="sentence"'
        f' o-tmf="Termloom" adminlang="en" srclang="{tags[0]}" datatype="plaintext"/>'
    )


def write_pairs(path: Path, pairs: Pairs, tags: Tags) -> None:
    with writing(path, "wt") as file:
        file.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n  {_header(tags)}\n  <body>\n')
        for pair in warn_of_replaced(
            path, pairs, lambda pair: ILLEGAL.search("".join(pair)), "control characters"
        ):
            variants = (
                f'      <tuv xml:lang="{tag}"><seg>{escaped(text)}</seg></tuv>\n'
                for tag, text in zip(tags, pair, strict=True)
            )
            file.write(f"    <tu>\n{''.join(variants)}    </tu>\n")
        file.write("  </body>\n</tmx>\n")


def _written(element: Element) -> str:
    element.tail = None
    text = tostring(element, encoding="unicode").replace("\r", "&#13;")
    return ILLEGAL.sub(lambda control: f"&#{ord(control[0])};", unmask_controls(text))


def copy_units(files: Sequence[Sides], kept: Iterator[bool], path: Path) -> None:
    """Write the units that have a kept pair, as they are. `kept` has a value for each pair that `read` gives."""
    top = next(read_units(files[0].path, files[0].clues, ROOTS, ["header"], ""), None)
    with writing(path, "wt") as file:
        attributes = top.inherited.items() if top else ()
        root = "".join(f" {name}={quoteattr(value)}" for name, value in attributes if name.startswith("xmlns"))
        header = _written(top.element) if top else _header(files[0].tags)
        file.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4"{root}>\n  {header}\n  <body>\n')
        for sides in files:
            for unit in surveyed_units(sides, None, ROOTS, ["tu"], _unit_tags):
                if any(list(islice(kept, len(_TmxUnit(unit, sides).segments)))):
                    file.write(f"    {_written(unit.element)}\n")
        file.write("  </body>\n</tmx>\n")
