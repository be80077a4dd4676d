"""Accounting for the rows that give no pair or sense."""

import logging
from collections import Counter
from typing import IO

from termloom_data.files import json_line
from termloom_data.formats.row import Row, place

log = logging.getLogger("termloom")
_LISTED = 20


class Rejects:
    """Counts them by reason, and writes each to a file of JSON Lines if there is one."""

    def __init__(self, file: IO[str] | None = None) -> None:
        self.counts = Counter[str]()
        self._file = file
        self._first: dict[str, list[Row]] = {}

    def add(self, row: Row) -> None:
        reason = str(row.reason)
        self.counts[reason] += 1
        if self.counts[reason] <= _LISTED:
            self._first.setdefault(reason, []).append(row._replace(source="", target=""))
        if self._file:
            name = str(row.file).encode(errors="replace").decode()
            self._file.write(json_line(row._asdict() | {"file": name}) + "\n")

    def warn(self, fate: str) -> None:
        """One warning for each reason, with the places of the first rows."""
        for reason, (first, *others) in self._first.items():
            places = [str(own.line) if own.file == first.file else f"{own.file}:{own.line}" for own in others]
            more = self.counts[reason] - 1
            told = f", as are {more:,} more: {', '.join(places)}{', …' * (more > len(others))}" if more else ""
            log.warning("%s: %s (%s)%s.", place(first.file, first.line), fate, reason, told)
