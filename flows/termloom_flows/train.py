"""The training flow: from the sets to a model for each method."""

from contextlib import nullcontext
from pathlib import Path

from prefect import flow

from termloom_data.files import checksum, read_json
from termloom_data.formats.sets import set_size
from termloom_data.split import SPLITS, require_splits
from termloom_flows import artifacts
from termloom_flows.builds import Builds, Part
from termloom_flows.project_file import load_project
from termloom_models.foundation import Foundation
from termloom_models.methods import METHODS
from termloom_tasks.models import learn_subwords, train_model
from termloom_tasks.outcome import Stages


@flow(name="termloom-train", flow_run_name="train", persist_result=False)
def train(project: Path, sets: Path | None = None, publish: bool = True) -> Part:
    """Train the methods that a project file lists, by default on the sets of its current build."""
    settings, builds, stages = load_project(project), Builds(project), Stages()
    languages, cache = settings.languages, builds.cache
    foundation = Foundation.of(settings.train, languages)
    with builds.locked() if publish else nullcontext():
        sets = sets or builds.part("data").files["sets"]
        require_splits({name: set_size(sets, name) for name in SPLITS})
        start = foundation or stages.run("subwords", learn_subwords, cache, sets, languages, settings.subwords)
        common = start, languages, settings.subwords.segment_chinese, settings.train
        folders = {
            method: stages.run(f"train {method}", train_model, cache, sets, method, *common)
            for method in settings.train.methods
        }
        curves = {method: read_json(folder / "curve.json") for method, folder in folders.items()}
        best = {method: max(point["chrf"] for point in curves[method]["validations"]) for method in folders}
        facts = {
            "settings": settings.model_dump(mode="json", include={"subwords", "train"}),
            "pretrained": foundation and foundation.identity(),
            "trained_on": checksum(sets / "train.mode2.parquet"),
            "development_chrf": best,
            # A baseline is there for comparison. It can't obey a glossary, however well it scores.
            "chosen": max(best, key=lambda method: (METHODS[method].uses_terms, best[method])),
        }
        artifacts.show_curves(curves)
        part = Part(folders, facts, stages.states)
        if publish:
            builds.publish({"training": part})
    return part
