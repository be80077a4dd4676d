"""A project's earlier builds: listing them, going back to one, and freeing their space."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from termloom_data.errors import InputError
from termloom_data.files import fingerprint, remove
from termloom_flows.builds.folder import is_whole, read_manifest
from termloom_flows.builds.store import Builds


class Build(NamedTuple):
    id: str
    time: str
    """When it was published, in UTC."""
    current: bool
    withdrawn: bool
    """Whether someone went back from it."""
    pairs: int | None
    """Kept by the filters. None if the build is damaged."""
    model: str | None
    """Equal for builds with the same model."""
    development_chrf: float | None


class Freed(NamedTuple):
    builds: list[str]
    steps: int
    """Cached results of whole-corpus steps and of training, which the last runs didn't use."""
    bytes: int


def list_builds(builds: Builds) -> list[Build]:
    """The latest first."""
    found = []
    for name, entry in reversed(builds.history().items()):
        known = name, entry["time"], name == builds.current_id, entry["withdrawn"]
        try:
            manifest = read_manifest(builds.state / "builds" / name)
            pairs, training = manifest["data"]["counts"]["kept"], manifest.get("training")
        except (InputError, KeyError):
            pairs = training = None
        if training:
            own = {
                n: value for n, value in training["files"].items() if n.startswith(f"{training['chosen']}/model/")
            }
            found.append(
                Build(*known, pairs, fingerprint(own)[:8], training["development_chrf"][training["chosen"]])
            )
        else:
            found.append(Build(*known, pairs, None, None))
    return found


def _previous(listed: Sequence[Build]) -> Build | None:
    """The latest earlier build with another model; or, if the project has had no other, the one before."""
    at = next((at for at, build in enumerate(listed) if build.current), None)
    if at is None:
        return None
    earlier = [own for own in listed[at + 1 :] if not own.withdrawn and (own.model or not listed[at].model)]
    return next((own for own in earlier if own.model != listed[at].model), next(iter(earlier), None))


def roll_back(builds: Builds, to: str | None) -> Build:
    with builds.locked():
        listed = list_builds(builds)
        named = [build for build in listed if to and build.id.startswith(to)]
        if to is not None and len(named) != 1 and not (named := [own for own in named if own.id == to]):
            raise InputError(f"--to: {to!r} names no single build. `termloom builds` lists them.")
        if not (target := named[0] if named else _previous(listed)):
            raise InputError(
                f"{builds.folder}: there is no earlier build to go back to. `termloom builds` lists them."
            )
        if not is_whole(folder := builds.state / "builds" / target.id):
            raise InputError(f"{folder}: this build is damaged. Name another with --to.")
        builds.go_back(folder)
    return target._replace(current=True, withdrawn=False)


def _files(path: Path) -> Iterator[Path]:
    return (own for own in (path, *path.rglob("*")) if own.is_file() and not own.is_symlink())


def _size(paths: Sequence[Path]) -> int:
    """A file that another build shares frees nothing."""
    links = Counter(
        (own.st_ino, own.st_nlink, own.st_size) for path in paths for own in map(Path.stat, _files(path))
    )
    return sum(size for (_, names, size), count in links.items() if count == names)


def clean(builds: Builds, keep: int, dry_run: bool) -> Freed:
    if keep < 0:
        raise InputError(f"--keep: it is {keep}. Give 0 or more.")
    with builds.locked():
        listed = list_builds(builds)
        others = [build for build in listed if not build.current]
        spared = dict.fromkeys(filter(None, [_previous(listed), *others]))
        old = [build.id for build in others if build not in list(spared)[:keep]]
        steps = builds.cache.unused()
        doomed = list({*(builds.state / "builds" / name for name in old), *steps, *builds.leftovers()})
        size = _size(doomed)
        for path in () if dry_run else doomed:
            remove(path)
    return Freed(old, len(steps), size)
