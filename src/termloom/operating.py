"""Running a project unattended: `termloom up`, `deploy`, `builds`, `rollback` and `clean`."""

from collections.abc import Callable

from termloom.arguments import File
from termloom.projects import project_file
from termloom_data.formats.io.compression import require_file
from termloom_flows.builds import history
from termloom_flows.builds.store import Builds
from termloom_flows.launch.launcher import launch_deployments, launch_server


def serve_project(project: File, *, port: int | None = None, ready: Callable[[str], object] = print) -> None:
    """Run a Prefect server, workers and the schedule for a project, until Ctrl-C. `ready` gets its address."""
    launch_server(project_file(project), port, ready)


def deploy_project(project: File, *, name: str = "") -> list[str]:
    """Make the pools and a project's deployments on the server that Prefect's settings name. Returns their names.

    `name` tells this project's pipeline and rebuild from those of others on the server.
    """
    return launch_deployments(project_file(project), name)


def _builds(project: File) -> Builds:
    require_file(project_file(project))
    return Builds(project_file(project))


def list_builds(project: File) -> list[history.Build]:
    """The latest first."""
    return history.list_builds(_builds(project))


def roll_back(project: File, *, to: str | None = None) -> history.Build:
    """Go back to the last build with another model, or to the one whose id starts with `to`."""
    return history.roll_back(_builds(project), to)


def clean_project(project: File, *, keep: int = 1, dry_run: bool = False) -> history.Freed:
    """Remove all but the current build and `keep` others, and the cached steps that the last runs didn't use.

    The first that is kept is the one that `roll_back` would take. No pair has to be encoded again.
    """
    return history.clean(_builds(project), keep, dry_run)
