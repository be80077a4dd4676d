"""The project's cache. Nothing in it depends on a path or a time, and nothing in it is a pickle.

pairs/<stage>/<key>/<checksum>.parquet    results for single pairs, by their id
steps/<stage>/<key>/                      a whole-corpus step's files, with their checksums
work/                                     shards on their way to a worker; spilled tables; checkpoints
used/<flow>.json                          the steps of each flow's last run
"""

import logging
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from pydantic import BaseModel

from termloom_data.files import atomic_path, checksum, checksums, fingerprint, read_json, write_json
from termloom_data.spill import spilling_in
from termloom_data.stage import PairStage, stage_key

log = logging.getLogger("termloom")
CACHE_FORMAT = 1
CHECKSUMS = "checksums.json"


def _by_content(value: object) -> object:
    """A JSON value in which every file and folder stands for its content."""
    if isinstance(value, Path):
        return checksums(value) if value.is_dir() else checksum(value)
    if isinstance(value, BaseModel):
        return _by_content(value.model_dump())
    if isinstance(value, dict):
        return {name: _by_content(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_by_content(item) for item in value]
    return value


def seal(folder: Path) -> None:
    write_json(folder / CHECKSUMS, checksums(folder))


def intact(folder: Path) -> bool:
    """Whether a sealed folder still holds just what it held."""
    try:
        recorded = read_json(folder / CHECKSUMS)
    except (OSError, ValueError):
        return False
    return bool(recorded == {name: value for name, value in checksums(folder).items() if name != CHECKSUMS})


@dataclass(frozen=True)
class Cache:
    root: Path

    def place(self, name: str, inputs: object) -> Path:
        """The folder of the step with these inputs: its version, its settings, and the files that it reads."""
        return self.root / "steps" / name / fingerprint([CACHE_FORMAT, _by_content(inputs)])

    def step(self, name: str, inputs: object, build: Callable[[Path], object]) -> tuple[Path, bool]:
        """The step's folder, and whether it was there already. If not, `build` fills an empty one."""
        folder = self.place(name, inputs)
        if intact(folder):
            return folder, True
        if folder.exists():
            log.warning("%s: its cached result is damaged, and is computed again.", name)
        with atomic_path(folder) as draft, spilling_in(self.scratch):
            draft.mkdir()
            build(draft)
            seal(draft)
        return folder, False

    def work(self, name: str) -> Path:
        return self.root / "work" / name

    @property
    def scratch(self) -> Path:
        return self.work("spill")

    def remember(self, flow: str, folders: Iterable[Path]) -> None:
        """Note the steps that a flow used, which cleaning spares."""
        steps = [f"{own.parent.name}/{own.name}" for own in folders if own.parent.parent == self.root / "steps"]
        write_json(self.root / "used" / f"{flow}.json", steps)

    def unused(self) -> list[Path]:
        """The steps that their flows have moved on from, and the tables that an earlier release kept of pairs."""
        used: set[str] = set()
        for path in self.root.glob("used/*.json"):
            try:
                used.update(read_json(path))
            except (ValueError, TypeError):
                log.warning("%s: it is damaged, so no cached step is removed until that flow has run again.", path)
                return []
        kinds = {step.partition("/")[0] for step in used} | {path.name for path in self.root.glob("pairs/*")}
        steps = self.root.glob("steps/*/*")
        return [own for own in steps if own.parent.name in kinds and f"{own.parent.name}/{own.name}" not in used]

    def leftovers(self) -> list[Path]:
        """What a killed run was writing."""
        drafts = ("steps/*/.*.draft", "pairs/*/*/.*.draft", "work/.*.draft", "used/.*.draft", "work/spill/*")
        return [path for pattern in drafts for path in self.root.glob(pattern)]

    def _pairs(self, stage: PairStage) -> Path:
        return self.root / "pairs" / stage.name / fingerprint([CACHE_FORMAT, stage_key(stage)])

    def stored(self, stage: PairStage) -> list[Path]:
        """The files of the stage's results, once `parts` has checked them."""
        return sorted(self._pairs(stage).glob("*.parquet"))

    def parts(self, stage: PairStage) -> list[Path]:
        """The stage's stored results. A damaged file is removed, which makes its pairs new again."""
        parts = []
        for path in self.stored(stage):
            if checksum(path) == path.stem:
                parts.append(path)
            else:
                log.warning("%s: a cache file is damaged, and its pairs are computed again.", stage.name)
                path.unlink()
        return parts

    def store(self, stage: PairStage, results: pl.DataFrame) -> Path:
        folder = self._pairs(stage)
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f".{uuid.uuid4().hex}.draft"
        try:
            results.write_parquet(draft)
            return draft.replace(folder / f"{checksum(draft)}.parquet")
        finally:
            draft.unlink(missing_ok=True)
