"""The symbolic links that make one build the current one, and put its outputs beside the project file."""

import logging
import os
from contextlib import suppress
from itertools import count
from pathlib import Path

from termloom_data.errors import InputError
from termloom_data.files import atomic_path, checksum, checksums, remove
from termloom_flows.builds.folder import COMPARISON, link_model, read_manifest
from termloom_flows.builds.layout import GLOSSARY

log = logging.getLogger("termloom")
OUTPUTS = {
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


def backup_path(path: Path) -> Path:
    """Return the first free name such as `glossary.saved-1.tsv`."""
    names = (path.with_name(f"{path.stem}.saved-{number}{path.suffix}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _is_former_link(path: Path, target: Path) -> bool:
    """Return whether a file or folder is what a copy or an archive has made of a link to `target`.

    Depending on the tool, that is the target's content, an empty folder, or a file with the target's name in it.
    """
    original = path.parent / target
    if path.is_symlink() or not (path.exists() and original.exists()):
        return False
    if path.is_dir():
        return original.is_dir() and checksums(path) in ({}, checksums(original))
    name = os.fsencode(target)
    if path.stat().st_size == len(name) and path.read_bytes() == name:
        return True
    return original.is_file() and checksum(path) == checksum(original)


def _drop_former_links(current: Path) -> None:
    folder = current.parents[1]
    for name, inside in OUTPUTS.items():
        if _is_former_link(folder / name, (current / inside).relative_to(folder)):
            remove(folder / name)


def _point(current: Path, build: Path) -> None:
    with atomic_path(current) as draft:
        draft.symlink_to(build.relative_to(current.parent))


def switch(current: Path, build: Path) -> None:
    """Point `current` at a build, and link the build's outputs beside the project file."""
    folder = current.parents[1]
    _drop_former_links(current)
    if os.path.lexists(current) and not current.is_symlink():
        log.warning("%s was in the way, and is kept as %s.", current, current.rename(backup_path(current)))
    _point(current, build)
    for name, inside in OUTPUTS.items():
        output, target = folder / name, (current / inside).relative_to(folder)
        linked = output.is_symlink() and output.readlink() == target
        if not (build / inside).exists():
            if linked:
                output.unlink()
        elif not linked:
            if os.path.lexists(output):
                log.warning("%s was in the way, and is kept as %s.", name, output.rename(backup_path(output)))
            output.symlink_to(target)


def restore(current: Path, build: Path) -> None:
    """Make the links of a copied project again, with `build` as the current one.

    An output that was changed in the copy is kept under another name.
    """
    for other in build.parent.glob("[!.]*/"):
        with suppress(InputError):  # A damaged build stays as it is.
            if "training" in (manifest := read_manifest(other)):
                remove(other / "model")
                link_model(other, manifest)
    copied = current / GLOSSARY
    if not copied.is_file() or ((build / GLOSSARY).is_file() and checksum(copied) == checksum(build / GLOSSARY)):
        remove(current)
        _point(current, build)
    switch(current, build)
