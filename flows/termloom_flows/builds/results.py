"""The results of runs. They are apart from the flows, so that naming them doesn't load Prefect."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class RunResult:
    folder: Path
    """The folder with `glossary.tsv` and the other outputs."""
    stages: dict[str, str]
    """The state that each stage ended in: Completed or Cached."""
    scores: dict[str, Any] | None
    """The content of `scores.json`, or None if the run stopped at the glossary."""


@dataclass(frozen=True)
class Comparison:
    folder: Path
    """The folder with `comparison.json` and `comparison.html`."""
    stages: dict[str, str]
    """The state that each stage ended in: Completed or Cached."""
    results: dict[str, Any]
    """The content of `comparison.json`."""
