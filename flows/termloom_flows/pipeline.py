"""The whole pipeline: the other three flows, one after another."""

from pathlib import Path
from typing import Literal

from prefect import flow

from termloom_flows.builds.results import RunResult
from termloom_flows.builds.store import Builds
from termloom_flows.config.plan import check_training
from termloom_flows.config.project_file import load_project
from termloom_flows.rebuild import rebuild, train_and_publish
from termloom_flows.runtime.runs import run_name, running


@flow(name="termloom-pipeline", flow_run_name=run_name("pipeline"), persist_result=False)
def pipeline(project: Path, until: Literal["glossary"] | None = None, keep_better: bool = False) -> RunResult:
    """Rebuild, train and evaluate a project file, then publish all of it at once.

    With `keep_better`, the current model stays if the new one scores worse on the development set.
    """
    builds, settings = Builds(project), load_project(project)
    if not until:
        check_training(settings)
    with running(builds, locked=True, patient=True):
        data = rebuild(project, publish=False)
        if until:
            builds.publish({"data": data})
            return RunResult(builds.folder, data.stages, None)
        return RunResult(builds.folder, train_and_publish(project, settings, data, keep_better), builds.scores())
