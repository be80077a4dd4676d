"""Running the flows from a program that knows nothing of Prefect."""

import re
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from termloom_data.errors import InputError
from termloom_flows.builds.store import Builds
from termloom_flows.config.plan import Plan, check_comparison, check_training, protect_project
from termloom_flows.config.project_file import load_project
from termloom_flows.config.schema import Project

if TYPE_CHECKING:
    from termloom_flows.compare import Comparison
    from termloom_flows.pipeline import RunResult


def _check(project: Path, also: Callable[[Project], None] | None) -> Project:
    """The flows check all this too, but a mistake shouldn't wait for a server to start."""
    settings = load_project(project)
    protect_project(settings, Builds(project).outputs)
    Plan.of(settings)
    if also:
        also(settings)
    return settings


def _flow(project: Path, name: str, **parameters: object) -> Any:
    from termloom_flows.launch.server import prefect_server

    load = partial(import_module, f"termloom_flows.{name}")
    with prefect_server(Builds(project).prefect_home, meanwhile=load):
        return getattr(load(), name)(project.absolute(), **parameters)


def launch(project: Path, until: Literal["glossary"] | None, keep_better: bool = False) -> "RunResult":
    if until not in (None, "glossary"):
        raise InputError(f"--until: a run can't stop at {until!r}. Use glossary.")
    _check(project, None if until else check_training)
    result: RunResult = _flow(project, "pipeline", until=until, keep_better=keep_better)
    return result


def launch_rebuild(project: Path) -> "RunResult":
    _check(project, None)
    stages, builds = _flow(project, "rebuild", retrain=True).stages, Builds(project)

    from termloom_flows.pipeline import RunResult, current_scores

    return RunResult(builds.folder, stages, current_scores(builds))


def launch_comparison(project: Path) -> "Comparison":
    _check(project, check_comparison)
    result: Comparison = _flow(project, "compare")
    return result


def launch_server(project: Path, port: int | None, ready: Callable[[str], object]) -> None:
    settings = _check(project, None)

    from termloom_flows.launch.up import serve

    serve(project.absolute(), settings, port, ready)


def launch_deployments(project: Path, name: str) -> list[str]:
    if name and not re.fullmatch(r"[\w.-]+", name):
        raise InputError(f"--name: {name!r} can't be part of a deployment's name. Use letters, digits and dashes.")
    settings = load_project(project)

    from termloom_flows.launch.deployments import deploy
    from termloom_flows.launch.server import require_server

    require_server()
    return deploy(project, settings, name)
