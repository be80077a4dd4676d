"""Parallel corpora: which reader or writer a file gets, and those of the plain formats."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from termloom_data.errors import InputError
from termloom_data.files import by_suffix, json_line, write_lines
from termloom_data.formats.gettext import read_catalog
from termloom_data.formats.lines import parse_json, read_lines, require_equal_lines, require_file
from termloom_data.formats.row import Row
from termloom_data.formats.tsv import quote, read_table
from termloom_data.languages import Languages
from termloom_data.text import one_line

log = logging.getLogger("termloom")
Reader = Callable[[Path, Languages], Iterator[Row]]
_PROBED_ROWS = 1000
_read_lines = partial(read_lines, stray_nuls=True)


def _read_tsv(path: Path, languages: Languages) -> Iterator[Row]:
    table = read_table(path, languages, stray_nuls=True)
    names = table.header or ["source", "target"]
    source, target = names.index("source"), names.index("target")
    for number, cells in table.above:
        yield Row(path, number, "\t".join(cells), "", "above_header")
    for number, cells in table.rows:
        if not "".join(cells).strip():
            yield Row(path, number, "", "")
        elif len(cells) <= max(source, target) or "".join(cells[len(names) :]).strip():
            yield Row(path, number, cells[0], "\t".join(cells[1:]), "malformed")
        else:
            yield Row(path, number, cells[source], cells[target])


def _read_bars(path: Path, languages: Languages) -> Iterator[Row]:
    for number, line in enumerate(_read_lines(path), 1):
        source, *rest = line.split("|||")
        malformed = len(rest) != 1 and line.strip()
        yield Row(path, number, source.strip(), "|||".join(rest).strip(), "malformed" if malformed else None)


def _read_json_lines(path: Path, languages: Languages) -> Iterator[Row]:
    for number, line in enumerate(_read_lines(path), 1):
        if not line.strip():
            yield Row(path, number, "", "")
            continue
        value = parse_json(line, path, number)
        entry = value if isinstance(value, dict) else {}
        source, target = (entry.get(code, entry.get(side)) for side, code in languages.sides.items())
        if isinstance(source, str) and isinstance(target, str):
            yield Row(path, number, source, target)
        else:
            yield Row(path, number, line, "", "malformed")


READERS: dict[str, Reader] = {
    ".tsv": _read_tsv,
    ".po": read_catalog,
    ".mo": read_catalog,
    ".jsonl": _read_json_lines,
}


def _reader(path: Path) -> Reader:
    if reader := READERS.get(path.suffix.lower()):
        return reader
    if path.suffix.lower() not in (".tmx", ".xlf", ".xliff", ".xlsx", ".csv", ".gz", ".zip", ".parquet"):
        top = [line for line in islice(_read_lines(path), 20) if line.strip()]
        for mark, reader in (("|||", _read_bars), ("\t", _read_tsv)):
            if sum(mark in line for line in top) * 2 >= len(top):
                return reader
    raise InputError(
        f"{path}: this is not a bilingual file that Termloom reads. Give two line-aligned files, "
        "or one of: TSV, `source ||| target` lines, JSON Lines, a gettext catalog (.po, .mo)."
    )


def line_aligned(files: Sequence[Path]) -> bool:
    return len(files) == 2 and not any(path.suffix.lower() in READERS for path in files)


def check_corpus(files: Sequence[Path], languages: Languages) -> None:
    """Raise now, and cheaply, what would otherwise end a long run."""
    if not files:
        raise InputError("No corpus was given. Name one bilingual file or two line-aligned files.")
    for path in files:
        require_file(path)
    if line_aligned(files):
        require_equal_lines({str(path): sum(1 for _ in _read_lines(path)) for path in files})
        return
    for path in files:
        reader = _reader(path)
        if reader is read_catalog:
            continue  # A catalog is parsed whole, so reading it is its check.
        rows = [row for row in islice(reader(path, languages), _PROBED_ROWS) if row.source or row.target]
        bad = [row for row in rows if row.reason == "malformed"]
        if len(bad) * 2 > len(rows):
            raise InputError(
                f"{path}, line {bad[0].line}: this row is not a source and a target, nor are most others. "
                f"Give two fields a row, or name them `source` and `target` (or {languages.source} and "
                f"{languages.target}) in a header. A table's fields are separated by tabs."
            )


def read_corpus(files: Sequence[Path], languages: Languages) -> Iterator[Row]:
    """Every row of two line-aligned files, source first, or of any number of bilingual files."""
    check_corpus(files, languages)
    if line_aligned(files):
        texts = zip(_read_lines(files[0]), _read_lines(files[1]), strict=True)
        return (Row(files[0], number, *pair) for number, pair in enumerate(texts, 1))
    return (row for path in files for row in _reader(path)(path, languages))


def _write_tsv(path: Path, pairs: Sequence[tuple[str, str]]) -> None:
    flat = [tuple(one_line(text).replace("\t", " ") for text in pair) for pair in pairs]
    if changed := sum(before != after for before, after in zip(pairs, flat, strict=True)):
        log.warning("%s: tabs or line breaks in %d pairs became spaces. A .jsonl file keeps them.", path, changed)
    write_lines(path, ["source\ttarget", *("\t".join(map(quote, pair)) for pair in flat)])


def _write_json_lines(path: Path, pairs: Sequence[tuple[str, str]]) -> None:
    write_lines(path, (json_line({"source": source, "target": target}) for source, target in pairs))


def corpus_writer(path: Path) -> Callable[[Path, Sequence[tuple[str, str]]], None]:
    return by_suffix(path, {".tsv": _write_tsv, ".jsonl": _write_json_lines})
