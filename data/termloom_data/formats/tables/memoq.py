"""memoQ's termbases as tables. Each term of an entry has a column, and `Term_Info` in the next."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import product

from termloom_data.formats.segment import SIDES, Record
from termloom_data.formats.sides import Sides
from termloom_data.formats.tables.delimited import Cells
from termloom_data.formats.tables.header import languages_named

_NAMES = (*SIDES, "status", "note")


def term_columns(header: Sequence[str]) -> list[int]:
    """Return the columns that hold terms. There are none unless this is memoQ's header."""
    return [index - 1 for index, name in enumerate(header) if index and name.strip().lower() == "term_info"]


def memoq_records(header: Cells, rows: Iterator[Cells], sides: Sides) -> Iterator[Record]:
    """Yield every source term of an entry with every target term. `NonTerm` forbids one."""
    line, names = header
    columns = term_columns(names)
    picked = sides.pick(languages_named([names[column] for column in columns], sides), line)
    if not all(picked):
        raise sides.mismatch(
            sides.place(line), f"the header names {', '.join(names[column] for column in columns)}"
        )
    notes = [index for index, name in enumerate(names) if name.lower().endswith(("_def", "entry_note"))]
    for line, cells in rows:
        cells = [*cells, *[""] * (len(names) - len(cells))]
        sources, targets = ([columns[i] for i in indexes if cells[columns[i]].strip()] for indexes in picked)
        note = " | ".join(filter(None, (cells[index].strip() for index in notes)))
        absent: list[int | None] = [None]
        for source, target in product(sources or absent, targets or absent) if sources or targets else ():
            # `|` and `*` mark where a term's stem ends.
            terms = [
                "" if column is None else cells[column].replace("|", "").replace("*", "")
                for column in (source, target)
            ]
            forbidden = (
                target is not None and "nonterm" in unicodedata.normalize("NFKC", cells[target + 1]).lower()
            )
            yield line, _NAMES, [*terms, "forbidden" if forbidden else "approved", note], None
