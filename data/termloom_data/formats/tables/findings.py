"""Tables for people to read: what changed in a glossary, and what the corpus translates inconsistently."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from termloom_data.files import write_lines
from termloom_data.formats.io.lines import read_lines
from termloom_data.formats.tables.formula_guard import tsv_line, unguarded

FINDINGS_FORMAT = 1


def write_findings(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    write_lines(path, [tsv_line([*columns, "format"]), *(tsv_line([*row, FINDINGS_FORMAT]) for row in rows)])


def read_findings(path: Path) -> list[dict[str, str]]:
    header, *rows = (line.split("\t") for line in read_lines(path))
    return [dict(zip(header, map(unguarded, row), strict=False)) for row in rows]
