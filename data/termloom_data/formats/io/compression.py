"""Reading and writing files that may be compressed, with a limit on how far they may unpack."""

import io
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from termloom_data.errors import InputError
from termloom_data.files import COMPRESSIONS, open_output

CHUNK = 1 << 20
MAX_GROWTH = 200
"""Text shrinks about 4 times when it is compressed, and wordy XML about 30 times."""
FREE_BYTES = 32 << 20
"""A file may unpack to this much, however small it is."""
_PZSTD_START = b"\x50\x2a\x4d\x18"  # Parallel zstd starts its files so, and xopen doesn't know that.
_SMALLEST_PACKED = 10
_READ_AHEAD = 512 << 10  # The most that a decompressor takes in before it needs to.


def ending(path: Path) -> str:
    """Return the ending that tells a file's format: `.tmx` for `a.TMX` and for `a.tmx.gz`."""
    unpacked = path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path
    return unpacked.suffix.lower()


def require_file(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name the file inside it.")
    if not path.exists():
        raise InputError(f"{path}: no such file. Check the path.")


def check_growth(path: Path, packed: int, unpacked: int) -> None:
    """Refuse a file whose `packed` bytes have given more `unpacked` bytes than the limit allows."""
    if unpacked > max(FREE_BYTES, MAX_GROWTH * packed):
        raise InputError(
            f"{path}: it unpacks to over {MAX_GROWTH} times its size, which is the limit. "
            "If you trust it, unpack it or save it as plain text, and name that file."
        )


def _damaged(path: Path, cause: object) -> InputError:
    return InputError(f"{path}: this compressed file is cut off or damaged ({cause}). Copy or download it again.")


class _LimitedReader(io.RawIOBase):
    """The unpacked bytes of a file. Damage, and growth past the limit, raise an `InputError`."""

    def __init__(self, path: Path, packed: IO[bytes], unpacked: Any) -> None:
        self._path, self._packed, self._unpacked, self._size = path, packed, unpacked, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = int(self._unpacked.readinto(buffer))
        except Exception as error:  # Each decompressor has its own kinds of error.
            raise _damaged(self._path, error) from None
        self._size += count
        check_growth(self._path, self._packed.tell() if self._packed.seekable() else self._size, self._size)
        return count

    def check_start(self) -> None:
        """Read while the file might be too dense, to refuse it before millions of its rows have been handled."""
        while self.read(CHUNK) and self._size > MAX_GROWTH * (self._packed.tell() - _READ_AHEAD):
            pass


@contextmanager
def open_bytes(path: Path) -> "Iterator[io.BufferedReader[Any]]":
    """Open a file, and unpack it if its first bytes say that it is compressed.

    A browser may unpack a file and leave its name. xopen would believe the name, so it gets a file without one.
    """
    from xopen import xopen

    require_file(path)
    try:
        file = io.BufferedReader(io.FileIO(os.open(path, os.O_RDONLY)), CHUNK)
    except OSError as error:
        raise InputError(f"{path}: it can't be read ({error.strerror}). Check its permissions.") from None
    with file:
        head = file.peek(_SMALLEST_PACKED)
        if path.suffix.lower() in COMPRESSIONS and len(head) < _SMALLEST_PACKED:
            raise _damaged(path, f"it has {len(head)} bytes")
        unpacked: Any = xopen(file, "rb", threads=0, format="zst" if head.startswith(_PZSTD_START) else None)
        if unpacked is not file and file.seekable():
            _LimitedReader(path, file, unpacked).check_start()
            unpacked.seek(0)
        yield file if unpacked is file else io.BufferedReader(_LimitedReader(path, file, unpacked), CHUNK)


@contextmanager
def open_seekable(path: Path) -> Iterator[IO[bytes]]:
    """Open a file for a format that is read from its end. A compressed file is unpacked into a temporary one."""
    with open_bytes(path) as stream:
        if stream.seekable():
            yield stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            yield copy


@contextmanager
def writing(path: Path, mode: Any = "wb") -> Iterator[Any]:
    """Open an output as `open_output` does. Mode `wt` writes UTF-8."""
    with open_output(path) as file, io.TextIOWrapper(file, "utf-8", newline="") as text:
        yield text if mode == "wt" else file


def write_text(path: Path, lines: Iterable[str], end: str = "\n") -> None:
    with writing(path, "wt") as file:
        file.writelines(line + end for line in lines)
