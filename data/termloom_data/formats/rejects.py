"""Accounting for the rows that give no pair or sense."""

import logging
from collections import Counter
from typing import IO

from termloom_data.files import json_line
from termloom_data.formats.io.lines import MAX_LINE
from termloom_data.formats.kinds import place
from termloom_data.formats.segment import Segment
from termloom_data.text.languages import Languages

log = logging.getLogger("termloom")
_LISTED = 20


def explain_damage(reason: str, languages: Languages) -> str:
    """Return what is wrong with a damaged row and how to mend it, worded to follow "This row"."""
    return {
        "undecodable": "is not text in any encoding that fits the languages. Save the file as UTF-8, or name its "
        "encoding with --encoding",
        "line_too_long": f"has over {MAX_LINE:,} characters, which is the limit. Put a sentence on each line",
        "malformed": "is not a source and a target. Give two fields a row, or name them `source` and `target` "
        f"(or {languages.source} and {languages.target}). --separator names what parts a table's cells, and "
        "--columns the two fields to take",
    }[reason]


class Rejects:
    """A count of rejected rows by reason. Each row is also written to a file of JSON Lines, if there is one."""

    def __init__(self, file: IO[str] | None = None) -> None:
        self.counts = Counter[str]()
        self._file = file
        self._first_rows: dict[str, list[Segment]] = {}

    def add(self, row: Segment) -> None:
        reason = str(row.reason)
        self.counts[reason] += 1
        if self.counts[reason] <= _LISTED:
            self._first_rows.setdefault(reason, []).append(row._replace(source="", target=""))
        if self._file:
            name = str(row.file).encode(errors="replace").decode()
            fields = {
                "file": name,
                "line": row.line,
                "source": row.source,
                "target": row.target,
                "reason": row.reason,
            }
            self._file.write(json_line(fields) + "\n")

    def warn(self, fate: str) -> None:
        """Log one warning for each reason, with the places of the first rows and what became of them."""
        for reason, (first, *others) in self._first_rows.items():
            places = [str(row.line) if row.file == first.file else f"{row.file}:{row.line}" for row in others]
            more = self.counts[reason] - 1
            listed = f", as are {more:,} more: {', '.join(places)}{', …' * (more > len(others))}" if more else ""
            log.warning("%s: %s (%s)%s.", place(first.file, first.line), fate, reason, listed)
