"""The evaluation flow: each model on the test set, in the three modes."""

from pathlib import Path
from typing import Any

from prefect import flow

from termloom_data.datasets.set_files import set_size
from termloom_data.files import read_json
from termloom_flows.builds.folder import BuildPart
from termloom_flows.builds.store import Builds
from termloom_flows.config.project_file import load_project
from termloom_flows.runtime import artifacts
from termloom_flows.runtime.downstream import reporting
from termloom_flows.runtime.runs import report_crash, run_name, running
from termloom_tasks.models import evaluate_model, score_on_development
from termloom_tasks.outcome import Stages


@flow(
    name="termloom-evaluate", flow_run_name=run_name("evaluate"), persist_result=False, on_crashed=[report_crash]
)
def evaluate(
    project: Path,
    sets: Path | None = None,
    models: dict[str, Path] | None = None,
    publish: bool = True,
    contest: dict[str, Path] | None = None,
) -> BuildPart:
    """Score models on the test set. By default the models and the sets are the current build's.

    `models` has each method's model folder. The models in `contest` are scored on the development set, so that
    the caller can keep the better one.
    """
    builds, stages = Builds(project), Stages()
    with running(project, publish) as publisher, reporting(builds) as send_to_parent:
        settings = load_project(project)
        sets = sets or builds.part("data").files["sets"]
        if not models:
            trained = builds.part("training")
            models = {method: trained.files[method] / "model" for method in trained.facts["development_chrf"]}
        folders = {
            method: stages.run(
                f"evaluate {method}", evaluate_model, builds.cache, model, sets, settings.evaluate, settings.align
            )
            for method, model in models.items()
        }
        artifacts.show_scores({method: read_json(folder / "scores.json") for method, folder in folders.items()})
        facts: dict[str, Any] = {
            "settings": settings.evaluate.model_dump(),
            "methods": list(folders),
            "sentences": set_size(sets, "test"),
        }
        for name, model in (contest or {}).items():
            arguments = model, sets, settings.languages, settings.evaluate, settings.train.dev_sentences
            folder = stages.run(f"development score: {name} model", score_on_development, builds.cache, *arguments)
            facts.setdefault("contest", {})[name] = read_json(folder / "score.json")
        part = BuildPart(folders, facts, stages.states)
        builds.cache.remember("evaluate", stages.folders)
        send_to_parent(part)
        if publish:
            publisher.publish({"evaluation": part})
    return part
