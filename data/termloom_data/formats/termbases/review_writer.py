"""Adding verdicts to the review file, and taking them back. All its other lines stay as they are."""

import logging
import shutil
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from filelock import FileLock

from termloom_data.errors import InputError
from termloom_data.files import open_output
from termloom_data.formats.tables.formula_guard import guarded, tsv_line
from termloom_data.formats.tables.glossary_columns import LAYOUTS
from termloom_data.formats.termbases.review import COLUMNS, read_review
from termloom_data.glossary.entries import GLOSSARY_FORMAT, VERBATIM, Sense
from termloom_data.text.languages import Languages

log = logging.getLogger("termloom")
_ENDINGS = (".tsv", ".tab", ".txt")


def _header(text: str) -> list[str] | None:
    """Return the names of the columns, or None if a row can't safely be added under them."""
    names = [name.strip().lower() for name in text.removeprefix("\ufeff").partition("\n")[0].split("\t")]
    return names if {*COLUMNS[:3]} <= {*names} and len(names) <= len(LAYOUTS[0]) else None


def _line(verdict: Sense, header: Sequence[str]) -> str:
    if any(guarded(text) != text for text in (verdict.source, verdict.target)):
        # Only a whole row of a glossary may have the apostrophe that keeps a spreadsheet from seeing a formula.
        return tsv_line([*(getattr(verdict, name) for name in LAYOUTS[0]), GLOSSARY_FORMAT])
    status = VERBATIM if verdict.kind == VERBATIM else verdict.status
    cells = {"source": verdict.source, "target": verdict.target, "status": status}
    return "\t".join(cells.get(name, "") for name in header)


class ReviewWriter:
    """A writer of one review file. Hold its `lock` from reading the file until the change is made."""

    def __init__(self, path: Path, languages: Languages) -> None:
        if path.suffix.lower() not in _ENDINGS:
            raise InputError(f"{path}: verdicts are written as TSV. Name a review file that ends in .tsv.")
        self._path, self._languages = path.resolve(), languages
        state = self._path.parent / ".termloom"
        self.lock = FileLock((state if state.is_dir() else self._path.parent) / f".{self._path.name}.lock")

    def _read(self) -> tuple[str, Sequence[str]]:
        """Return the file's text and columns. A file in another encoding or layout is copied, and converted."""
        content = self._path.read_bytes() if self._path.exists() else b""
        with suppress(UnicodeDecodeError):
            if header := _header(text := content.decode()):
                return text, header
        verdicts = read_review(self._path, self._languages) if content.strip() else []
        if content.strip():
            names = (self._path.with_suffix(f".saved-{number}{self._path.suffix}") for number in count(1))
            copy = shutil.copyfile(self._path, next(name for name in names if not name.exists()))
            log.warning("%s: it is now in UTF-8, with the usual columns. %s is as it was.", self._path, copy.name)
        lines = ["\t".join(COLUMNS), *(_line(verdict, COLUMNS) for verdict in verdicts)]
        return "".join(f"{line}\n" for line in lines), COLUMNS

    def _write(self, text: str) -> None:
        """Replace the file in one step, so that a rebuild never reads half of a line."""
        with open_output(self._path) as file:
            file.write(text.encode())

    def add(self, verdicts: Sequence[Sense]) -> None:
        text, header = self._read()
        end = "\r\n" if "\r\n" in text else "\n"
        added = "".join(_line(verdict, header) + end for verdict in verdicts)
        self._write(text + end * (not text.endswith("\n")) + added)

    def remove(self, verdicts: Sequence[Sense]) -> None:
        """Remove the last line that `add` wrote for each verdict. If one is gone, nothing is removed."""
        text, header = self._read()
        unwanted, kept = Counter(_line(verdict, header).rstrip("\t") for verdict in verdicts), []
        for line in reversed(text.split("\n")):
            if unwanted[bare := line.rstrip("\t\r")]:
                unwanted[bare] -= 1
            else:
                kept.append(line)
        if unwanted.total():
            raise InputError(
                f"{self._path.name}: the verdict's line has been changed since. Judge the term again."
            )
        self._write("\n".join(reversed(kept)))
