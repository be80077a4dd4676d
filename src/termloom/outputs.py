"""Writing the output of `translate` or `fix` so that neither a person's work nor the run's is lost."""

import logging
import shutil
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from termloom_data.errors import InputError, TermloomError
from termloom_data.files import checksum, fingerprint, is_stream, read_json, user_cache, write_json
from termloom_data.formats.documents.text_file import write_bytes
from termloom_data.formats.io.compression import ending

log = logging.getLogger("termloom")

RECEIPT_FORMAT = 1


def content_of(path: Path) -> str | None:
    """Return the checksum of a file, or None if there is nothing in it to lose."""
    return checksum(path) if path.is_file() and path.stat().st_size and not is_stream(path) else None


def _receipt_path(path: Path) -> Path:
    return user_cache() / "outputs" / f"{fingerprint(str(path.resolve()))}.json"


def leave_receipt(path: Path, **facts: Any) -> None:
    """Note in the user's cache that Termloom wrote the file as it is now. Without a receipt it is a person's."""
    if content := content_of(path):
        try:
            write_json(_receipt_path(path), {"format": RECEIPT_FORMAT, "checksum": content, **facts})
        except OSError as error:
            log.warning("%s: %s, so the next run will take %s for edited.", error.filename, error.strerror, path)


def receipt_of(path: Path) -> dict[str, Any] | None:
    """Return a file's receipt, unless the file has changed since."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        receipt = read_json(_receipt_path(path))
        if (receipt["format"], receipt["checksum"]) == (RECEIPT_FORMAT, content_of(path)):
            return dict(receipt)
    return None


def spare_path(path: Path, word: str) -> Path:
    """Return a free name beside a file, such as `de.rescued.po`."""
    split = path.name.lower().rfind(ending(path)) if ending(path) else len(path.name)
    words = (word if number == 1 else f"{word}-{number}" for number in count(1))
    names = (path.with_name(f"{path.name[:split]}.{word}{path.name[split:]}") for word in words)
    return next(name for name in names if not name.exists())


def keep_a_copy(path: Path) -> None:
    """Copy an output that may hold a person's work, before it is replaced."""
    shutil.copy2(path, spare := spare_path(path, "before"))
    log.warning("%s is replaced. What it had is kept in %s.", path, spare)


def keep_in_cache(path: Path) -> None:
    """Copy a file whose translations the user has asked to replace into the user's cache."""
    copy = user_cache() / "replaced" / checksum(path)[:16] / path.name
    try:
        copy.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        shutil.copyfile(path, copy)
    except OSError:
        keep_a_copy(path)
    else:
        log.warning("%s: what it had before is kept in %s.", path, copy)


def rescue(path: Path, data: bytes, cause: Exception) -> TermloomError:
    """Write the work that an output could not take to another file, and return the error that says where it is."""
    kind = InputError if isinstance(cause, InputError) else TermloomError
    why = f"{path}: {cause.strerror}. Check the free space." if isinstance(cause, OSError) else str(cause)
    for place in (path, Path(tempfile.gettempdir(), path.name)):
        with suppress(OSError):
            write_bytes(spare := spare_path(place, "rescued"), data)
            return kind(f"{why} It is left as it is, and this run's work is in {spare}.")
    return kind(f"{why} It is left as it is.")


def edited_meanwhile(path: Path) -> InputError:
    return InputError(f"{path}: it was changed while Termloom worked.")
