"""Deciding whether enough of the data has changed to retrain a project's model."""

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
    """Return the share of training pairs that were added or removed, whichever is more, between two sets."""
    tagged = merge(((id_, -1) for id_ in training_ids(before)), ((id_, 1) for id_ in training_ids(after)))
    # An id's tags add up to -1 if its pair was removed, to 1 if it was added, and to 0 if it stayed.
    counts = Counter(sum({tag for _, tag in group}) for _, group in groupby(tagged, lambda entry: entry[0]))
    return max(counts[-1], counts[1]) / max(counts[-1] + counts[0], 1)


def is_due(builds: Builds, sets: Path, settings: Project) -> bool:
    """Return whether the model is to be trained again, and report the decision.

    The change is measured from the last training, so that small changes add up, and a model that was refused is
    not trained again every night.
    """
    if "training" not in builds.manifest():
        log.info("The project has no model to retrain. The pipeline trains the first.")
        return False
    before, limit = builds.last_trained_on(), settings.rebuild.retrain_share
    share = changed_share(before, sets) if before else math.inf
    finding = (
        f"{share:.1%} of the training pairs have changed" if before else "The model's training pairs are unknown"
    )
    verdict = "the model is trained again" if share > limit else "the model stays"
    message = f"{finding}. `rebuild.retrain_share` is {limit:.1%}, so {verdict}."
    log.info("%s", message)
    artifacts.show_decision("retraining", message, "Whether the model is trained again")
    return share > limit
