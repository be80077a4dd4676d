"""What every corpus reader yields."""

from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    """One entry of a corpus file, as it stands there."""

    file: Path
    line: int
    """From 1. In a compiled catalog, the entry's number."""
    source: str
    target: str
    reason: str | None = None
    """Why the entry is no usable pair, if it isn't."""
