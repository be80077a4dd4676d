"""Renewing a project's model: whether the data calls for it, and whether the new one may replace the current."""

import logging
import math
from collections import Counter
from heapq import merge
from itertools import groupby
from pathlib import Path

from termloom_data.files import checksums
from termloom_data.formats.sets import training_ids
from termloom_flows import artifacts
from termloom_flows.assembly import Part
from termloom_flows.builds import Builds
from termloom_flows.downstream import downstream
from termloom_flows.evaluate import evaluate
from termloom_flows.project import Project
from termloom_flows.train import train

log = logging.getLogger("termloom")


def changed_share(before: Path, after: Path) -> float:
    """Of two folders of sets: the training pairs added, or if they are more those removed, as a share."""
    tagged = merge(((id_, -1) for id_ in training_ids(before)), ((id_, 1) for id_ in training_ids(after)))
    fates = Counter(sum({side for _, side in own}) for _, own in groupby(tagged, lambda pair: pair[0]))
    return max(fates[-1], fates[1]) / max(fates[-1] + fates[0], 1)


def is_due(builds: Builds, sets: Path, settings: Project) -> bool:
    """Measured from the last training, so that small changes add up and a refused model isn't tried nightly."""
    if "training" not in builds.manifest():
        log.info("The project has no model to retrain. The pipeline trains the first.")
        return False
    before, limit = builds.last_trained_on(), settings.rebuild.retrain_share
    share = changed_share(before, sets) if before else math.inf
    found = (
        f"{share:.1%} of the training pairs have changed" if before else "The model's training pairs are unknown"
    )
    verdict = "the model is trained again" if share > limit else "the model stays"
    told = f"{found}. `rebuild.retrain_share` is {limit:.1%}, so {verdict}."
    log.info("%s", told)
    artifacts.show_decision("retraining", told, "Whether the model is trained again")
    return share > limit


def _rival(builds: Builds, candidate: Path) -> Path | None:
    current = builds.current / "model"
    return current.resolve() if current.exists() and checksums(current) != checksums(candidate) else None


def renew(project: Path, settings: Project, data: Part, keep_better: bool) -> dict[str, str]:
    """Train, evaluate and publish. Returns the state that each stage ended in."""
    builds, sets = Builds(project), data.files["sets"]
    training = downstream(train, project, settings, sets=sets)
    models = {method: folder / "model" for method, folder in training.files.items()}
    new = models[training.facts["chosen"]]
    rival = _rival(builds, new) if keep_better else None
    contest = {"contest": {"current": rival, "new": new}} if rival else {}
    evaluation = downstream(evaluate, project, settings, sets=sets, models=models, **contest)
    scores, accepted = evaluation.facts.pop("contest", None), True
    if scores:
        accepted = scores["current"] is None or scores["new"] >= scores["current"]
        current = "can't be scored" if scores["current"] is None else f"scores {scores['current']:.2f}"
        told = f"The new model scores {scores['new']:.2f} chrF on the development set. The current one {current}"
        told += ", and is replaced." if accepted else ", and stays."
        log.log(logging.INFO if accepted else logging.WARNING, "%s", told)
        artifacts.show_decision("new-model", told, "Whether the new model replaces the current one")
    builds.publish({"data": data} | ({"training": training, "evaluation": evaluation} if accepted else {}))
    builds.note_training(sets)
    return data.stages | training.stages | evaluation.stages
