"""A whole file as text, and writing it again in the same encoding."""

import codecs
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from termloom_data.errors import InputError
from termloom_data.files import atomic_path
from termloom_data.formats.documents.unit import Edit, apply_edits
from termloom_data.formats.io.compression import open_bytes
from termloom_data.formats.io.decoding import BYTE_ORDER_MARKS

_DECLARATION = re.compile(
    rb"""(?i)<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)|Content-Type[^\n]*charset=["']?([\w-]+)|<meta\s+charset=["']?([\w-]+)"""
)
_HEAD = 8192


class TextFile(NamedTuple):
    path: Path
    text: str
    """It starts with the byte-order mark, if the file does."""
    encoding: str

    def edited(self, edits: Iterable[Edit], unencodable: str) -> bytes:
        """Return the file's bytes with the edits, whose lines end as its do.

        `unencodable` names the codec's handler for a character that the encoding lacks.
        """
        if re.match(r"[^\n]*\r\n", self.text):
            edits = (edit._replace(text=re.sub(r"\r?\n", "\r\n", edit.text)) for edit in edits)
        try:
            return apply_edits(self.text, edits).encode(self.encoding, unencodable)
        except UnicodeEncodeError as error:
            raise InputError(
                f"{self.path}: its encoding, {self.encoding}, lacks {error.object[error.start]!r}, which a "
                "translation has. Save the file as UTF-8, and have it declare that."
            ) from None


def _declared(head: bytes) -> str | None:
    try:
        return (
            codecs.lookup(match[match.lastindex or 0].decode()).name
            if (match := _DECLARATION.search(head))
            else None
        )
    except LookupError:  # A template has `charset=CHARSET`.
        return None


def read_text_file(path: Path, encoding: str | None, legacy: str | None = None) -> TextFile:
    """Read a file by its byte-order mark, or else `encoding`, or else its declaration, or else as UTF-8.

    Nothing is guessed, since the file is written again. `legacy` is what its format prescribes if that fails.
    """
    with open_bytes(path) as stream:
        data = stream.read()
    marked = next((name for mark, name in BYTE_ORDER_MARKS.items() if data.startswith(mark)), None)
    declared = _declared(data[:_HEAD])
    name = marked or encoding or (declared if declared and not declared.startswith("utf") else "utf-8")
    try:
        text = data.decode(name)
    except UnicodeDecodeError as error:
        if legacy and not (marked or encoding):
            return TextFile(path, data.decode(legacy), legacy)
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: this is not {name} text. Save it as UTF-8, or give --encoding."
        ) from None
    if "\0" in text:
        raise InputError(f"{path}: this is not {name} text. Save it as UTF-8, or give --encoding.")
    return TextFile(path, text, name)


def write_bytes(path: Path, data: bytes) -> None:
    with atomic_path(path) as draft:
        draft.write_bytes(data)
