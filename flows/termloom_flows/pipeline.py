"""The whole pipeline: the other three flows, one after another."""

from pathlib import Path
from typing import Literal

from prefect import flow

from termloom_flows.builds.results import RunResult
from termloom_flows.config.plan import check_training
from termloom_flows.config.project_file import load_project
from termloom_flows.rebuild import rebuild, train_and_publish
from termloom_flows.runtime.runs import report_crash, run_name, running


@flow(
    name="termloom-pipeline", flow_run_name=run_name("pipeline"), persist_result=False, on_crashed=[report_crash]
)
def pipeline(
    project: Path,
    until: Literal["glossary"] | None = None,
    keep_better: bool = False,
    publish_anyway: bool = False,
) -> RunResult:
    """Rebuild, train and evaluate a project file, then publish all of it at once.

    With `keep_better`, the current model stays if the new one scores worse on the development set.
    A build that breaks the project's limits is held before any training, unless `publish_anyway` is set.
    """
    with running(project, publishes=True, patient=True) as publisher:
        builds, settings = publisher.builds, load_project(project)
        if not until:
            check_training(settings)
        data = rebuild(project, publish=False)
        publisher.admit(data, settings, publish_anyway, compares=keep_better and not until)
        if until:
            publisher.publish({"data": data})
            return RunResult(builds.folder, data.stages, None)
        stages = train_and_publish(project, settings, data, publisher, keep_better)
        return RunResult(builds.folder, stages, builds.scores())
