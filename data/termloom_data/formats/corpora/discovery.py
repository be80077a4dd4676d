"""From the names that a user gives to files: folders, patterns, and which files are each other's sides."""

import glob
import json
import logging
import os
import re
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from termloom_data.errors import InputError
from termloom_data.formats.corpora.locales import LANGUAGE, distance_of_path, of_other_targets, with_language
from termloom_data.formats.documents.text_file import read_text_file
from termloom_data.formats.io.compression import ending
from termloom_data.formats.io.decoding import Clues
from termloom_data.formats.io.lines import read_lines
from termloom_data.formats.kinds import FORMATS, document_format, kind_of
from termloom_data.formats.sides import OtherLanguages
from termloom_data.formats.tables.delimited import BARS, guess_separator
from termloom_data.formats.tables.json_files import holds_entries
from termloom_data.text.languages import Languages

log = logging.getLogger("termloom")
FileGroup = tuple[Path, ...]
"""A bilingual file alone, or a source file with its target file, which is line-aligned or keyed."""
_FILES_LISTED = 10
UNNAMED = ("Base", "templates")
"""What the path of a source may have in the place of a language."""
_CATALOGS = ("po", "mo", "xliff", "qt")
_PLURAL_SUFFIX = re.compile(r"_(?:zero|one|two|few|many|other|plural|[0-5])$")


def _refuse_unreadable(error: OSError) -> None:
    raise InputError(f"{error.filename}: it can't be read ({error.strerror}). Check its permissions.")


def _files_below(folder: Path) -> list[Path]:
    """Return the files in and below a folder, without hidden files and the lock files of Office."""
    files = []
    for parent, folders, names in os.walk(folder, onerror=_refuse_unreadable):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        files += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    return sorted(files)


def _expand(name: Path, base: Path, files_of: Callable[[Path], list[Path]]) -> list[Path]:
    """Return the files that a name or a pattern stands for, from `base`. `files_of` chooses those of a folder."""
    name = name.expanduser()
    paths = [base / name]
    if re.search(r"[*?[]", str(name)) and not paths[0].exists():
        matches = sorted(glob.glob(str(name), root_dir=base, recursive=True))  # noqa: PTH207  It may be absolute.
        if not matches:
            raise InputError(f"{base / name}: no file matches. Check the pattern.")
        # `**` gives the folders as well as their files.
        paths = [base / match for match in matches if "**" not in str(name) or not (base / match).is_dir()]
    return [file for path in paths for file in (files_of(path) if path.is_dir() else [path])]


def _first_lines(path: Path) -> list[str]:
    return [line for line in islice(read_lines(path, tolerant=True), 20) if line.strip()]


def _has_two_sides(path: Path) -> bool:
    lines = _first_lines(path) if path.is_file() else []
    return any(sum(mark in line for line in lines) > 0.8 * len(lines) for mark in (BARS, "\t"))


def _json_keys(path: Path) -> set[str]:
    """Return the outer keys of JSON that looks like an application's strings. Any other JSON has none."""
    try:
        document = json.loads(read_text_file(path, Clues()).text.removeprefix("\ufeff"))
    except (InputError, ValueError, RecursionError):
        return set()
    keys = document if isinstance(document, dict) and not holds_entries(document) else ()
    return {_PLURAL_SUFFIX.sub("", key) for key in keys}


def is_keyed(path: Path) -> bool:
    """Return whether a file has one language, in a format that is paired by key or by structure."""
    form = document_format(path) if path.is_file() else None
    return bool(form and form.kind in ("keyed", "page") and (kind_of(path) != "json" or _json_keys(path)))


def _are_partners(source: Path, target: Path) -> bool:
    """Return whether two files can be each other's sides. Two lists of terms in JSON share few keys."""
    if kind_of(source) != kind_of(target) or not (is_keyed(source) and is_keyed(target)):
        return False
    keys = [_json_keys(path) for path in (source, target)] if kind_of(source) == "json" else [set(), set()]
    return 2 * len(keys[0] & keys[1]) >= min(map(len, keys))


def _is_one_side(path: Path) -> bool:
    if ending(path) == ".csv" and path.is_file():  # It may have a single column.
        try:
            return guess_separator(_first_lines(path), ".csv", path) is None
        except InputError:
            return False
    return kind_of(path) == "text"


