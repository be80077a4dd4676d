"""Glossaries: a row for each sense, a term's best sense first."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from termloom_data.errors import InputError, check_format
from termloom_data.files import by_suffix, json_line, write_lines
from termloom_data.formats.lines import parse_json, read_lines
from termloom_data.formats.tsv import read_table
from termloom_data.languages import Languages
from termloom_data.text import tidy

log = logging.getLogger("termloom")
GLOSSARY_FORMAT = 1
STATUSES = ("approved", "mined", "rejected", "forbidden")
REFUSED = ("rejected", "forbidden")
"""A rejected sense is never asked for. A forbidden one must not even be written."""
VERBATIM = "do-not-translate"
"""The kind of an entry that stays as it is. A user may write it as the status, or flag it in a column."""
_VERBATIM_NAMES = (VERBATIM, "do_not_translate", "do not translate", "dnt")
_YES, _NO = ("yes", "y", "true", "1", "x"), ("no", "n", "false", "0", "")
_GUARDED = ("=", "+", "-", "@", '"', "'")
"""A spreadsheet reads a cell that starts with one of these as a formula or as quoting."""


@dataclass(frozen=True)
class Sense:
    """One translation of one term."""

    source: str
    target: str
    status: str = "approved"
    kind: str = "glossary"
    count: int = 0
    """How many training pairs show this sense."""
    score: float = 0.0
    """The term's score, by which the glossary is ranked."""
    example_source: str = ""
    example_target: str = ""


_COLUMNS = [field.name for field in fields(Sense)]


def by_term(senses: Iterable[Sense], key: Callable[[str], str] = str) -> dict[str, list[Sense]]:
    """The senses in order, under the key of their source. A term with none gives an empty list."""
    terms = defaultdict(list)
    for sense in senses:
        terms[key(sense.source)].append(sense)
    return terms


def tsv_line(values: Iterable[object]) -> str:
    """Cells that a spreadsheet keeps as text."""
    cells = (tidy(str(value)) for value in values)
    return "\t".join(f"'{cell}" if cell.startswith(_GUARDED) else cell for cell in cells)


def write_glossary(path: Path, senses: Iterable[Sense]) -> None:
    rows = (tsv_line((*vars(sense).values(), GLOSSARY_FORMAT)) for sense in senses)
    write_lines(path, [tsv_line([*_COLUMNS, "format"]), *rows])


def _write_json_lines(path: Path, senses: Iterable[Sense]) -> None:
    write_lines(path, (json_line(asdict(sense) | {"format": GLOSSARY_FORMAT}) for sense in senses))


def glossary_writer(path: Path) -> Callable[[Path, Iterable[Sense]], None]:
    return by_suffix(path, {".tsv": write_glossary, ".txt": write_glossary, ".jsonl": _write_json_lines})


def _tsv_entries(path: Path, languages: Languages, columns: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    table = read_table(path, languages)
    for number, _ in table.above:
        log.warning("%s, line %d: skipped, as it stands above the header.", path, number)
    plain = table.header or columns
    for number, cells in table.rows:
        if not "".join(cells).strip():
            continue
        if len(cells) == 2 and len(plain) == 2 and number > 1:  # Most of a large termbase, and far faster.
            yield number, {plain[0]: cells[0], plain[1]: cells[1]}
            continue
        # A row of a mined glossary, pasted whole into a shorter table, keeps its own columns.
        pasted = len(cells) == len(_COLUMNS) + 1 and cells[2].lower() in STATUSES and cells[-1].isdecimal()
        names = (
            [*_COLUMNS, "format"] if pasted and len(table.header or ()) < len(cells) else table.header or columns
        )
        if table.header and "".join(cells[len(names) :]).strip():
            raise InputError(f"{path}, line {number}: it has more fields than the header. Remove the stray tab.")
        if number == 1 and not table.header and "status" in cells[1:] and {"source", "target"} & set(cells):
            raise InputError(
                f"{path}, line 1: the header needs both `source` and `target`. Add the missing column."
            )
        entry = dict(zip(names, cells, strict=False))
        if (version := entry.get("format", "").strip()).isdecimal():
            check_format(int(version), GLOSSARY_FORMAT, f"{path}, line {number}")
            entry = {name: unguarded(cell) for name, cell in entry.items()}
        yield number, entry


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_GUARDED) else cell


def _json_entries(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            value = parse_json(line, path, number)
            items = value.items() if isinstance(value, dict) else ()
            check_format(dict(items).get("format", GLOSSARY_FORMAT), GLOSSARY_FORMAT, f"{path}, line {number}")
            yield number, {name: str(cell) for name, cell in items if isinstance(cell, str | int | float)}


def _flagged(entry: dict[str, str], columns: Iterable[str], where: str) -> bool:
    for name in entry.keys() & columns:
        if (value := entry[name].strip().lower()) in _YES:
            return True
        if value not in _NO:
            raise InputError(f"{where}: the column `{name}` has {entry[name]!r}. Write yes or no, or empty it.")
    return False


def _sense(entry: dict[str, str], where: str) -> Sense:
    source, target = tidy(entry.get("source", "")), tidy(entry.get("target", ""))
    if len(entry) == 2 and source and target:
        return Sense(source, target)
    cells = {name: tidy(cell) for name, cell in entry.items()}
    status = cells.get("status", "").lower()
    kind = cells.get("kind") or "glossary"
    if status in _VERBATIM_NAMES or _flagged(cells, _VERBATIM_NAMES, where):
        if target and target != source:
            raise InputError(f"{where}: {source!r} is not to be translated, but has a translation. Remove one.")
        target, kind, status = source, VERBATIM, "" if status in _VERBATIM_NAMES else status
    status = "forbidden" if _flagged(cells, ["forbidden"], where) else status or "approved"
    if not source or not target:
        raise InputError(
            f"{where}: a source term and its translation are both needed. "
            "Separate them with a tab (in JSON Lines, name them `source` and `target`)."
        )
    if status not in STATUSES:
        known = ", ".join((*STATUSES, VERBATIM))
        raise InputError(f"{where}: the status {status!r} is unknown. Use one of {known}.")
    try:
        count, score = int(float(cells.get("count") or 0)), float(cells.get("score", "").replace(",", ".") or 0)
    except (ValueError, OverflowError):
        raise InputError(f"{where}: `count` and `score` must be numbers. Correct or empty them.") from None
    examples = cells.get("example_source", ""), cells.get("example_target", "")
    return Sense(source, target, status, kind, count, score, *examples)


def read_entries(
    path: Path, languages: Languages, columns: Sequence[str] = ("source", "target")
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each line's number, and its cells by their columns' names. `columns` are those of a table with no header."""
    return _json_entries(path) if path.suffix.lower() == ".jsonl" else _tsv_entries(path, languages, columns)


def read_glossary(path: Path, languages: Languages) -> list[Sense]:
    """A TSV file, with or without a header, or JSON Lines. An entry with no status is approved."""
    return [_sense(entry, f"{path}, line {number}") for number, entry in read_entries(path, languages)]
