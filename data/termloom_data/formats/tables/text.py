"""Text tables: TSV, CSV, and lines of `source ||| target`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from termloom_data.errors import InputError
from termloom_data.formats.io.compression import ending, write_text
from termloom_data.formats.io.lines import MAX_LINE, read_lines
from termloom_data.formats.segment import SIDES, Pairs, Record, Tags, warn_of_replaced
from termloom_data.formats.sides import Sides
from termloom_data.formats.tables import delimited
from termloom_data.formats.tables.delimited import BARS, TableDialect, quoted, split_rows
from termloom_data.formats.tables.formula_guard import guarded, tsv_line
from termloom_data.formats.tables.glossary_columns import glossary_table
from termloom_data.formats.tables.memoq import term_columns
from termloom_data.formats.tables.records import find_header, table_records
from termloom_data.glossary.entries import Sense
from termloom_data.text.normalisation import one_line

CSV_FORMAT = 1
_SAMPLED_LINES = 200
_OMEGAT_COMMENT = "# Glossary in tab-separated format"
"""OmegaT starts a glossary with this line, in the place of a header."""
_EXCEL_HINT = re.compile(r'"?sep=([^"\s]|\t)"?[\t,;]*', re.IGNORECASE)


def _separator_by_header(top: list[str], given: str | None, sides: Sides) -> tuple[str | None, int | None]:
    """Return the first separator that splits a line into a header, and that line's index."""
    for separator in [given] if given else "\t,;|":
        if separator == BARS or (separator == "|" and any(BARS in line for line in top)):
            continue
        if any(term_columns(line.split(separator)) for line in top[:1]):
            return separator, 0
        try:
            if header := find_header(list(split_rows(top, TableDialect(separator), 0)), sides):
                return separator, header[0]
        except InputError:  # It is a header, and `table_records` will say what is wrong with it.
            return separator, 0
    return given, None


def read(sides: Sides) -> Iterator[Record]:
    lines = read_lines(sides.path, sides.clues, tolerant=True)
    top: list[str] = []
    while len(top) < _SAMPLED_LINES and sum(map(len, top)) < MAX_LINE and (line := next(lines, None)) is not None:
        top.append(line)
    if sides.term_columns and top and top[0].startswith(_OMEGAT_COMMENT):
        top[0] = "source\ttarget\tnote"
    hint = _EXCEL_HINT.fullmatch(top[0]) if top else None
    top = top[1:] if hint else top
    separator, header = _separator_by_header(top, sides.reading.separator or (hint[1] if hint else None), sides)
    separator = separator or delimited.guess_separator(top, ending(sides.path), sides.path)
    if not separator and not sides.term_columns and ending(sides.path) not in (".tsv", ".csv"):
        raise InputError(
            f"{sides.path}: this is not a bilingual file that Termloom reads. Give two line-aligned files, or one "
            "of: TMX, XLIFF, PO, MO, XLSX, CSV, TSV, JSON, JSON Lines, Parquet, `source ||| target` lines. "
            "For a table, --separator names what parts its cells."
        )
    dialect = delimited.find_dialect(top, separator or "\t", header, bool(sides.term_columns))
    rows = split_rows(chain(top, lines), dialect, start=2 if hint else 1)
    if separator == BARS:
        return ((number, SIDES, cells, getattr(cells[0], "reason", None)) for number, cells in rows)
    return table_records(rows, sides)


def _flatten(text: str) -> str:
    return one_line(text).replace("\t", " ")


def write_tsv_pairs(path: Path, pairs: Pairs, tags: Tags) -> None:
    pairs = warn_of_replaced(path, pairs, lambda pair: pair != tuple(map(_flatten, pair)), "tabs or line breaks")
    rows = ([delimited.tab_quoted(_flatten(text).strip()) for text in pair] for pair in chain([SIDES], pairs))
    write_text(path, map("\t".join, rows))


def write_tsv_senses(path: Path, senses: Sequence[Sense], tags: Tags | None = None) -> None:
    header, rows = glossary_table(senses)
    write_text(path, chain([tsv_line(header)], map(tsv_line, rows)))


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table for a spreadsheet. Excel needs the byte-order mark to take the file for UTF-8."""
    lines = (",".join(quoted(guarded(str(cell))) for cell in row) for row in rows)
    write_text(path, chain(["\ufeff" + ",".join(map(quoted, header))], lines), "\r\n")


def write_csv_pairs(path: Path, pairs: Pairs, tags: Tags) -> None:
    write_csv(path, (*SIDES, "format"), ((*pair, CSV_FORMAT) for pair in pairs))


def write_csv_senses(path: Path, senses: Sequence[Sense], tags: Tags) -> None:
    write_csv(path, *glossary_table(senses))