def _stems(path: Path, code: str) -> list[tuple[str, str]]:
    """Return what stands before and after each mention of a language in a path, the last mention first."""
    mentions = re.finditer(
        rf"(?i)(?<![^\W_]){code}(?:[-_](?-i:[A-Z]{{2}}|[A-Z][a-z]{{3}})){{0,2}}(?![^\W_])", str(path)
    )
    return [(str(path)[: mention.start()], str(path)[mention.end() :]) for mention in mentions][::-1]


def names_language(path: Path, code: str) -> bool:
    return bool(_stems(path, code))


def _keyed_partners(files: Sequence[Path], languages: Languages, locale: str | None) -> dict[Path, list[Path]]:
    """Pair keyed files. A source's path may name no language, as with `values/strings.xml`.

    Of several regions, the one closest to the `locale` is taken.
    """

    def closest_last(tag: str) -> list[Path]:
        return sorted(files, key=lambda path: -distance_of_path(path, tag))

    sources = {stem: path for path in closest_last(languages.source) for stem in _stems(path, languages.source)}
    present, partners = set(files), {}
    for target in closest_last(locale or languages.target):
        for before, after in _stems(target, languages.target):
            bare = Path(before[:-1] + re.sub(r"^-r[A-Z]{2}", "", after))
            unnamed = (
                path for path in (bare, *(Path(f"{before}{name}{after}") for name in UNNAMED)) if path in present
            )
            source = sources.get((before, after)) or next(unnamed, None)
            source = next(unnamed, None) if source == target else source
            if source and _are_partners(source, target):
                partners[source] = [target]
    return partners


def _group_by_name(files: Sequence[Path], languages: Languages, locale: str | None = None) -> list[FileGroup]:
    """Put each source file with its target file: the one whose path differs only in the language's code."""
    texts = [path for path in files if kind_of(path) == "text"]
    targets = {stem: path for path in texts for stem in _stems(path, languages.target)}
    partners = {
        path: [targets[stem] for stem in _stems(path, languages.source) if stem in targets][:1] for path in texts
    }
    partners |= _keyed_partners(files, languages, locale)
    taken = {target for partner in partners.values() for target in partner}
    return [(path, *partners.get(path, ())) for path in files if path not in taken]


def group_files(files: Sequence[Path], languages: Languages) -> list[FileGroup]:
    """Group a corpus's files. Two files of one side each are a source and a target, whatever their names."""
    groups = _group_by_name(files, languages)
    if len(files) == len(groups) == 2 and _are_partners(*files):
        return [tuple(files)]
    if (
        len(files) == 2
        and all(map(_is_one_side, files))
        and (len(groups) < 2 or not all(map(_has_two_sides, files)))
    ):
        return [tuple(files)]
    return groups


def _usable_files(
    folder: Path, languages: Languages | None = None, skipped: Container[Path] = (), locale: str | None = None
) -> list[Path]:
    """Return the corpora among a folder's files, or without `languages` the glossaries. Warn of the others.

    `skipped` are known to be other languages' files. A folder that has some may have no corpus.
    """
    every = _files_below(folder)
    files = [path for path in every if path not in skipped]
    groups = _group_by_name(files, languages, locale) if languages else []
    paired, present = {path for group in groups if len(group) == 2 for path in group}, set(files)

    in_json = [path for path in files if kind_of(path) == "json"]
    named = [(path, path.relative_to(folder)) for path in in_json if languages and path not in paired]
    sources = [
        path for path, name in named if languages and _names_only_source(name, languages) and is_keyed(path)
    ]
    of_an_app = [*sources, *(path for path in in_json if path in paired)]
    app_folders, app_names = {path.parent for path in of_an_app}, {path.name for path in of_an_app}

    def is_usable(path: Path) -> bool:
        kind = kind_of(path)
        if kind == "text":
            return path in paired or _has_two_sides(path)
        if kind == "yaml" or (kind != "json" and is_keyed(path)):
            return path in paired
        if kind == "json" and path not in paired and (path.parent in app_folders or path.name in app_names):
            return not is_keyed(path)  # It may be another language's strings.
        if kind == "foreign" or ending(path) == ".pot" or (kind == "mo" and path.with_suffix(".po") in present):
            return False
        return not (languages and FORMATS[kind].is_termbase)

    if not (usable := list(filter(is_usable, files))) and files == every:
        if sources and languages:
            raise OtherLanguages(f"{sources[0]}: no file beside it is named as its {languages.target}. Add one.")
        advice = (
            f" Name line-aligned files alike, as a.{languages.source} and a.{languages.target}."
            if languages
            else ""
        )
        raise InputError(f"{folder}: this folder has no file that Termloom reads. Check the path.{advice}")
    expected = {path for path in files if languages and files != every and _is_source_side(path, languages)}
    if others := sorted(present - set(usable) - expected):
        listed = _listed([str(path.relative_to(folder)) for path in others])
        log.warning(
            "%s: %d of its files are of another kind or language, and aren't read: %s", folder, len(others), listed
        )
    return usable


