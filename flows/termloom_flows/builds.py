"""A project's builds, and publishing one whole.

.termloom/builds/<id>/    manifest.json, data/, training/, evaluation/, comparison/, and the outputs
.termloom/current         a link to one build; one rename changes every output at once
glossary.tsv, model, …    links through `current`
.termloom/history.json    the builds in the order of their publishing
.termloom/trained-on/     the training pairs of the last training
"""

import logging
import os
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from termloom_data.errors import InputError, TermloomError, check_format
from termloom_data.files import aside, checksum, checksums, fingerprint, read_json, remove, write_json
from termloom_flows.report import write_report
from termloom_tasks.cache import CHECKSUMS, Cache, seal

log = logging.getLogger("termloom")
BUILD_FORMAT = 1
SCORES_FORMAT = 1
HISTORY_FORMAT = 1
_TRAINING_PAIRS = "train.mode1.parquet"
_PARTS = ("data", "training", "evaluation", "comparison")
COMPARISON = "comparison.json"
GLOSSARY = "data/glossary.tsv"
_OUTPUTS = {
    "glossary.tsv": GLOSSARY,
    "glossary-changes.tsv": "data/glossary-changes.tsv",
    "inconsistent.tsv": "data/inconsistent.tsv",
    "rejected.jsonl": "data/rejected.jsonl",
    "model": "model",
    "scores.json": "scores.json",
    "report.html": "report.html",
    "manifest.json": "manifest.json",
    COMPARISON: f"comparison/{COMPARISON}",
    "comparison.html": "comparison.html",
}
"""The names beside the project file, and what each leads to in a build."""


@dataclass
class Part:
    """What one flow adds to a build."""

    files: dict[str, Path]
    """Files and folders, by their names in the part."""
    facts: dict[str, Any]
    """Its section of the manifest."""
    stages: dict[str, str] = field(default_factory=dict)
    """The state that each stage ended in: Completed or Cached."""


def _place(origin: Path, destination: Path, twin: Path) -> None:
    """A large file is shared with its twin in the current build, but never with the cache, which may rot."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    if origin.suffix in (".safetensors", ".parquet") and twin.is_file() and checksum(twin) == checksum(origin):
        with suppress(OSError):  # This file system may have no hard links.
            return os.link(twin, destination)
    shutil.copyfile(origin, destination)
    with destination.open("rb") as file:
        return os.fsync(file.fileno())


def _content(path: Path) -> dict[str, str]:
    return checksums(path) if path.is_dir() else {"": checksum(path)}


def _contents(part: Part) -> dict[str, str]:
    return {
        Path(name, inner).as_posix(): value
        for name, path in part.files.items()
        for inner, value in _content(path).items()
        if inner != CHECKSUMS
    }


def _portable(value: Any, folder: Path) -> Any:
    """Facts with the project's own paths made relative, so that a moved project makes the same build."""
    if isinstance(value, dict):
        return {name: _portable(item, folder) for name, item in value.items()}
    if isinstance(value, list):
        return [_portable(item, folder) for item in value]
    return value.removeprefix(f"{folder}{os.sep}") if isinstance(value, str) else value


