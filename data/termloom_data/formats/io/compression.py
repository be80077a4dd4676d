"""A file's bytes, whether or not it is compressed."""

import io
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from termloom_data.errors import InputError
from termloom_data.files import atomic_path

CHUNK = 1 << 20
MAX_GROWTH = 200
"""Text shrinks about 4 times when it is compressed, and wordy XML about 30 times."""
FREE_BYTES = 32 << 20
"""A file may unpack to this much, however small it is."""
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_BY_SUFFIX = {".gz": "gzip", ".gzip": "gzip", ".xz": "lzma", ".zst": _ZSTD, ".zstd": _ZSTD, ".bz2": "bz2"}
_BY_START = {
    rb"\x1f\x8b": "gzip",
    rb"\xfd7zXZ\0": "lzma",
    rb"\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18": _ZSTD,
    rb"BZh\d1AY&SY": "bz2",
}
_SMALLEST = 10
_READ_AHEAD = 128 << 10
"""The most that a decompressor takes in before it needs to."""


def plain_name(path: Path) -> Path:
    """The name without the ending of a compression."""
    return path.with_suffix("") if path.suffix.lower() in _BY_SUFFIX else path


def ending(path: Path) -> str:
    """`.tmx` for `a.TMX` and for `a.tmx.gz`."""
    return plain_name(path).suffix.lower()


def require_file(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name the file inside it.")
    if not path.exists():
        raise InputError(f"{path}: no such file. Check the path.")


def check_growth(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > max(FREE_BYTES, MAX_GROWTH * packed):
        raise InputError(
            f"{path}: it unpacks to over {MAX_GROWTH} times its size, which is the limit. "
            "If you trust it, unpack it or save it as plain text, and name that file."
        )


def _cut_off(path: Path, cause: object) -> InputError:
    return InputError(f"{path}: this compressed file is cut off or damaged ({cause}). Copy or download it again.")


class _Unpacked(io.RawIOBase):
    def __init__(self, path: Path, packed: IO[bytes], module: Any) -> None:
        self._path, self._packed, self._stream, self._size = path, packed, module.open(packed), 0
        own = (getattr(module, name) for name in ("LZMAError", "ZstdError") if hasattr(module, name))
        self._faults: tuple[type[Exception], ...] = (EOFError, OSError, zlib.error, *own)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = int(self._stream.readinto(buffer))
        except self._faults as error:
            raise _cut_off(self._path, error) from None
        self._size += count
        check_growth(self._path, self._packed.tell() if self._packed.seekable() else self._size, self._size)
        return count

    def look_ahead(self) -> None:
        """Read while the file might be too dense, to refuse it before millions of its rows have been handled."""
        while self.read(CHUNK) and self._size > MAX_GROWTH * (self._packed.tell() - _READ_AHEAD) / 2:
            if self._size > FREE_BYTES:
                break


@contextmanager
def open_bytes(path: Path) -> "Iterator[io.BufferedReader[Any]]":
    """The first bytes say how a file is compressed: a browser may unpack one and leave its name."""
    require_file(path)
    try:
        file = io.BufferedReader(io.FileIO(path), CHUNK)
    except OSError as error:
        raise InputError(f"{path}: it can't be read ({error.strerror}). Check its permissions.") from None
    with file:
        head = file.peek(_SMALLEST)[:_SMALLEST]
        module = next((name for start, name in _BY_START.items() if re.match(start, head)), None)
        if not module and path != plain_name(path) and len(head) < _SMALLEST:
            raise _cut_off(path, f"it has {len(head)} bytes")
        if module and file.seekable():
            _Unpacked(path, file, import_module(module)).look_ahead()
            file.seek(0)
        yield io.BufferedReader(_Unpacked(path, file, import_module(module)), CHUNK) if module else file


@contextmanager
def open_seekable(path: Path) -> Iterator[IO[bytes]]:
    """For the formats that are read from their end."""
    with open_bytes(path) as stream:
        if stream.seekable():
            yield stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            yield copy


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """A file that appears whole or not at all, compressed if its name says so."""
    with atomic_path(path) as draft, draft.open("wb") as file:
        if module := _BY_SUFFIX.get(path.suffix.lower()):
            # gzip would store the draft's name.
            named = {"filename": "", "fileobj": file, "mode": "wb"}
            own = import_module(module)
            with own.GzipFile(**named) if module == "gzip" else own.open(file, "wb") as packed:
                yield packed
        else:
            yield file


@contextmanager
def writing_text(path: Path) -> Iterator[IO[str]]:
    with writing(path) as file, io.TextIOWrapper(file, "utf-8", newline="") as text:
        yield text
