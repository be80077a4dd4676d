"""From the names that a user gives to files: folders, patterns, and which files are each other's sides."""

import glob
import logging
import os
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from termloom_data.errors import InputError
from termloom_data.formats.io.compression import ending
from termloom_data.formats.io.lines import read_lines
from termloom_data.formats.kinds import kind_of
from termloom_data.formats.tables.delimited import BARS, guess_separator
from termloom_data.text.languages import Languages

log = logging.getLogger("termloom")
_NAMED = 10


def _below(folder: Path) -> list[Path]:
    """Hidden files and the lock files of Office are nobody's data."""
    found = []
    for parent, folders, names in os.walk(folder, onerror=_unlisted):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        found += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    return sorted(found)


def _unlisted(error: OSError) -> None:
    raise InputError(f"{error.filename}: it can't be read ({error.strerror}). Check its permissions.")


def _matches(name: Path, folder: Path) -> list[Path]:
    if not re.search(r"[*?[]", str(name)) or (folder / name).exists():
        return [folder / name]
    found = sorted(glob.glob(str(name), root_dir=folder, recursive=True))  # noqa: PTH207  It may be absolute.
    if not found:
        raise InputError(f"{folder / name}: no file matches. Check the pattern.")
    # `**` gives the folders as well as their files.
    return [folder / own for own in found if "**" not in str(name) or not (folder / own).is_dir()]


def _top(path: Path) -> list[str]:
    return [line for line in islice(read_lines(path, tolerant=True), 20) if line.strip()]


def _has_two_sides(path: Path, marks: Sequence[str] = (BARS, "\t")) -> bool:
    top = _top(path) if path.is_file() else []
    return bool(top) and any(sum(mark in line for line in top) > 0.8 * len(top) for mark in marks)


def _partners(files: Iterable[Path], languages: Languages) -> dict[Path, Path]:
    """Each source file's target file: the one whose path differs only in the language's code."""

    def stems(path: Path, code: str) -> list[tuple[str, str]]:
        text = str(path)
        own = rf"(?i)(?<![^\W_]){code}(?:[-_](?-i:[A-Z]{{2}}|[A-Z][a-z]{{3}}))?(?![^\W_])"
        return [(text[: found.start()], text[found.end() :]) for found in re.finditer(own, text)][::-1]

    plain = [path for path in files if kind_of(path) == "text"]
    targets = {stem: path for path in plain for stem in stems(path, languages.target)}
    found = {path: [targets[own] for own in stems(path, languages.source) if own in targets] for path in plain}
    return {path: own[0] for path, own in found.items() if own}


def _is_one_side(path: Path) -> bool:
    if ending(path) == ".csv" and path.is_file():  # A single column.
        try:
            return guess_separator(_top(path), ".csv", path) is None
        except InputError:
            return False
    return kind_of(path) == "text"


def grouped(files: Sequence[Path], languages: Languages) -> list[tuple[Path, ...]]:
    """Each bilingual file alone, and each source file with its target file."""
    partners = _partners(files, languages)
    if len(files) == 2 and all(map(_is_one_side, files)):
        if partners or not all(map(_has_two_sides, files)):
            return [tuple(files)]  # In the user's order, whatever the names say.
        return [(path,) for path in files]
    taken = set(partners.values())
    return [(path, partners[path]) if path in partners else (path,) for path in files if path not in taken]


def _tell_passed(name: Path, passed: Sequence[Path]) -> None:
    if passed:
        told = ", ".join(path.name for path in passed[:_NAMED]) + ", …" * (len(passed) > _NAMED)
        log.warning(
            "%s: %d of its files are of another kind or language, and aren't read: %s", name, len(passed), told
        )


def _usable(name: Path, files: Sequence[Path], languages: Languages | None) -> list[Path]:
    """The corpora among a folder's files, or without `languages` the glossaries."""
    partners = _partners(files, languages) if languages else {}
    paired, every = {*partners, *partners.values()}, set(files)

    def wanted(path: Path) -> bool:
        kind = kind_of(path)
        if kind == "text":
            return path in paired or _has_two_sides(path)
        twice = kind == "mo" and path.with_suffix(".po") in every
        return (
            not twice and kind != "foreign" and ending(path) != ".pot" and not (languages and kind == "termbase")
        )

    kept = [path for path in files if wanted(path)]
    if not kept:
        pairs = (
            f" Name line-aligned files alike, as a.{languages.source} and a.{languages.target}."
            if languages
            else ""
        )
        raise InputError(f"{name}: this folder has no file that Termloom reads. Check the path.{pairs}")
    _tell_passed(name, sorted(every - set(kept)))
    return kept


def find_files(names: Iterable[Path], folder: Path = Path()) -> list[Path]:
    """The files that these names, patterns and folders stand for."""
    found = (path for name in names for path in _matches(name.expanduser(), folder))
    return [file for path in found for file in (_below(path) if path.is_dir() else [path])]


def find_glossaries(names: Iterable[Path]) -> list[Path]:
    found = (path for name in names for path in _matches(name.expanduser(), Path()))
    return [file for path in found for file in (_usable(path, _below(path), None) if path.is_dir() else [path])]


def find_corpus(names: Iterable[Path], languages: Languages, folder: Path = Path()) -> list[Path]:
    """As `find_files`, without a folder's files that are no corpus, and with each source before its target."""
    files = []
    for name in names:
        found = [
            file
            for path in _matches(name.expanduser(), folder)
            for file in (_usable(path, _below(path), languages) if path.is_dir() else [path])
        ]
        partners = _partners(found, languages) if len(found) > 1 else {}
        taken = set(partners.values())
        files += [own for path in found if path not in taken for own in (path, partners.get(path)) if own]
    return files
