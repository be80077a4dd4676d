"""The comparison flow: the systems that a project lists, trained and scored on the same data."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from prefect import flow

from termloom_data.datasets.set_files import set_size
from termloom_data.files import checksum, read_json, write_json
from termloom_flows.builds.folder import BuildPart
from termloom_flows.builds.store import COMPARISON, Builds
from termloom_flows.config.plan import check_comparison
from termloom_flows.config.project_file import load_project
from termloom_flows.rebuild import rebuild
from termloom_flows.runtime import artifacts
from termloom_flows.runtime.runs import run_name, running
from termloom_flows.runtime.trainer import Trainer
from termloom_models.comparison.results import COMPARISON_FORMAT
from termloom_models.comparison.settings import HELD_OUT
from termloom_models.comparison.systems import System
from termloom_models.comparison.tables import tables
from termloom_models.senses.settings import PAPER, SenseSettings
from termloom_tasks import comparison as tasks
from termloom_tasks.outcome import Stages


@dataclass(frozen=True)
class Comparison:
    folder: Path
    """Where `comparison.json` and `comparison.html` are."""
    stages: dict[str, str]
    """The state that each stage ended in: Completed or Cached."""
    results: dict[str, Any]
    """What `comparison.json` holds."""


class _Bench:
    """Trains what a system needs when it is first tested."""

    def __init__(self, trainer: Trainer, raw: Path | None) -> None:
        self.trainer, self.raw = trainer, raw
        self.project, self.cache, self.run = trainer.project, trainer.cache, trainer.stages.run
        self.files: dict[str, Path] = {}

    def _model(self, system: System) -> Path:
        if "raw" in system.options:
            return self.trainer.model(system.method, "baseline+raw", sets=self.raw)
        own = self.project.train
        changes = {} if own.pretrained else {"tuning_epochs": own.for_tuning().epochs}
        if "no_integrity" not in system.options:
            return self.trainer.model(system.method, settings=own.model_copy(update=changes))
        without = own.model_copy(update=changes | {"integrity_weight": 0.0})
        return self.trainer.model(system.method, f"{system.method}+no_integrity", without)

    def _chooser(self, name: str) -> Path:
        own = self.project.senses
        if name == "stage1_paper":
            own = SenseSettings(encoder=PAPER, negatives=own.negatives, epochs=own.epochs)
        return self.trainer.chooser(name, own.model_copy(update={"chooser": name.removesuffix("_paper")}))

    def test(self, label: str, place: str, trial: Path, systems: Sequence[System]) -> Any:
        """The results of the systems. Their translations are kept under `place`."""
        project, scored = self.project, {}
        self.files[f"{place}/{tasks.TRIAL}"] = trial / tasks.TRIAL
        for system in systems:
            name, parts = (
                system.name,
                (self._model(system) / "model", system.chooser and self._chooser(system.chooser)),
            )
            own = name, *parts, trial, project.evaluate.beam
            outputs = self.run(f"translate {label}: {name}", tasks.translate_with, self.cache, *own)
            self.files[f"{place}/{name}.json"] = outputs / tasks.OUTPUTS
            judged = name, trial, outputs, project.languages.target, project.align, project.evaluate.comet
            scored[name] = self.run(f"score {label}: {name}", tasks.score_outputs, self.cache, *judged)
        paired = self.run(
            f"bootstrap {label}", tasks.pair_systems, self.cache, trial, scored, project.compare.resamples
        )
        return read_json(paired / tasks.RESULTS)


def _compare(trainer: Trainer, rejected: Path) -> tuple[dict[str, Any], dict[str, Path]]:
    project, cache, sets, run = trainer.project, trainer.cache, trainer.sets, trainer.stages.run
    settings, systems = project.compare, project.compare.chosen(bool(project.train.pretrained))
    raw = (
        run("raw sets", tasks.make_raw_sets, cache, sets, rejected)
        if any("raw" in s.options for s in systems)
        else None
    )
    bench, constraints, tests = _Bench(trainer, raw), None, {}
    if settings.constraints != "none":
        glossary = project.terms.glossary if settings.constraints == "glossary" else None
        trial = run(
            "test constraints",
            tasks.make_constraints,
            cache,
            sets,
            glossary,
            project.languages,
            project.terms.read,
        )
        constraints = bench.test("constraints", "constraints", trial, systems)
    named = ({HELD_OUT: sets} if settings.modes else {}) | {test.name: test.files for test in settings.tests}
    for number, (name, files) in enumerate(named.items(), 1):
        trial = run(f"test set {name}", tasks.make_modes, cache, files, project.languages)
        tests[name] = bench.test(name, f"test{number}", trial, [system for system in systems if system.in_modes])
    curves = {
        label: read_json(path) for label, own in trainer.trained.items() if (path := own / "curve.json").exists()
    }
    return {
        "format": COMPARISON_FORMAT,
        "constraints": constraints,
        "tests": tests,
        "comet": bool(project.evaluate.comet),
        "training_pairs": set_size(sets, "train"),
        "raw_pairs": raw and set_size(raw, "train"),
        "training": {label: {"updates": own["step"], "seconds": own["seconds"]} for label, own in curves.items()},
    }, bench.files


@flow(name="termloom-compare", flow_run_name=run_name("compare"), persist_result=False)
def compare(project: Path, publish: bool = True) -> Comparison:
    """Rebuild a project, then train and score the systems under `compare`. The project's model stays as it is."""
    settings, builds, stages = load_project(project), Builds(project), Stages()
    check_comparison(settings)
    with running(builds, locked=publish):
        data = rebuild(project, publish=False)
        sets = data.files["sets"]
        results, files = _compare(Trainer(settings, builds.cache, sets, stages), data.files["rejected.jsonl"])
        artifacts.show_comparison(tables(results))
        builds.cache.remember("compare", stages.folders)
        if publish:
            write_json(builds.cache.work(COMPARISON), results)
            facts = {
                "settings": settings.model_dump(
                    mode="json", include={"subwords", "train", "senses", "evaluate", "compare"}
                ),
                "trained_on": checksum(sets / "train.mode2.parquet"),
            }
            builds.publish(
                {"data": data, "comparison": BuildPart(files | {COMPARISON: builds.cache.work(COMPARISON)}, facts)}
            )
    return Comparison(builds.folder, data.stages | stages.states, results)
