"""`termloom builds`, `rollback` and `clean`: listing a project's builds, going back to one, and freeing space."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from termloom.arguments import File
from termloom.projects import project_file
from termloom_data.errors import InputError
from termloom_data.files import fingerprint, remove
from termloom_data.formats.io.compression import require_file
from termloom_flows.builds.folder import is_whole, read_manifest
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


def _read_summary(folder: Path) -> tuple[int | None, str | None, float | None]:
    """Return the `pairs`, the `model` and the `development_chrf` of a build."""
    try:
        manifest = read_manifest(folder)
        pairs = manifest["data"]["counts"]["kept"]
    except (InputError, KeyError):
        return None, None, None
    if not (training := manifest.get("training")):
        return pairs, None, None
    chosen = training["chosen"]
    model = {name: checksum for name, checksum in training["files"].items() if name.startswith(f"{chosen}/model/")}
    return pairs, fingerprint(model)[:8], training["development_chrf"][chosen]


def list_builds(project: File) -> list[Build]:
    """Return the project's builds, the latest first."""
    builds = _builds_of(project)
    return [
        Build(
            name,
            entry["time"],
            name == builds.current_id,
            entry["withdrawn"],
            *_read_summary(builds.state / "builds" / name),
        )
        for name, entry in reversed(builds.history().items())
    ]


def _rollback_target(listed: Sequence[Build]) -> Build | None:
    """Return the latest earlier build with another model; or, if the project has had no other, the one before."""
    position = next((position for position, build in enumerate(listed) if build.current), None)
    if position is None:
        return None
    model = listed[position].model
    earlier = [build for build in listed[position + 1 :] if not build.withdrawn and (build.model or not model)]
    return next((build for build in earlier if build.model != model), next(iter(earlier), None))


def roll_back(project: File, *, to: str | None = None) -> Build:
    """Go back to the last build with another model, or to the one whose id starts with `to`. Return that build."""
    builds = _builds_of(project)
    with builds.locked():
        listed = list_builds(project)
        named = [build for build in listed if to and build.id.startswith(to)]
        named = [build for build in named if build.id == to] or named  # A whole id may be the start of another.
        if to is not None and len(named) != 1:
            raise InputError(f"--to: {to!r} names no single build. `termloom builds` lists them.")
        if not (target := named[0] if named else _rollback_target(listed)):
            raise InputError(
                f"{builds.folder}: there is no earlier build to go back to. `termloom builds` lists them."
            )
        if not is_whole(folder := builds.state / "builds" / target.id):
            raise InputError(f"{folder}: this build is damaged. Name another with --to.")
        builds.go_back(folder)
    return target._replace(current=True, withdrawn=False)


def _bytes_freed(paths: Sequence[Path]) -> int:
    """Return the space that removing the paths would free. A file with a hard link elsewhere frees none."""
    entries = (entry for path in paths for entry in (path, *path.rglob("*")))
    files = (entry.stat() for entry in entries if entry.is_file() and not entry.is_symlink())
    removed_links = Counter((file.st_ino, file.st_nlink, file.st_size) for file in files)
    return sum(size for (_, links, size), removed in removed_links.items() if removed == links)


def clean_project(project: File, *, keep: int = 1, dry_run: bool = False) -> Freed:
    """Remove all but the current build and `keep` others, and the cached steps that the last runs didn't use.

    The first build that is kept is the one that `roll_back` would take. No pair has to be encoded again.
    """
    builds = _builds_of(project)
    if keep < 0:
        raise InputError(f"--keep: it is {keep}. Give 0 or more.")
    with builds.locked():
        listed = list_builds(project)
        others = [build for build in listed if not build.current]
        by_priority = list(dict.fromkeys(filter(None, [_rollback_target(listed), *others])))
        old = [build.id for build in others if build not in by_priority[:keep]]
        steps = builds.cache.unused()
        unwanted = list({*(builds.state / "builds" / name for name in old), *steps, *builds.leftovers()})
        size = _bytes_freed(unwanted)
        for path in () if dry_run else unwanted:
            remove(path)
    return Freed(old, len(steps), size)
