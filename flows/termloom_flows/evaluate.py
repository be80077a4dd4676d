"""The evaluation flow: each model on the test set, in the three modes."""

from contextlib import nullcontext
from pathlib import Path

from prefect import flow

from termloom_data.files import read_json
from termloom_data.formats.sets import set_size
from termloom_flows import artifacts
from termloom_flows.builds import Builds, Part
from termloom_flows.project_file import load_project
from termloom_tasks.models import evaluate_model
from termloom_tasks.outcome import Stages


@flow(name="termloom-evaluate", flow_run_name="evaluate", persist_result=False)
def evaluate(
    project: Path, sets: Path | None = None, models: dict[str, Path] | None = None, publish: bool = True
) -> Part:
    """Score model folders, given by method. By default the models and the sets are the current build's."""
    whole, builds, stages = load_project(project), Builds(project), Stages()
    settings = whole.evaluate
    with builds.locked() if publish else nullcontext():
        sets = sets or builds.part("data").files["sets"]
        if not models:
            trained = builds.part("training")
            models = {method: trained.files[method] / "model" for method in trained.facts["development_chrf"]}
        folders = {
            method: stages.run(
                f"evaluate {method}", evaluate_model, builds.cache, model, sets, settings, whole.align
            )
            for method, model in models.items()
        }
        artifacts.show_scores({method: read_json(folder / "scores.json") for method, folder in folders.items()})
        facts = {
            "settings": settings.model_dump(),
            "methods": list(folders),
            "sentences": set_size(sets, "test"),
        }
        part = Part(folders, facts, stages.states)
        if publish:
            builds.publish({"evaluation": part})
    return part
