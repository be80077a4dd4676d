"""Renewing a project's model: whether the data calls for it, and whether the new one may replace the current."""

import logging
import math
from collections import Counter
from heapq import merge
from itertools import groupby
from pathlib import Path

from termloom_data.datasets.set_files import training_ids
from termloom_flows.builds.store import Builds
from termloom_flows.config.schema import Project
from termloom_flows.runtime import artifacts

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