def _has_one_target(path: Path) -> bool:
    """Return whether a file's format is one that a program has a file of for each of its languages."""
    return kind_of(path) in _CATALOGS or bool((form := document_format(path)) and form.kind in ("keyed", "page"))


def _names_only_source(path: Path, languages: Languages) -> bool:
    return names_language(path, languages.source) and not names_language(path, languages.target)


def _is_source_side(path: Path, languages: Languages) -> bool:
    """Return whether a file has the source language alone, by its path and its content."""
    is_text = kind_of(path) == "text" and path.is_file()
    return names_language(path, languages.source) and (not _has_two_sides(path) if is_text else is_keyed(path))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_FILES_LISTED]) + ", …" * (len(names) > _FILES_LISTED)


def find_files(names: Iterable[Path], folder: Path = Path()) -> list[Path]:
    """Return the files that these names, patterns and folders stand for."""
    return [file for name in names for file in _expand(name, folder, _files_below)]


def find_glossaries(names: Iterable[Path]) -> list[Path]:
    """Return the files as `find_files` does, but of a folder only the glossaries."""
    return [file for name in names for file in _expand(name, Path(), _usable_files)]


def find_translations(names: Sequence[Path], languages: Languages, folder: Path, locale: str) -> list[Path]:
    """Return a language's files among names with `{lang}` in them. A source with no translation is left out."""
    files, own = list[Path](), set[Path]()
    for name in names:
        with suppress(InputError):  # No file matches.
            files += (named := find_files([with_language(str(name), folder.absolute(), locale)]))
            own.update(
                path for path in named if kind_of(path) in (_CATALOGS if LANGUAGE in str(name) else ["xcstrings"])
            )
    groups = _group_by_name(list(filter(Path.is_file, dict.fromkeys(files))), languages, locale)
    found = [path for group in groups if group[1:] or group[0] in own for path in group]
    if not found:
        raise OtherLanguages(f"{folder / names[-1]}: there is no such file for {locale}, or it is empty. Add one.")
    return found


def find_corpus(
    names: Iterable[Path],
    languages: Languages,
    folder: Path = Path(),
    locale: str | None = None,
    targets: Sequence[str] = (),
) -> list[Path]:
    """Return the files as `find_files` does, but of a folder only the corpora, each source before its target.

    An app's file whose path names another language than the target's `locale` is passed over. So is any such file,
    if the corpus serves a project with several `targets`.
    """
    names, target = list(names), locale or languages.target
    every = find_files(names, folder)
    others = of_other_targets(every, languages.source, target, targets)
    others = {path for path in others if targets or _has_one_target(path)}
    templates = of_other_targets(every, languages.source, target, targets, with_sources=True) - others
    is_variant = languages.source == languages.target
    others |= {
        path
        for path in templates
        if kind_of(path) in _CATALOGS and (is_variant or not names_language(Path(path.name), languages.target))
    }
    if others and not targets:
        common = os.path.commonpath([path.absolute() for path in every])
        listed = _listed([os.path.relpath(path, common) for path in sorted(others)])
        log.warning("These files are of other languages, by their paths, and aren't read: %s", listed)
    files: list[Path] = []
    for name in names:
        named = _expand(name, folder, lambda path: _usable_files(path, languages, others, locale))
        named = [path for path in named if path not in others]
        files += (
            [path for group in _group_by_name(named, languages) for path in group] if len(named) > 1 else named
        )
    if others:  # The source's side of another language's pair is no corpus.
        groups = _group_by_name(files, languages)
        alone = {path for path, *partner in groups if not partner and _is_source_side(path, languages)}
        if not (files := [path for path in files if path not in alone]):
            raise OtherLanguages(f"{folder / names[0]}: its files are of other languages than {target}. Add some.")
    return files
