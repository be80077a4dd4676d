"""A whole file as text, and writing it again in the same encoding."""

import re
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from termloom_data.errors import InputError
from termloom_data.files import open_output
from termloom_data.formats.documents.unit import Edit, apply_edits
from termloom_data.formats.io.compression import open_bytes
from termloom_data.formats.io.decoding import AS_SURROGATE, NOT_TEXT, Clues, choose_encoding, declared_encoding


class TextFile(NamedTuple):
    path: Path
    text: str
    """It starts with the byte-order mark, if the file does."""
    encoding: str
    original: bytes | None = None
    """The file's bytes, if the text would be encoded otherwise: Shift JIS has two codes for some characters."""

    def _spliced(self, original: bytes, edits: Iterable[Edit], unencodable: str) -> bytes:
        """Edit the bytes themselves, as Latin-1, which has a character for each."""
        places = list(accumulate((len(letter.encode(self.encoding)) for letter in self.text), initial=0))
        if places[-1] != len(original):
            raise InputError(f"{self.path}: {self.encoding} can't be edited in place. Save the file as UTF-8.")
        moved = (
            Edit(places[start], places[end], text.encode(self.encoding, unencodable).decode("latin-1"))
            for start, end, text in edits
        )
        return apply_edits(original.decode("latin-1"), moved).encode("latin-1")

    def edited(self, edits: Iterable[Edit], unencodable: str) -> bytes:
        """Return the file's bytes with the edits, whose lines end as its do.

        `unencodable` names the codec's handler for a character that the encoding lacks.
        """
        if re.match(r"[^\n]*\r\n", self.text):
            edits = (edit._replace(text=re.sub(r"\r?\n", "\r\n", edit.text)) for edit in edits)
        try:
            if self.original:
                return self._spliced(self.original, edits, unencodable)
            return apply_edits(self.text, edits).encode(self.encoding, unencodable)
        except UnicodeEncodeError as error:
            raise InputError(
                f"{self.path}: its encoding, {self.encoding}, lacks {error.object[error.start]!r}, which a "
                "translation has. Save the file as UTF-8, and have it declare that."
            ) from None

    def with_edits(self, edits: Iterable[Edit], unencodable: str) -> "TextFile":
        data = self.edited(edits, unencodable)
        return self._replace(text=data.decode(self.encoding), original=self.original and data)


def read_text_file(path: Path, clues: Clues) -> TextFile:
    """Read a whole file, in an encoding that it can be written in again."""
    with open_bytes(path) as stream:
        data = stream.read()
    declared = declared_encoding(data, clues)
    # No guess overrules a declaration here: what is written must be what the file says that it is.
    encoding = choose_encoding(data, data, path, clues._replace(written=()) if declared else clues)
    text = data.decode(encoding, AS_SURROGATE)
    if damage := NOT_TEXT.search(text):
        line = text.count("\n", 0, damage.start()) + 1
        raise InputError(
            f"{path}, line {line}: this is not {encoding} text. Save it as UTF-8, or give --encoding."
        )
    if declared and not clues.encoding and text.encode(declared, "replace") == data:
        encoding = declared  # It may have been read in a wider encoding, whose other characters it can't take.
    return TextFile(path, text, encoding, None if text.encode(encoding, "replace") == data else data)


def write_bytes(path: Path, data: bytes) -> None:
    """Write a user's file, compressed if its name says so."""
    with open_output(path) as file:
        file.write(data)
