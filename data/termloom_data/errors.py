"""The errors that Termloom explains to its user. Each message names the cause and the fix."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager

# Polars and SQLite have their own types of error, so only the words tell.
_DISK_FULL = re.compile("No space left on device|Disk quota exceeded|File too large|database or disk is full")


class TermloomError(Exception):
    """A run failed. The command line exits with 1."""


class InputError(TermloomError):
    """A file, a setting or an argument is wrong. The command line exits with 2."""


class AmbiguousInputError(InputError):
    """A file can be read in several ways, and an option has to say which."""

    @classmethod
    def by(cls, option: str, cause: str) -> "AmbiguousInputError":
        """Return the error for a cause, with an example of the option that settles it."""
        example = {"encoding": "gb18030", "separator": "';'", "columns": "2,3", "sheet": "2"}[option]
        return cls(f"{cause} Say which to take, as in --{option} {example} (in a project, `read.{option}`).")


class TransientError(TermloomError):
    """Something was out of reach, and another try may succeed."""


def check_format(version: object, newest: int, where: object) -> None:
    """Refuse a stored file whose format this release can't read. It reads every earlier one."""
    if version not in range(1, newest + 1):
        raise InputError(
            f"{where}: its format is {version!r}, and this Termloom reads formats up to {newest}. "
            "If a newer Termloom wrote it, upgrade."
        )


@contextmanager
def naming_full_disk(path: object) -> Iterator[None]:
    """Turn any library's error for a full disk into an `OSError` that names what was being written."""
    try:
        yield
    except Exception as error:
        full = _DISK_FULL.search(str(error))
        if not full or isinstance(error, TermloomError) or getattr(error, "filename", None):
            raise
        raise OSError(errno.ENOSPC, full[0], str(path)) from error
