"""The folder of one build: writing it from the flows' parts, and reading it."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from termloom_data.errors import InputError, check_format
from termloom_data.files import checksum, checksums, fingerprint, read_json, write_json
from termloom_data.memory.index import ENTRIES
from termloom_flows.builds.layout import GLOSSARY
from termloom_flows.report import write_report
from termloom_tasks.cache import CHECKSUMS, seal

BUILD_FORMAT = 1
SCORES_FORMAT = 1
COMPARISON = "comparison.json"
_LARGEST_COPIED = 50_000_000


@dataclass
class BuildPart:
    """The files and the facts that one flow adds to a build."""

    files: dict[str, Path]
    """Files and folders, by their names in the part."""
    facts: dict[str, Any]
    """The part's section of the manifest."""
    stages: dict[str, str] = field(default_factory=dict)
    """The state that each stage ended in: Completed or Cached."""
    usage: dict[str, int] = field(default_factory=dict)
    """The fields of the `Usage` of a language model in this run, if the flow has one."""


def copy_or_link(origin: Path, destination: Path, previous: Path) -> None:
    """Copy a file to the disk, or hard-link a large file with the same content.

    `previous` is the file in the current build. With the cache, which may get damaged, a build shares only weights
    that are too large to keep twice. Their checksums show any damage, and they can be trained again.
    """
    destination.parent.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):  # This file system may have no hard links.
        if origin.suffix == ".safetensors" and origin.stat().st_size > _LARGEST_COPIED:
            return os.link(origin, destination)
        is_large = origin.suffix in (".safetensors", ".parquet", ".sqlite", ".bin")
        if is_large and previous.is_file() and checksum(previous) == checksum(origin):
            return os.link(previous, destination)
    shutil.copyfile(origin, destination)
    with destination.open("rb") as file:
        return os.fsync(file.fileno())


def list_files(part: BuildPart) -> dict[str, Path]:
    """Return every file of a part, by its relative name in the build. The cache's checksums are left out."""
    return {
        Path(name, file.relative_to(path)).as_posix(): file
        for name, path in part.files.items()
        for file in (sorted(path.rglob("*")) if path.is_dir() else [path])
        if not file.is_dir() and file != path / CHECKSUMS
    }


def read_manifest(build: Path) -> dict[str, Any]:
    path = build / "manifest.json"
    try:
        manifest = dict(read_json(path))
    except (FileNotFoundError, ValueError, TypeError):
        raise InputError(f"{path}: it is damaged. Remove {build}, and run again.") from None
    check_format(manifest.get("format"), BUILD_FORMAT, path)
    return manifest


def is_whole(build: Path) -> bool:
    """Return whether a build's files are as they were written. Only its glossary may have been edited."""
    try:
        recorded, actual = read_json(build / CHECKSUMS), checksums(build)
    except (OSError, ValueError):
        return False
    return GLOSSARY in actual and all(actual.get(name) == recorded[name] for name in recorded if name != GLOSSARY)


def model_checksum(manifest: Mapping[str, Any]) -> str | None:
    """Return a short checksum of a build's model, or None if it has no model."""
    if not (training := manifest.get("training")):
        return None
    folder = f"{training['chosen']}/model/"
    return fingerprint({name: value for name, value in training["files"].items() if name.startswith(folder)})[:8]


def changed_outputs(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    """Return which of `glossary`, `memory`, `sets`, `model`, `scores` and `comparison` are new in `after`."""

    def outputs(manifest: Mapping[str, Any]) -> dict[str, object]:
        files = {title: part["files"] for title, part in manifest.items() if isinstance(part, dict)}
        return {
            "glossary": files.get("data", {}).get("glossary.tsv"),
            "memory": files.get("data", {}).get(f"memory/{ENTRIES}"),
            "sets": {name: value for name, value in files.get("data", {}).items() if name.startswith("sets/")},
            "model": model_checksum(manifest),
            "scores": files.get("evaluation"),
            "comparison": files.get("comparison"),
        }

    old = outputs(before)
    return [name for name, content in outputs(after).items() if content and content != old[name]]


def link_model(build: Path, manifest: Mapping[str, Any]) -> None:
    """Link a build's `model` to the model of its chosen method."""
    (build / "model").symlink_to(Path("training", manifest["training"]["chosen"], "model"))


def write_build(folder: Path, parts: Mapping[str, BuildPart], manifest: dict[str, Any], current: Path) -> None:
    """Fill a new folder with the parts, the manifest, the scores and the report. `current` is the last build."""
    for title, part in parts.items():
        for name, file in list_files(part).items():
            copy_or_link(file, folder / title / name, current / title / name)
    write_json(folder / "manifest.json", manifest)
    if "training" in parts:
        link_model(folder, manifest)
    if "evaluation" in parts:
        chosen, methods = manifest["training"]["chosen"], manifest["evaluation"]["methods"]
        scores = {method: read_json(folder / "evaluation" / method / "scores.json") for method in methods}
        path = folder / "evaluation" / "shipped" / "shipped.json"  # An earlier release's evaluation lacks it.
        shipped = {"shipped": read_json(path)} if path.exists() else {}
        write_json(folder / "scores.json", {"format": SCORES_FORMAT, "model": chosen, "methods": scores} | shipped)
    write_report(folder)
    seal(folder)
