"""The records of runs that failed, or whose build was held.

Each run has a file to itself, since a run can fail before it has the project's lock.
"""

import logging
import time
import uuid
from pathlib import Path
from typing import NamedTuple

from termloom_data.errors import check_format
from termloom_data.files import read_json, write_json
from termloom_flows.builds.results import HistoryEntry
from termloom_flows.builds.store import Builds, timestamp

log = logging.getLogger("termloom")
FAILURE_FORMAT = 1


class HeldBuild(NamedTuple):
    id: str
    pairs: int
    terms: int
    problems: list[str]


def failure_file(builds: Builds, run: str) -> Path:
    return builds.state / "failures" / f"{run}.json"


def record_failure(builds: Builds, run: str | None, problems: list[str], held: HeldBuild | None) -> None:
    """Record a failed run, and the build that it held if it did."""
    record = {"format": FAILURE_FORMAT, "time": timestamp(time.time()), "run": run, "problems": problems}
    build = held and {"id": held.id, "pairs": held.pairs, "terms": held.terms}
    write_json(failure_file(builds, run or str(uuid.uuid4())), record | {"held": build})


def read_failures(builds: Builds) -> dict[Path, HistoryEntry]:
    """Return the failed runs and the held builds by their files, the latest first."""
    entries = {}
    for path in builds.state.glob("failures/*.json"):
        try:
            record = read_json(path)
            check_format(record["format"], FAILURE_FORMAT, path)
            held = record["held"] or {}
            entry = HistoryEntry(
                held.get("id"),
                str(record["time"]),
                "held" if held else "failed",
                tuple(record["problems"]),
                record["run"],
                held.get("pairs"),
                held.get("terms"),
            )
        except (ValueError, KeyError, TypeError, AttributeError):
            log.warning("%s: it is damaged, so that failed run isn't listed. Remove it.", path)
        else:
            entries[path] = entry
    return dict(sorted(entries.items(), key=lambda item: (item[1].time, item[0].stat().st_mtime_ns), reverse=True))
