"""Atomic writes, checksums, and checks on the paths of outputs."""

import hashlib
import json
import os
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from termloom_data.errors import InputError

T = TypeVar("T")
_SETTLED_SECONDS = 3


def user_cache() -> Path:
    """Return the folder for downloads and derived files, which all of a user's projects share."""
    if chosen := os.environ.get("TERMLOOM_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "termloom"


@lru_cache(maxsize=100_000)
def _digest(path: Path, *state: int) -> str:
    """Hash a file. `state` is only there to tell its versions apart in the memo."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksum(path: Path) -> str:
    """Return a file's SHA-256. A process reads an unchanged file only once."""
    stat = path.stat()
    if time.time() - stat.st_ctime < _SETTLED_SECONDS:  # It may change again within one tick of the clock.
        return _digest.__wrapped__(path)
    return _digest(path, stat.st_dev, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)


def checksums(folder: Path) -> dict[str, str]:
    """Return the checksum of every file below a folder, by relative name."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): checksum(path) for path in files}


def fingerprint(value: object) -> str:
    """Return a short, stable name for a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


def remove(path: Path) -> None:
    """Remove a file, a link or a whole folder, if it exists."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary name for a file, link or folder, and rename it to `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.draft")
    try:
        yield draft
        if draft.is_dir() and not draft.is_symlink():
            remove(path)  # A rename replaces a file, but not a folder.
        draft.replace(path)
    finally:
        remove(draft)


@contextmanager
def atomic_files(folder: Path) -> Iterator[Path]:
    """Yield a folder to write files in, and move them into `folder` once all are written."""
    draft = folder / f".{uuid.uuid4().hex[:8]}.draft"
    draft.mkdir(parents=True)
    try:
        yield draft
        for path in sorted(draft.iterdir()):
            path.replace(folder / path.name)
    finally:
        remove(draft)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with atomic_path(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def json_line(value: object) -> str:
    """Return JSON on one line, even for readers that break lines at Unicode's separators."""
    text = json.dumps(value, ensure_ascii=False)
    return text.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def write_json(path: Path, value: object) -> None:
    write_lines(path, [json.dumps(value, ensure_ascii=False, indent=2)])


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def by_suffix(path: Path, writers: Mapping[str, T]) -> T:
    """Return the writer for the ending of an output's name."""
    if path.suffix.lower() not in writers:
        raise InputError(f"{path}: its ending is no format that can be written. Use {' or '.join(writers)}.")
    return writers[path.suffix.lower()]


def protect_inputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse to go on if an output would replace an input, or can't be a file."""
    taken = {path.resolve() for path in inputs}
    for output in outputs:
        # On a file system that ignores case, one file has many names.
        if output.resolve() in taken or (
            output.exists() and any(path.exists() and path.samefile(output) for path in taken)
        ):
            raise InputError(f"{output}: this is an input, and would be overwritten. Choose another output.")
        taken.add(output.resolve())  # Nor may one output overwrite another.
        if output.is_dir():
            raise InputError(f"{output}: this is a folder. Give the name of a file to write.")
        if blocking := next((parent for parent in output.parents if parent.is_file()), None):
            raise InputError(f"{blocking}: this is a file, so nothing can be written inside it. Name a folder.")