def _entry(seconds: float) -> dict[str, Any]:
    return {"time": datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds"), "withdrawn": False}


def read_manifest(build: Path) -> dict[str, Any]:
    path = build / "manifest.json"
    try:
        manifest = dict(read_json(path))
    except (FileNotFoundError, ValueError, TypeError):
        raise InputError(f"{path}: it is damaged. Remove {build}, and run again.") from None
    check_format(manifest.get("format"), BUILD_FORMAT, path)
    return manifest


def is_whole(build: Path) -> bool:
    """Whether it still has its files. Its glossary may have been edited."""
    try:
        recorded, found = read_json(build / CHECKSUMS), checksums(build)
    except (OSError, ValueError):
        return False
    return GLOSSARY in found and all(found.get(name) == own for name, own in recorded.items() if name != GLOSSARY)


def _assemble(folder: Path, parts: Mapping[str, Part], manifest: dict[str, Any], current: Path) -> None:
    for title, part in parts.items():
        for name, path in part.files.items():
            for inner in _content(path).keys() - {CHECKSUMS}:
                _place(path / inner, folder / title / name / inner, current / title / name / inner)
    write_json(folder / "manifest.json", manifest)
    if "training" in parts:
        chosen = manifest["training"]["chosen"]
        (folder / "model").symlink_to(Path("training", chosen, "model"))
    if "evaluation" in parts:
        methods = manifest["evaluation"]["methods"]
        scores = {method: read_json(folder / "evaluation" / method / "scores.json") for method in methods}
        write_json(folder / "scores.json", {"format": SCORES_FORMAT, "model": chosen, "methods": scores})
    write_report(folder)
    seal(folder)


class Builds:
    """The state kept beside one project file."""

    def __init__(self, project_file: Path) -> None:
        self.folder = project_file.absolute().parent
        self.state = self.folder / ".termloom"
        self.current = self.state / "current"
        self.cache = Cache(self.state / "cache")
        self.prefect_home = self.state / "prefect"

    @property
    def outputs(self) -> list[Path]:
        return [self.folder / name for name in _OUTPUTS]

    @property
    def current_id(self) -> str | None:
        return self.current.readlink().name if self.current.is_symlink() else None

    def leftovers(self) -> list[Path]:
        """What a killed run was writing."""
        drafts = (".*.draft", "builds/.*.draft", "trained-on/.*.draft")
        return [*self.cache.leftovers(), *(path for pattern in drafts for path in self.state.glob(pattern))]

    @contextmanager
    def locked(self, wait: bool = False) -> Iterator[None]:
        self.state.mkdir(exist_ok=True)
        lock = FileLock(self.state / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            if not wait:
                raise TermloomError(f"{self.folder}: another run is building this project. Let it end.") from None
            log.warning("%s: another run is building this project. This one waits for it to end.", self.folder)
            lock.acquire(poll_interval=1)
        try:
            yield
        finally:
            lock.release()

    def manifest(self) -> dict[str, Any]:
        """Of the current build. Empty if there is none."""
        return read_manifest(self.current) if (self.current / "manifest.json").exists() else {}

    def history(self) -> dict[str, dict[str, Any]]:
        """Each build's `time`, and whether it was `withdrawn`, the latest last. A build that the file lacks is
        dated by its folder."""
        path, recorded = self.state / "history.json", {}
        try:
            own = read_json(path)
            check_format(own["format"], HISTORY_FORMAT, path)
            recorded = dict(own["builds"])
        except FileNotFoundError:
            pass
        except (ValueError, KeyError, TypeError):
            log.warning("%s: it is damaged, so builds are dated by their folders.", path)
        times = {own.name: own.stat().st_mtime for own in self.state.glob("builds/[!.]*/")}
        others = {name: _entry(times[name]) for name in sorted(times.keys() - recorded, key=times.__getitem__)}
        return others | {name: entry for name, entry in recorded.items() if name in times}

    def _record(self, history: Mapping[str, Any]) -> None:
        write_json(self.state / "history.json", {"format": HISTORY_FORMAT, "builds": history})

    def note_training(self, sets: Path) -> None:
        """It stays when the model is refused or someone goes back, so that the same model isn't tried again."""
        with aside(self.state / "trained-on" / _TRAINING_PAIRS) as draft:
            _place(sets / _TRAINING_PAIRS, draft, draft)

    def last_trained_on(self) -> Path | None:
        """The folder with the last training's pairs. An earlier release left them only in a build."""
        if (self.state / "trained-on" / _TRAINING_PAIRS).exists():
            return self.state / "trained-on"
        wanted = self.manifest()["training"]["trained_on"]
        return next(
            (
                own.parent
                for own in self.state.glob("builds/*/data/sets/train.mode2.parquet")
                if checksum(own) == wanted
            ),
            None,
        )

    def part(self, title: str) -> Part:
        """A part of the current build."""
        if title not in (manifest := self.manifest()):
            earlier = "rebuild" if title == "data" else "train"
            raise InputError(f"{self.folder}: its current build has no {title}. Run the {earlier} flow first.")
        return Part({path.name: path for path in (self.current / title).resolve().iterdir()}, manifest[title])

    def publish(self, fresh: Mapping[str, Part]) -> Path:
        """Make a build of the fresh parts and the current build's others, and switch to it."""
        previous = self.manifest()
        # Scores belong to the models that they were measured on.
        outdated = {"evaluation"} if "training" in fresh else set()
        carried = [title for title in _PARTS if title in previous and title not in {*fresh, *outdated}]
        parts = {title: self.part(title) for title in carried} | dict(fresh)
        manifest: dict[str, Any] = {"format": BUILD_FORMAT, "termloom": version("termloom")}
        for title in filter(parts.__contains__, _PARTS):
            manifest[title] = _portable(parts[title].facts, self.folder) | {"files": _contents(parts[title])}
        if (
            previous and "data" not in fresh
        ):  # The checksum of the glossary as mined, so that edits are still noticed.
            manifest["data"]["files"]["glossary.tsv"] = previous["data"]["files"]["glossary.tsv"]
        # A build is never changed in place. If one of this name was damaged or edited, the next name is taken.
        glossary = checksum(parts["data"].files["glossary.tsv"])
        names = (self.state / "builds" / f"{fingerprint(manifest)}{f'-{n}' * (n > 1)}" for n in count(1))
        build = next(
            own for own in names if not own.exists() or (is_whole(own) and checksum(own / GLOSSARY) == glossary)
        )
        history = self.history()
        if not build.exists():
            with aside(build) as draft:
                _assemble(draft, parts, manifest, self.current)
        if "data" in fresh:
            self._save_edits()
        if build.name != self.current_id:
            history.pop(build.name, None)
            self._record(history | {build.name: _entry(time.time())})
        self._switch(build)
        return build

    def go_back(self, build: Path) -> None:
        """The builds published after it are withdrawn."""
        self._save_edits()
        history = self.history()
        names = list(history)
        for name in names[names.index(build.name) :]:
            history[name]["withdrawn"] = name != build.name
        self._record(history)
        self._switch(build)

    def _spare_name(self, name: str) -> Path:
        stem, suffix = Path(name).stem, Path(name).suffix
        names = (self.folder / f"{stem}.saved-{number}{suffix}" for number in count(1))
        return next(path for path in names if not os.path.lexists(path))

    def _save_edits(self) -> None:
        """Keep a copy of the current glossary if it differs from the one that was mined."""
        glossary = self.current / GLOSSARY
        if not glossary.exists() or checksum(glossary) == self.manifest().get("data", {}).get("files", {}).get(
            "glossary.tsv"
        ):
            return
        log.warning(
            "glossary.tsv was edited, so it is kept as %s. For edits to last, put their rows in the file that "
            "`terms.review` names.",
            shutil.copyfile(glossary, self._spare_name("glossary.tsv")),
        )

    def _drop_copies(self) -> None:
        """Copying a project with its links followed turns them into copies of what `builds` holds."""
        for name, inside in _OUTPUTS.items():
            output, original = self.folder / name, self.current / inside
            copied = output.exists() and not output.is_symlink() and original.exists()
            if copied and _content(output) == _content(original):
                remove(output)
        if not self.current.is_symlink():
            remove(self.current)

    def _switch(self, build: Path) -> None:
        self._drop_copies()
        with aside(self.current) as draft:
            draft.symlink_to(build.relative_to(self.state))
        for name, inside in _OUTPUTS.items():
            output, target = self.folder / name, (self.current / inside).relative_to(self.folder)
            ours = output.is_symlink() and output.readlink() == target
            if not (build / inside).exists():
                if ours:
                    output.unlink()
            elif not ours:
                if os.path.lexists(output):
                    log.warning(
                        "%s was in the way, and is kept as %s.", name, output.rename(self._spare_name(name))
                    )
                output.symlink_to(target)
