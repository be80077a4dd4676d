"""A project's builds, and publishing one atomically.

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
from collections.abc import Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

from filelock import AcquireReturnProxy, FileLock, Timeout

from termloom_data.errors import InputError, TermloomError, check_format
from termloom_data.files import atomic_path, checksum, checksums, fingerprint, read_json, remove, write_json
from termloom_flows.builds.folder import (
    BUILD_FORMAT,
    GLOSSARY,
    BuildPart,
    copy_or_link,
    is_whole,
    list_files,
    read_manifest,
    write_build,
)
from termloom_tasks.cache import Cache

log = logging.getLogger("termloom")
HISTORY_FORMAT = 1
_TRAINING_PAIRS = "train.mode1.parquet"
_PARTS = ("data", "training", "evaluation", "comparison")
COMPARISON = "comparison.json"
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
"""The links beside the project file, and the target of each inside a build."""


def _with_relative_paths(value: Any, folder: Path) -> Any:
    """Make the paths in a JSON value relative to the project's folder, so a moved project makes the same build."""
    if isinstance(value, dict):
        return {name: _with_relative_paths(item, folder) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_relative_paths(item, folder) for item in value]
    return value.removeprefix(f"{folder}{os.sep}") if isinstance(value, str) else value


def _history_entry(seconds: float) -> dict[str, Any]:
    return {"time": datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds"), "withdrawn": False}


def _content(path: Path) -> object:
    return checksums(path) if path.is_dir() else checksum(path)


class Builds:
    """The builds, the cache and the other state that is kept beside one project file."""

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
        """Return the unfinished files that a killed run has left."""
        drafts = (".*.draft", "builds/.*.draft", "trained-on/.*.draft")
        return [*self.cache.leftovers(), *(path for pattern in drafts for path in self.state.glob(pattern))]

    def locked(self, wait: bool = False) -> AcquireReturnProxy:
        """Take the project's lock, for a `with` block. If another run has it, fail or else `wait`."""
        self.state.mkdir(exist_ok=True)
        lock = FileLock(self.state / "lock")
        try:
            return lock.acquire(blocking=False)
        except Timeout:
            if not wait:
                raise TermloomError(f"{self.folder}: another run is building this project. Let it end.") from None
        log.warning("%s: another run is building this project. This one waits for it to end.", self.folder)
        return lock.acquire(poll_interval=1)

    def scores(self) -> dict[str, Any] | None:
        path = self.current / "scores.json"
        return read_json(path) if path.exists() else None

    def manifest(self) -> dict[str, Any]:
        """Return the current build's manifest, or an empty one if there is no build."""
        return read_manifest(self.current) if (self.current / "manifest.json").exists() else {}

    def history(self) -> dict[str, dict[str, Any]]:
        """Return each build's `time` and whether it was `withdrawn`, the latest last.

        A build that `history.json` lacks is dated by its folder.
        """
        path, recorded = self.state / "history.json", {}
        try:
            stored = read_json(path)
            check_format(stored["format"], HISTORY_FORMAT, path)
            recorded = {
                name: {"time": str(entry["time"]), "withdrawn": bool(entry["withdrawn"])}
                for name, entry in stored["builds"].items()
            }
        except FileNotFoundError:
            pass
        except (ValueError, KeyError, TypeError, AttributeError):
            log.warning("%s: it is damaged, so builds are dated by their folders.", path)
        times = {build.name: build.stat().st_mtime for build in self.state.glob("builds/[!.]*/")}
        unrecorded = {
            name: _history_entry(times[name]) for name in sorted(times.keys() - recorded, key=times.__getitem__)
        }
        return unrecorded | {name: entry for name, entry in recorded.items() if name in times}

    def _write_history(self, history: Mapping[str, Any]) -> None:
        write_json(self.state / "history.json", {"format": HISTORY_FORMAT, "builds": history})

    def note_training(self, sets: Path) -> None:
        """Keep a copy of the pairs that a model was just trained on.

        The copy stays when the model is refused or someone rolls back, so that the same model isn't tried again.
        """
        with atomic_path(self.state / "trained-on" / _TRAINING_PAIRS) as draft:
            copy_or_link(sets / _TRAINING_PAIRS, draft, draft)

    def last_trained_on(self) -> Path | None:
        """Return the folder with the last training's pairs. An earlier release left them only in a build."""
        if (self.state / "trained-on" / _TRAINING_PAIRS).exists():
            return self.state / "trained-on"
        wanted = self.manifest()["training"]["trained_on"]
        candidates = self.state.glob("builds/*/data/sets/train.mode2.parquet")
        return next((file.parent for file in candidates if checksum(file) == wanted), None)

    def part(self, title: str) -> BuildPart:
        """Return a part of the current build: `data`, `training`, `evaluation` or `comparison`."""
        if title not in (manifest := self.manifest()):
            earlier = "rebuild" if title == "data" else "train"
            raise InputError(f"{self.folder}: its current build has no {title}. Run the {earlier} flow first.")
        return BuildPart({path.name: path for path in (self.current / title).resolve().iterdir()}, manifest[title])

    def publish(self, fresh: Mapping[str, BuildPart]) -> None:
        """Make a build of the fresh parts and the current build's other parts, and switch to it."""
        previous = self.manifest()
        # Scores belong to the models that they were measured on.
        outdated = {"evaluation"} if "training" in fresh else set()
        carried = [title for title in _PARTS if title in previous and title not in {*fresh, *outdated}]
        parts = {title: self.part(title) for title in carried} | dict(fresh)
        manifest: dict[str, Any] = {"format": BUILD_FORMAT, "termloom": version("termloom")}
        for title in filter(parts.__contains__, _PARTS):
            files = {name: checksum(file) for name, file in list_files(parts[title]).items()}
            manifest[title] = _with_relative_paths(parts[title].facts, self.folder) | {"files": files}
        # The manifest keeps the checksum of the glossary as mined, so that edits are still noticed later.
        if previous and "data" not in fresh:
            manifest["data"]["files"]["glossary.tsv"] = previous["data"]["files"]["glossary.tsv"]
        # A build is never changed in place. If one of this name was damaged or edited, the next name is taken.
        glossary = checksum(parts["data"].files["glossary.tsv"])
        names = (self.state / "builds" / f"{fingerprint(manifest)}{f'-{n}' * (n > 1)}" for n in count(1))
        build = next(
            path
            for path in names
            if not path.exists() or (is_whole(path) and checksum(path / GLOSSARY) == glossary)
        )
        history = self.history()
        if not build.exists():
            with atomic_path(build) as draft:
                write_build(draft, parts, manifest, self.current)
        if "data" in fresh:
            self._save_edits()
        if build.name != self.current_id:
            history.pop(build.name, None)
            self._write_history(history | {build.name: _history_entry(time.time())})
        self._switch(build)

    def go_back(self, build: Path) -> None:
        """Switch to an earlier build, and mark those that were published after it as withdrawn."""
        self._save_edits()
        history = self.history()
        names = list(history)
        for name in names[names.index(build.name) :]:
            history[name]["withdrawn"] = name != build.name
        self._write_history(history)
        self._switch(build)

    def _backup_path(self, name: str) -> Path:
        stem, suffix = Path(name).stem, Path(name).suffix
        names = (self.folder / f"{stem}.saved-{number}{suffix}" for number in count(1))
        return next(path for path in names if not os.path.lexists(path))

    def _save_edits(self) -> None:
        """Keep a copy of the current glossary if it differs from the one that was mined."""
        glossary, manifest = self.current / GLOSSARY, self.manifest()
        if not (manifest and glossary.exists()) or checksum(glossary) == manifest["data"]["files"]["glossary.tsv"]:
            return
        log.warning(
            "glossary.tsv was edited, so it is kept as %s. For edits to last, put their rows in the file that "
            "`terms.review` names.",
            shutil.copyfile(glossary, self._backup_path("glossary.tsv")),
        )

    def _drop_copies(self) -> None:
        """Remove the outputs that are copies and not links, as they are once a project is copied with `cp -L`."""
        for name, inside in _OUTPUTS.items():
            output, original = self.folder / name, self.current / inside
            copied = output.exists() and not output.is_symlink() and original.exists()
            if copied and _content(output) == _content(original):
                remove(output)
        if not self.current.is_symlink():
            remove(self.current)

    def _switch(self, build: Path) -> None:
        """Make a build the current one, and link its outputs beside the project file."""
        self._drop_copies()
        with atomic_path(self.current) as draft:
            draft.symlink_to(build.relative_to(self.state))
        for name, inside in _OUTPUTS.items():
            output, target = self.folder / name, (self.current / inside).relative_to(self.folder)
            linked = output.is_symlink() and output.readlink() == target
            if not (build / inside).exists():
                if linked:
                    output.unlink()
            elif not linked:
                if os.path.lexists(output):
                    log.warning(
                        "%s was in the way, and is kept as %s.", name, output.rename(self._backup_path(name))
                    )
                output.symlink_to(target)
