"""What the readers of TMX and XLIFF share: from a file's XML units to its records."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain, islice

from termloom_data.formats.io.xml import UNDECODABLE, XmlUnit, read_units
from termloom_data.formats.row import DETAILED, SIDES, Record
from termloom_data.formats.sides import Sides

UnitPairs = Iterator[tuple[list[str], str | None]]
"""Each source and target of a unit, followed by any `Details`, with any reason to leave them out."""
_SURVEYED_UNITS = 200


def surveyed_units(
    sides: Sides, roots: Collection[str], names: Collection[str], tags_of: Callable[[XmlUnit], list[str]]
) -> Iterator[XmlUnit]:
    """Yield the elements with these `names`. The first ones show which locales the file has."""
    advice = "Termloom reads TMX, XLIFF, Qt's .ts and Android's strings. Export it as one of those."
    units = read_units(sides.path, sides.clues, roots, names, advice)
    top = list(islice(units, _SURVEYED_UNITS))
    sides.note_tags(tag for unit in top for tag in tags_of(unit))
    yield from chain(top, units)


def unit_records(
    sides: Sides,
    roots: Collection[str],
    names: Collection[str],
    tags_of: Callable[[XmlUnit], list[str]],
    pairs_of: Callable[[XmlUnit, Sides], UnitPairs],
) -> Iterator[Record]:
    """Yield the pairs of the elements with these `names`."""
    cells = DETAILED if sides.detailed else SIDES
    for unit in surveyed_units(sides, roots, names, tags_of):
        for texts, reason in pairs_of(unit, sides):
            if UNDECODABLE in "".join(texts):
                yield unit.line, cells, [text.replace(UNDECODABLE, "\ufffd") for text in texts], "undecodable"
            else:
                yield unit.line, cells, texts, reason
