"""Atomic writes, checksums, and checks on the paths of outputs."""

import hashlib
import json
import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, TypeVar

from termloom_data.errors import InputError, naming_full_disk

T = TypeVar("T")
COMPRESSIONS = {".gz": "gz", ".gzip": "gz", ".xz": "xz", ".zst": "zst", ".zstd": "zst", ".bz2": "bz2"}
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


def _draft_for(path: Path) -> Path:
    return path.with_name(f".{path.name[:50]}.{uuid.uuid4().hex[:8]}.draft")  # A name has 255 bytes at most.


@contextmanager
def _drafting(draft: Path, path: Path) -> Iterator[Path]:
    """Yield a draft, and remove what is left of it. An error names `path`, since nobody knows the draft."""
    try:
        with naming_full_disk(path):
            yield draft
    except OSError as error:
        if str(error.filename).startswith(str(draft)):
            error.filename = str(path) + str(error.filename).removeprefix(str(draft))
        raise
    finally:
        with suppress(OSError):  # A read-only disk refuses even to remove what isn't there.
            remove(draft)


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary name for a file, link or folder, and rename it to `path` if the block succeeds.

    This replaces whatever is there, so it is for Termloom's own files. A user's file takes `open_output`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with _drafting(_draft_for(path), path) as draft:
        yield draft
        if draft.is_dir() and not draft.is_symlink():
            remove(path)  # A rename replaces a file, but not a folder.
        draft.replace(path)


def _stream_at(path: Path) -> Path | int | None:
    """Return what to open for a device, a pipe or standard output, none of which may be replaced."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return path if path.exists() and not path.is_file() and not path.is_dir() else None


def is_stream(path: Path) -> bool:
    return _stream_at(path) is not None


def _refuse_read_only(path: Path) -> None:
    if path.is_file() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):  # Root has all access.
        raise InputError(f"{path}: this file is read-only. Make it writable, or choose another output.")


def _overwrite(path: Path, draft: Path) -> None:
    """Copy a draft into a file. The end goes first, so that a full disk leaves the earlier content whole."""
    with draft.open("rb") as new, path.open("ab", buffering=0) as end, path.open("r+b") as file:
        size = new.seek(end.tell())
        try:
            while block := new.read(1 << 20):
                new.seek(end.write(block) - len(block), os.SEEK_CUR)
        except OSError:
            end.truncate(size)
            raise
        new.seek(0)
        shutil.copyfileobj(new, file)
        file.truncate()


def _install(draft: Path, path: Path) -> None:
    """Give a user's file the content of a finished draft. Its links, mode and owner stay."""
    if stream := _stream_at(path):
        with draft.open("rb") as new, open(stream, "wb", closefd=stream is path) as file:
            return shutil.copyfileobj(new, file)
    _refuse_read_only(path)
    real = path.resolve()
    real.parent.mkdir(parents=True, exist_ok=True)
    if real.exists():
        earlier = real.stat()
        if earlier.st_nlink > 1:
            return _overwrite(real, draft)
        with draft.open("rb") as new:
            os.fsync(new.fileno())
        with suppress(OSError):  # Only root may give a file away, and some file systems have no owners.
            os.chown(draft, -1, earlier.st_gid)
            os.chown(draft, earlier.st_uid, -1)
        with suppress(OSError):
            shutil.copystat(real, draft)
        draft.touch()
    try:
        draft.replace(real)
    except OSError:  # It is on another disk, or mounted by itself as in a container.
        _overwrite(real, draft)


@contextmanager
def open_output(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that appears whole or not at all, compressed if its name says so. A link leads to the file."""
    from xopen import xopen

    real = Path(tempfile.gettempdir(), path.name) if _stream_at(path) else path.resolve()
    real.parent.mkdir(parents=True, exist_ok=True)
    compression = COMPRESSIONS.get(path.suffix.lower()) or COMPRESSIONS.get(real.suffix.lower())
    with _drafting(_draft_for(real), path) as draft:
        draft.touch(0o600 if path.exists() else 0o666)  # The earlier file may be private.
        with xopen(draft, "wb", compresslevel=6, threads=0, format=compression) as file:
            yield file
        _install(draft, path)


@contextmanager
def atomic_files(folder: Path) -> Iterator[Path]:
    """Yield a folder to write files in, and move them into a user's `folder` once all are written."""
    with _drafting(_draft_for(folder / "files"), folder) as draft:
        draft.mkdir(parents=True)
        yield draft
        for path in sorted(draft.iterdir()):
            _install(path, folder / path.name)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with open_output(path) as file:
        file.writelines(f"{line}\n".encode() for line in lines)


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


def _require_writable(output: Path) -> None:
    """Try the nearest folder that exists, with a file that has no name and so leaves no trace."""
    if output.is_dir():
        raise InputError(f"{output}: this is a folder. Give the name of a file to write.")
    if blocking := next((parent for parent in output.parents if parent.is_file()), None):
        raise InputError(f"{blocking}: this is a file, so nothing can be written inside it. Name a folder.")
    if _stream_at(output):
        return
    _refuse_read_only(output)
    real = Path(os.path.realpath(output))
    folder = next(parent for parent in real.parents if parent.exists())
    for name in real.relative_to(folder).parts:
        with suppress(FileNotFoundError):
            (folder / name).stat()  # It fails for a name that is too long, and for a circle of links.
    with tempfile.TemporaryFile(dir=folder) as file:
        file.write(b"\0")


def protect_inputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse to go on if an output would replace an input, or can't be written. Call it before the work."""
    taken = {path.resolve() for path in inputs}
    for output in outputs:
        try:
            _require_writable(output)
        except OSError as error:
            raise InputError(f"{output}: it can't be written ({error.strerror}). Choose another output.") from None
        # On a file system that ignores case, one file has many names.
        if output.resolve() in taken or (
            output.exists() and any(path.exists() and path.samefile(output) for path in taken)
        ):
            raise InputError(f"{output}: this is an input, and would be overwritten. Choose another output.")
        taken.add(output.resolve())  # Nor may one output overwrite another.
