"""Translation memories in TMX."""

from collections.abc import Iterable, Iterator
from importlib.metadata import version
from itertools import product
from pathlib import Path

from termloom_data.formats.documents.inline import segment_text
from termloom_data.formats.io.compression import writing_text
from termloom_data.formats.io.xml import Unit, escaped
from termloom_data.formats.row import Row, place
from termloom_data.formats.sides import Sides


def unit_languages(unit: Unit) -> list[str]:
    """TMX 1.1 wrote `lang`."""
    return [own.get("xml:lang") or own.get("lang") or "" for own in unit.element.findall("tuv")]


def tmx_rows(unit: Unit, sides: Sides) -> Iterator[Row]:
    """One row, unless the unit has several texts in a language."""
    variants, tags = unit.element.findall("tuv"), unit_languages(unit)
    found = sides.pick(tags, place(sides.path, unit.line))
    sources, targets = ([segment_text(variants[at].find("seg"), True) for at in own] for own in found)
    for source, target in product(sources or [""], targets or [""]):
        reason = None
        if not all(found):
            reason = "malformed" if not all(tags) else "untranslated" if len(tags) < 2 else "other_language"
        elif bool(source.strip()) != bool(target.strip()):
            reason = "untranslated"
        yield Row(sides.path, unit.line, source, target, reason)


def write_tmx(path: Path, pairs: Iterable[tuple[str, str]], tags: tuple[str, str]) -> None:
    with writing_text(path) as file:
        file.write(
            '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
            f'  <header creationtool="Termloom" creationtoolversion="{version("termloom")}" segtype="sentence"'
            f' o-tmf="Termloom" adminlang="en" srclang="{tags[0]}" datatype="plaintext"/>\n  <body>\n'
        )
        for pair in pairs:
            variants = (
                f'      <tuv xml:lang="{tag}"><seg>{escaped(text)}</seg></tuv>\n'
                for tag, text in zip(tags, pair, strict=True)
            )
            file.write(f"    <tu>\n{''.join(variants)}    </tu>\n")
        file.write("  </body>\n</tmx>\n")
