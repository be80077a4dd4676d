"""Running the pipeline from a program that knows nothing of Prefect."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from termloom_data.errors import InputError
from termloom_flows.builds import Builds
from termloom_flows.plan import Plan, check_training, protect_project
from termloom_flows.project_file import load_project

if TYPE_CHECKING:
    from termloom_flows.pipeline import RunResult


def launch(project: Path, until: Literal["glossary"] | None) -> "RunResult":
    if until not in (None, "glossary"):
        raise InputError(f"--until: a run can't stop at {until!r}. Use glossary.")
    # The flows check all this too, but a mistake shouldn't wait for a server to start.
    settings = load_project(project)
    protect_project(settings, Builds(project).outputs)
    Plan.of(settings)
    if not until:
        check_training(settings)

    from termloom_flows.pipeline import pipeline
    from termloom_flows.server import prefect_server

    with prefect_server():
        return pipeline(project.absolute(), until)
