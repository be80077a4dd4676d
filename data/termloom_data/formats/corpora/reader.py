"""Parallel corpora: every row of their files, and when a file is too damaged to go on with."""

import logging
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path

from termloom_data.errors import InputError
from termloom_data.formats.corpora.discovery import grouped
from termloom_data.formats.io.compression import require_file
from termloom_data.formats.io.decoding import Clues
from termloom_data.formats.io.lines import MAX_LINE, Unreadable, read_lines, require_equal_lines
from termloom_data.formats.kinds import read_rows, refuse_foreign
from termloom_data.formats.reading import DEFAULT_READING, Reading
from termloom_data.formats.row import UNREADABLE, Row, place
from termloom_data.formats.sides import OtherLanguages, Sides
from termloom_data.formats.swapped import SAMPLED, warn_if_swapped
from termloom_data.text.languages import Languages

log = logging.getLogger("termloom")
_JUDGED_FROM = 1000
"""A file is judged at its end, and from this many rows on as it is read."""
Group = tuple[Path, ...]


def unreadable_fix(reason: str, languages: Languages) -> str:
    return {
        "undecodable": "is not text in any encoding that fits the languages. Save the file as UTF-8, or name its "
        "encoding with --encoding",
        "line_too_long": f"has over {MAX_LINE:,} characters, which is the limit. Put a sentence on each line",
        "malformed": "is not a source and a target. Give two fields a row, or name them `source` and `target` "
        f"(or {languages.source} and {languages.target}). --separator names what parts a table's cells, and "
        "--columns the two fields to take",
    }[reason]


def _side_lines(group: Group, languages: Languages, reading: Reading) -> list[Iterator[str]]:
    codes = languages.source, languages.target
    return [
        read_lines(path, Clues((codes[at],), (codes[1 - at],), reading.encoding), tolerant=True)
        for at, path in enumerate(group)
    ]


def _require_aligned(group: Group, languages: Languages, reading: Reading) -> None:
    """Only empty lines at the end may differ."""
    counts, filled = {}, set()
    for path, lines in zip(group, _side_lines(group, languages, reading), strict=True):
        count = last = 0
        for count, line in enumerate(lines, 1):
            if line and not line.isspace():
                last = count
        counts[str(path)] = count
        filled.add(last)
    if len(filled) > 1:
        require_equal_lines(counts)


def _aligned_rows(group: Group, languages: Languages, reading: Reading) -> Iterator[Row]:
    for number, (source, target) in enumerate(zip_longest(*_side_lines(group, languages, reading)), 1):
        if type(source) is str and type(target) is str:
            yield Row(group[0], number, source, target)
        elif source is not None and target is not None:
            file, bad = (group[0], source) if isinstance(source, Unreadable) else (group[1], target)
            yield Row(file, number, str(source), str(target), getattr(bad, "reason", None))
        elif (source or target or "").strip():
            raise InputError(f"{group[0]}, line {number}: it changed while it was read. Run the command again.")


def _judged(rows: Iterator[Row], languages: Languages) -> Iterator[Row]:
    """The rows, until most of those so far are unreadable."""
    first, bad, count = None, 0, 0
    for row in rows:
        count += bool(row.source or row.target)
        if row.reason in UNREADABLE:
            first, bad = first or row, bad + 1
        if bad and count >= _JUDGED_FROM and bad * 2 > count:
            break
        yield row
    if first and bad * 2 > count:
        raise InputError(
            f"{place(first.file, first.line)}: {bad:,} of the {max(count, bad):,} rows read are unreadable. "
            f"This one {unreadable_fix(str(first.reason), languages)}."
        )


def _rows(groups: Sequence[Group], languages: Languages, reading: Reading, most: int | None) -> Iterator[Row]:
    """With `most`, only so many rows of each file are read."""
    others = []
    for group in groups:
        rows = (
            _aligned_rows(group, languages, reading)
            if group[1:]
            else read_rows(Sides(group[0], languages, reading))
        )
        try:
            rows = _judged(islice(rows, most), languages)
            if most is None:
                top = list(islice(rows, SAMPLED))
                if len(top) < SAMPLED and not any(row.source and row.target for row in top):
                    log.warning("%s: it has no pairs. Check that it is the file you meant.", group[0])
                pairs = (row[2:4] for row in top if row.source and row.target and not row.reason)
                warn_if_swapped(pairs, languages, " and ".join(map(str, group)))
                rows = chain(top, rows)
            yield from rows
        except OtherLanguages as error:
            others.append(error)
    if len(others) == len(groups):
        raise others[0]
    for other in others if most is None else ():
        log.warning("%s It gives no pairs.", other)


def line_aligned(files: Sequence[Path], languages: Languages) -> dict[Path, Path]:
    """Each source file's target file."""
    return {group[0]: group[1] for group in grouped(files, languages) if group[1:]}


def check_corpus(files: Sequence[Path], languages: Languages, reading: Reading = DEFAULT_READING) -> list[Group]:
    """Raise now, and cheaply, what would otherwise end a long run. Returns the files as they are paired."""
    if not files:
        raise InputError("No corpus was given. Name one bilingual file or two line-aligned files.")
    for path in files:
        require_file(path)
        refuse_foreign(path)
        if not path.is_file():
            raise InputError(f"{path}: a corpus is read more than once, so it can't be a pipe. Save it as a file.")
    groups = grouped(files, languages)
    for group in groups:
        if group[1:]:
            _require_aligned(group, languages, reading)
    for _ in _rows(groups, languages, reading, max(_JUDGED_FROM // len(groups), 50)):
        pass
    return groups


def read_corpus(files: Sequence[Path], languages: Languages, reading: Reading = DEFAULT_READING) -> Iterator[Row]:
    """Every row of bilingual files, and of line-aligned ones."""
    return _rows(check_corpus(files, languages, reading), languages, reading, None)
