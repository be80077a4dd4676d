"""Keeping a text table's cells as text when a spreadsheet opens it."""

from collections.abc import Iterable

from termloom_data.text.normalisation import tidy

FORMULA_STARTS = ("=", "+", "-", "@")
_GUARDED = (*FORMULA_STARTS, '"', "'")  # A spreadsheet reads a cell that starts so as a formula or as quoting.


def guarded(cell: str) -> str:
    return f"'{cell}" if cell.startswith(_GUARDED) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_GUARDED) else cell


def tsv_line(values: Iterable[object]) -> str:
    return "\t".join(guarded(tidy(str(value))) for value in values)
