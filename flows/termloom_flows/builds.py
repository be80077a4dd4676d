"""A project's builds, and publishing one whole.

.termloom/builds/<id>/    manifest.json, data/, training/, evaluation/, comparison/, and the outputs
.termloom/current         a link to one build; one rename changes every output at once
glossary.tsv, model, …    links through `current`
"""

import logging
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from termloom_data.errors import InputError, TermloomError, check_format
from termloom_data.files import aside, checksum, checksums, fingerprint, read_json, remove, write_json
from termloom_flows.report import write_report
from termloom_tasks.cache import CHECKSUMS, Cache, intact, seal

log = logging.getLogger("termloom")
BUILD_FORMAT = 1
SCORES_FORMAT = 1
_PARTS = ("data", "training", "evaluation", "comparison")
COMPARISON = "comparison.json"
_GLOSSARY = "data/glossary.tsv"
_OUTPUTS = {
    "glossary.tsv": _GLOSSARY,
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


def _place(origin: str | Path, destination: str | Path) -> None:
    """Large files are shared with the cache. Text is copied, since someone may edit it."""
    if Path(origin).suffix in (".safetensors", ".parquet"):
        try:
            return os.link(origin, destination)
        except OSError:
            pass  # This file system has no hard links.
    shutil.copyfile(origin, destination)
    return None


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


def _assemble(folder: Path, parts: Mapping[str, Part], manifest: dict[str, Any]) -> None:
    for title, part in parts.items():
        (folder / title).mkdir(parents=True)
        for name, path in part.files.items():
            if path.is_dir():
                ignored = shutil.ignore_patterns(CHECKSUMS)
                shutil.copytree(path, folder / title / name, ignore=ignored, copy_function=_place)
            else:
                (folder / title / name).parent.mkdir(exist_ok=True)
                _place(path, folder / title / name)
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

    @property
    def outputs(self) -> list[Path]:
        return [self.folder / name for name in _OUTPUTS]

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.state.mkdir(exist_ok=True)
        lock = FileLock(self.state / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise TermloomError(f"{self.folder}: another run is building this project. Let it end.") from None
        try:
            yield
        finally:
            lock.release()

    def manifest(self) -> dict[str, Any]:
        """Of the current build. Empty if there is none."""
        path = self.current / "manifest.json"
        if not path.exists():
            return {}
        try:
            manifest = dict(read_json(path))
        except (ValueError, TypeError):
            raise InputError(f"{path}: it is damaged. Remove {self.current}, and run again.") from None
        check_format(manifest.get("format"), BUILD_FORMAT, path)
        return manifest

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
        edited = False
        if "data" in fresh and previous:
            edited = self._save_edits(previous["data"]["files"]["glossary.tsv"])
        elif previous:  # The checksum of the glossary as mined, so that edits are still noticed later.
            manifest["data"]["files"]["glossary.tsv"] = previous["data"]["files"]["glossary.tsv"]
        build = self.state / "builds" / fingerprint(manifest)
        if edited or not intact(build):
            with aside(build) as draft:
                _assemble(draft, parts, manifest)
        self._switch(build)
        return build

    def _spare_name(self, name: str) -> Path:
        stem, suffix = Path(name).stem, Path(name).suffix
        names = (self.folder / f"{stem}.saved-{number}{suffix}" for number in count(1))
        return next(path for path in names if not os.path.lexists(path))

    def _save_edits(self, mined: str) -> bool:
        """Keep a copy of the current glossary if it differs from the one that was mined."""
        glossary = self.current / _GLOSSARY
        if not glossary.exists() or checksum(glossary) == mined:
            return False
        log.warning(
            "glossary.tsv was edited, so it is kept as %s. For edits to last, put their rows in the file that "
            "`terms.review` names.",
            shutil.copyfile(glossary, self._spare_name("glossary.tsv")),
        )
        return True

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
