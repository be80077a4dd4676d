"""Running the flows from a program that knows nothing of Prefect."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from termloom_data.errors import InputError
from termloom_flows.builds import Builds
from termloom_flows.plan import Plan, check_comparison, check_training, protect_project
from termloom_flows.project import Project
from termloom_flows.project_file import load_project

if TYPE_CHECKING:
    from termloom_flows.compare import Comparison
    from termloom_flows.pipeline import RunResult


def _check(project: Path, also: Callable[[Project], None] | None) -> None:
    """The flows check all this too, but a mistake shouldn't wait for a server to start."""
    settings = load_project(project)
    protect_project(settings, Builds(project).outputs)
    Plan.of(settings)
    if also:
        also(settings)


def launch(project: Path, until: Literal["glossary"] | None) -> "RunResult":
    if until not in (None, "glossary"):
        raise InputError(f"--until: a run can't stop at {until!r}. Use glossary.")
    _check(project, None if until else check_training)

    from termloom_flows.pipeline import pipeline
    from termloom_flows.server import prefect_server

    with prefect_server():
        return pipeline(project.absolute(), until)


def launch_comparison(project: Path) -> "Comparison":
    _check(project, check_comparison)

    from termloom_flows.compare import compare
    from termloom_flows.server import prefect_server

    with prefect_server():
        return compare(project.absolute())
