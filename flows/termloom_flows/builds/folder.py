"""One build's folder: putting it together from the flows' parts, and reading it."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from termloom_data.errors import InputError, check_format
from termloom_data.files import checksum, checksums, read_json, write_json
from termloom_flows.report import write_report
from termloom_tasks.cache import CHECKSUMS, seal

BUILD_FORMAT = 1
SCORES_FORMAT = 1
GLOSSARY = "data/glossary.tsv"


@dataclass
class BuildPart:
    """What one flow adds to a build."""

    files: dict[str, Path]
    """Files and folders, by their names in the part."""
    facts: dict[str, Any]
    """Its section of the manifest."""
    stages: dict[str, str] = field(default_factory=dict)
    """The state that each stage ended in: Completed or Cached."""


def place(origin: Path, destination: Path, twin: Path) -> None:
    """A large file is shared with its twin in the current build, but never with the cache, which may rot."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    if origin.suffix in (".safetensors", ".parquet") and twin.is_file() and checksum(twin) == checksum(origin):
        with suppress(OSError):  # This file system may have no hard links.
            return os.link(twin, destination)
    shutil.copyfile(origin, destination)
    with destination.open("rb") as file:
        return os.fsync(file.fileno())


def content(path: Path) -> dict[str, str]:
    return checksums(path) if path.is_dir() else {"": checksum(path)}


def contents(part: BuildPart) -> dict[str, str]:
    return {
        Path(name, inner).as_posix(): value
        for name, path in part.files.items()
        for inner, value in content(path).items()
        if inner != CHECKSUMS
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
    """Whether it still has its files. Its glossary may have been edited."""
    try:
        recorded, found = read_json(build / CHECKSUMS), checksums(build)
    except (OSError, ValueError):
        return False
    return GLOSSARY in found and all(found.get(name) == own for name, own in recorded.items() if name != GLOSSARY)


def write_build(folder: Path, parts: Mapping[str, BuildPart], manifest: dict[str, Any], current: Path) -> None:
    for title, part in parts.items():
        for name, path in part.files.items():
            for inner in content(path).keys() - {CHECKSUMS}:
                place(path / inner, folder / title / name / inner, current / title / name / inner)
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
