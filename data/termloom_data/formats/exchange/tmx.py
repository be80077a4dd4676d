"""Translation memories in TMX."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from itertools import islice, product
from pathlib import Path
from xml.etree.ElementTree import Element, tostring
from xml.sax.saxutils import quoteattr

from termloom_data.formats.documents.inline import coded_text, segment_text
from termloom_data.formats.documents.units import UnitPairs, surveyed_units, unit_records
from termloom_data.formats.io.compression import writing
from termloom_data.formats.io.xml import ILLEGAL, XmlUnit, escaped, read_units, unmask_controls
from termloom_data.formats.row import Pairs, Record, Tags, warn_of_replaced
from termloom_data.formats.sides import Sides

ROOTS = ("tmx",)
_NO_VARIANT = Element("tuv")


def _unit_tags(unit: XmlUnit) -> list[str]:
    # TMX 1.1 wrote `lang`.
    return [variant.get("xml:lang") or variant.get("lang") or "" for variant in unit.element.findall("tuv")]


def _date(target: Element, unit: Element) -> str:
    dates = (element.get(name) for name in ("changedate", "creationdate") for element in (target, unit))
    return next(filter(None, dates), "")


def _unit_pairs(unit: XmlUnit, sides: Sides) -> UnitPairs:
    """Yield one pair, unless the unit has several texts in a language."""
    variants, tags = unit.element.findall("tuv"), _unit_tags(unit)
    sources, targets = ([variants[index] for index in indexes] for indexes in sides.pick(tags, unit.line))
    for pair in product(sources or [_NO_VARIANT], targets or [_NO_VARIANT]):
        segments = [variant.find("seg") for variant in pair]
        source, target = (segment_text(segment, keeps_space=True) for segment in segments)
        if sources and targets:
            reason = "untranslated" if bool(source.strip()) != bool(target.strip()) else None
        else:
            reason = "malformed" if not all(tags) else "untranslated" if len(tags) < 2 else "other_language"
        details = [_date(pair[1], unit.element), *map(coded_text, segments)] if sides.detailed else []
        yield [source, target, *details], reason


def read(sides: Sides) -> Iterator[Record]:
    return unit_records(sides, ROOTS, ["tu"], _unit_tags, _unit_pairs)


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
            for unit in surveyed_units(sides, ROOTS, ["tu"], _unit_tags):
                if any(list(islice(kept, sum(1 for _ in _unit_pairs(unit, sides))))):
                    file.write(f"    {_written(unit.element)}\n")
        file.write("  </body>\n</tmx>\n")
