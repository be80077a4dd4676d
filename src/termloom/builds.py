"""`termloom builds`, `rollback` and `clean`: listing a project's builds, going back to one, and freeing space."""

from collections import Counter
from collections.abc import Sequence
from heapq import merge
from pathlib import Path
from typing import NamedTuple

from termloom.arguments import File
from termloom.projects import project_file
from termloom_data.errors import InputError
from termloom_data.files import remove
from termloom_data.formats.io.compression import require_file
from termloom_flows.builds.failures import read_failures
from termloom_flows.builds.folder import is_whole
from termloom_flows.builds.history import before_last_run, last_sound, published_builds, rollback_target
from termloom_flows.builds.results import HistoryEntry
from termloom_flows.builds.store import Builds


class Build(NamedTuple):
    id: str
    time: str
    """The time of its publishing, in UTC."""
    current: bool
    withdrawn: bool
    """Whether someone has rolled back from this build."""
    pairs: int | None
    """The number of pairs that the filters kept, or None if the build is damaged."""
    model: str | None
    """A short checksum of the model, which is equal for builds with the same model."""
    development_chrf: float | None


class Freed(NamedTuple):
    builds: list[str]
    steps: int
    """The number of cached results (of whole-corpus steps and of training) that the last runs didn't use."""
    bytes: int


def _builds_of(project: File) -> Builds:
    require_file(project_file(project))
    return Builds(project_file(project))


def _as_build(entry: HistoryEntry) -> Build:
    current, withdrawn = entry.state == "current", entry.state == "withdrawn"
    return Build(entry.id or "", entry.time, current, withdrawn, entry.pairs, entry.model, entry.development_chrf)


def list_builds(project: File) -> list[Build]:
    """Return the project's published builds, the latest first."""
    return list(map(_as_build, published_builds(_builds_of(project))))


def list_history(project: File) -> list[HistoryEntry]:
    """Return the project's published builds, its held builds and its failed runs, the latest first."""
    builds = _builds_of(project)
    failures, published = read_failures(builds).values(), published_builds(builds)
    return list(merge(failures, published, key=lambda entry: entry.time, reverse=True))


def _named_build(builds: Builds, published: Sequence[HistoryEntry], start: str) -> HistoryEntry:
    """Return the one published build whose id starts with this text."""
    named = [build for build in published if start and (build.id or "").startswith(start)]
    named = [build for build in named if build.id == start] or named  # A whole id may be the start of another.
    if len(named) == 1:
        return named[0]
    if start and not named and any((entry.id or "").startswith(start) for entry in read_failures(builds).values()):
        raise InputError(f"--to: the build {start} is held. To publish it, run again with --publish-anyway.")
    raise InputError(f"--to: {start!r} names no single build. `termloom builds` lists them.")


def roll_back(project: File, *, to: str | None = None, last_run: bool = False) -> Build:
    """Go back to an earlier build, with its glossary and its model, and return that build.

    `last_run` undoes the last run that published anything, and `to` is the start of a build's id. With neither,
    a build that isn't sound goes back to the last sound one, and any other to the last one with another model.
    """
    builds = _builds_of(project)
    if to is not None and last_run:
        raise InputError("--to and --last-run each name the build to go back to. Give one of them.")
    with builds.locked():
        published = published_builds(builds)
        if to is not None:
            target: HistoryEntry | None = _named_build(builds, published, to)
        else:
            target = before_last_run(builds, published) if last_run else rollback_target(published)
        if not target or not target.id:
            raise InputError(
                f"{builds.folder}: there is no earlier build to go back to. `termloom builds` lists them."
            )
        if not is_whole(folder := builds.build(target.id)):
            raise InputError(f"{folder}: this build is damaged. Name another with --to.")
        builds.go_back(folder)
    return _as_build(target)._replace(current=True, withdrawn=False)


def _bytes_freed(paths: Sequence[Path]) -> int:
    """Return the space that removing the paths would free. A file with a hard link elsewhere frees none."""
    entries = (entry for path in paths for entry in (path, *path.rglob("*")))
    files = (entry.stat() for entry in entries if entry.is_file() and not entry.is_symlink())
    removed_links = Counter((file.st_ino, file.st_nlink, file.st_size) for file in files)
    return sum(size for (_, links, size), removed in removed_links.items() if removed == links)


def _old_failures(builds: Builds, published: Sequence[HistoryEntry]) -> tuple[list[Path], list[Path]]:
    """Return the held builds and the records of failed runs to remove.

    The records since the last publishing stay, but of the held builds among them only the latest.
    """
    since, failures = published[0].time if published else "", read_failures(builds)
    recent = {path: entry for path, entry in failures.items() if entry.time >= since}
    latest = next((entry.id for entry in recent.values() if entry.id), None)
    held = [folder for folder in sorted(builds.state.glob("held/[!.]*/")) if folder.name != latest]
    return held, [path for path, entry in failures.items() if path not in recent or entry.id not in (None, latest)]


def clean_project(project: File, *, keep: int = 1, dry_run: bool = False) -> Freed:
    """Remove all but the current build and `keep` others, and the cached steps that the last runs didn't use.

    The first build that is kept is the one that `roll_back` would take, and sound builds come before others. The
    last sound build is never removed. No pair has to be encoded again.
    """
    builds = _builds_of(project)
    if keep < 0:
        raise InputError(f"--keep: it is {keep}. Give 0 or more.")
    with builds.locked():
        if not dry_run:
            builds.restore_links()
        published = published_builds(builds)
        others = [build for build in published if build.state != "current"]
        preferred = [rollback_target(published), *sorted(others, key=lambda build: not build.sound)]
        kept = {*list(dict.fromkeys(filter(None, preferred)))[:keep], last_sound(builds, published)}
        old = [builds.build(build.id) for build in others if build.id and build not in kept]
        remaining = [build.id for build in published if build.id and builds.build(build.id) not in old]
        (held, records), steps = _old_failures(builds, published), builds.cache.unused()
        unwanted = list(
            {*old, *held, *records, *steps, *builds.unused_training_pairs(remaining), *builds.leftovers()}
        )
        size = _bytes_freed(unwanted)
        for path in () if dry_run else unwanted:
            remove(path)
    return Freed([folder.name for folder in (*old, *held)], len(steps), size)
