"""The review file: the user's verdicts on mined entries."""

from pathlib import Path

from termloom_data.errors import InputError
from termloom_data.files import write_lines
from termloom_data.formats.kinds import place
from termloom_data.formats.termbases.reader import read_entries
from termloom_data.glossary.entries import REFUSED, Sense
from termloom_data.text.languages import Languages
from termloom_data.text.normalisation import tidy

_COLUMNS = ("source", "target", "status", "correction")
_STATUSES = ("approved", "rejected", "corrected", "forbidden", "mined")


def start_review(path: Path) -> None:
    """Write a review file that has no verdicts yet."""
    write_lines(path, ["\t".join(_COLUMNS)])


def _verdicts(entry: dict[str, str], where: str) -> list[Sense]:
    source, target, status, correction = (tidy(entry.get(name, "")) for name in _COLUMNS)
    status = status.lower() or ("corrected" if correction else "approved")
    if not source:
        raise InputError(f"{where}: the source term is missing. Add it, or remove the line.")
    if status not in _STATUSES:
        raise InputError(
            f"{where}: the status {status!r} is unknown. Use approved, rejected, corrected or forbidden."
        )
    if correction:
        return [
            *([Sense(source, target, status if status in REFUSED else "rejected")] if target else []),
            Sense(source, correction),
        ]
    if status == "corrected":
        raise InputError(f"{where}: the correction is missing. Write it in the `correction` column.")
    if not target and status != "rejected":
        raise InputError(f"{where}: a translation is needed, after a tab. Only a rejected term can do without.")
    if status == "mined":
        return []  # Pasted from the glossary, and not judged yet.
    return [Sense(source, target, status)]


def read_review(path: Path, languages: Languages) -> list[Sense]:
    """Return the approved, rejected and forbidden senses, in order.

    A rejection with no target is of the whole term.
    """
    entries = read_entries(path, languages, _COLUMNS)
    return [sense for number, entry in entries for sense in _verdicts(entry, place(path, number))]
