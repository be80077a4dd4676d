"""What the readers of TMX, XLIFF and Qt's catalogs share."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain, islice

from termloom_data.errors import InputError
from termloom_data.formats.documents.xml_text import XmlText
from termloom_data.formats.io.xml import UNDECODABLE, XmlUnit, read_units
from termloom_data.formats.segment import Segment
from termloom_data.formats.sides import Sides

_SURVEYED_UNITS = 200


def surveyed_units(
    sides: Sides,
    xml: XmlText | None,
    roots: Collection[str],
    names: Collection[str],
    tags_of: Callable[[XmlUnit], list[str]],
) -> Iterator[XmlUnit]:
    """Yield the elements with these `names`, of the text or else of the file. The first show its locales."""
    advice = "Termloom reads TMX, XLIFF, Qt's .ts and Android's strings. Export it as one of those."
    if xml and xml.root.tag not in roots:
        raise InputError(f"{sides.path}: its root element is <{xml.root.tag}>. {advice}")
    units = xml.units(names) if xml else read_units(sides.path, sides.clues, roots, names, advice)
    top = list(islice(units, _SURVEYED_UNITS))
    sides.note_tags(tag for unit in top for tag in tags_of(unit))
    return chain(top, units)


def oriented(segment: Segment, backwards: bool | None = False) -> Segment:
    """Return a segment in the direction that is asked for, with a reason if it is damaged or of another pair."""
    if backwards is None:
        segment = segment._replace(reason="other_language")
    elif backwards:
        segment = segment.reversed()
    if UNDECODABLE in segment.source or UNDECODABLE in segment.target:
        source, target = (text.replace(UNDECODABLE, "\ufffd") for text in (segment.source, segment.target))
        return Segment(segment.file, segment.line, source, target, "undecodable")
    return segment
