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
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from termloom_data.errors import InputError, TermloomError, check_format
from termloom_data.files import atomic_path, checksum, fingerprint, read_json, remove, write_json
from termloom_flows.builds.folder import (
    BUILD_FORMAT,
    GLOSSARY,
    BuildPart,
    content,
    contents,
    is_whole,
    place,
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
"""The names beside the project file, and what each leads to in a build."""


def _portable(value: Any, folder: Path) -> Any:
    """Facts with the project's own paths made relative, so that a moved project makes the same build."""
    if isinstance(value, dict):
        return {name: _portable(item, folder) for name, item in value.items()}
    if isinstance(value, list):
        return [_portable(item, folder) for item in value]
    return value.removeprefix(f"{folder}{os.sep}") if isinstance(value, str) else value


def _entry(seconds: float) -> dict[str, Any]:
    return {"time": datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds"), "withdrawn": False}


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
            recorded = {
                n: {"time": str(e["time"]), "withdrawn": bool(e["withdrawn"])} for n, e in own["builds"].items()
            }
        except FileNotFoundError:
            pass
        except (ValueError, KeyError, TypeError, AttributeError):
            log.warning("%s: it is damaged, so builds are dated by their folders.", path)
        times = {own.name: own.stat().st_mtime for own in self.state.glob("builds/[!.]*/")}
        others = {name: _entry(times[name]) for name in sorted(times.keys() - recorded, key=times.__getitem__)}
        return others | {name: entry for name, entry in recorded.items() if name in times}

    def _record(self, history: Mapping[str, Any]) -> None:
        write_json(self.state / "history.json", {"format": HISTORY_FORMAT, "builds": history})

    def note_training(self, sets: Path) -> None:
        """It stays when the model is refused or someone goes back, so that the same model isn't tried again."""
        with atomic_path(self.state / "trained-on" / _TRAINING_PAIRS) as draft:
            place(sets / _TRAINING_PAIRS, draft, draft)

    def last_trained_on(self) -> Path | None:
        """The folder with the last training's pairs. An earlier release left them only in a build."""
        if (self.state / "trained-on" / _TRAINING_PAIRS).exists():
            return self.state / "trained-on"
        wanted = self.manifest()["training"]["trained_on"]
        candidates = self.state.glob("builds/*/data/sets/train.mode2.parquet")
        return next((own.parent for own in candidates if checksum(own) == wanted), None)

    def part(self, title: str) -> BuildPart:
        """A part of the current build."""
        if title not in (manifest := self.manifest()):
            earlier = "rebuild" if title == "data" else "train"
            raise InputError(f"{self.folder}: its current build has no {title}. Run the {earlier} flow first.")
        return BuildPart({path.name: path for path in (self.current / title).resolve().iterdir()}, manifest[title])

    def publish(self, fresh: Mapping[str, BuildPart]) -> Path:
        """Make a build of the fresh parts and the current build's others, and switch to it."""
        previous = self.manifest()
        # Scores belong to the models that they were measured on.
        outdated = {"evaluation"} if "training" in fresh else set()
        carried = [title for title in _PARTS if title in previous and title not in {*fresh, *outdated}]
        parts = {title: self.part(title) for title in carried} | dict(fresh)
        manifest: dict[str, Any] = {"format": BUILD_FORMAT, "termloom": version("termloom")}
        for title in filter(parts.__contains__, _PARTS):
            manifest[title] = _portable(parts[title].facts, self.folder) | {"files": contents(parts[title])}
        # It keeps the checksum of the glossary as mined, so that edits are still noticed later.
        if previous and "data" not in fresh:
            manifest["data"]["files"]["glossary.tsv"] = previous["data"]["files"]["glossary.tsv"]
        # A build is never changed in place. If one of this name was damaged or edited, the next name is taken.
        glossary = checksum(parts["data"].files["glossary.tsv"])
        names = (self.state / "builds" / f"{fingerprint(manifest)}{f'-{n}' * (n > 1)}" for n in count(1))
        build = next(
            own for own in names if not own.exists() or (is_whole(own) and checksum(own / GLOSSARY) == glossary)
        )
        history = self.history()
        if not build.exists():
            with atomic_path(build) as draft:
                write_build(draft, parts, manifest, self.current)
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
        glossary, manifest = self.current / GLOSSARY, self.manifest()
        if not (manifest and glossary.exists()) or checksum(glossary) == manifest["data"]["files"]["glossary.tsv"]:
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
            if copied and content(output) == content(original):
                remove(output)
        if not self.current.is_symlink():
            remove(self.current)

    def _switch(self, build: Path) -> None:
        self._drop_copies()
        with atomic_path(self.current) as draft:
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
