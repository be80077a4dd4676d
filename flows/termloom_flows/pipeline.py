"""The whole pipeline: the other three flows, one after another."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from prefect import flow

from termloom_data.files import read_json
from termloom_flows.builds import Builds
from termloom_flows.evaluate import evaluate
from termloom_flows.plan import check_training
from termloom_flows.project_file import load_project
from termloom_flows.rebuild import rebuild
from termloom_flows.train import train


@dataclass(frozen=True)
class RunResult:
    folder: Path
    """Where `glossary.tsv` and the other outputs are."""
    stages: dict[str, str]
    """The state that each stage ended in: Completed or Cached."""
    scores: dict[str, Any] | None
    """What `scores.json` holds. None if the run stopped at the glossary."""


@flow(name="termloom-pipeline", flow_run_name="pipeline", persist_result=False)
def pipeline(project: Path, until: Literal["glossary"] | None = None) -> RunResult:
    """Rebuild, train and evaluate a project file, then publish all of it at once."""
    builds = Builds(project)
    settings = load_project(project)
    if not until:
        check_training(settings)
    with builds.locked():
        parts = {"data": rebuild(project, publish=False)}
        if not until:
            sets = parts["data"].files["sets"]
            parts["training"] = train(project, sets, publish=False)
            models = {method: folder / "model" for method, folder in parts["training"].files.items()}
            parts["evaluation"] = evaluate(project, sets, models, publish=False)
        build = builds.publish(parts)
    stages = {name: state for part in parts.values() for name, state in part.stages.items()}
    return RunResult(builds.folder, stages, None if until else read_json(build / "scores.json"))
