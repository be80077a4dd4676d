"""The commands that run a project unattended: up, deploy, builds, rollback, clean."""

from contextlib import suppress
from typing import Annotated

from typer import Option, Typer

import termloom
from termloom.cli.console import print_lines
from termloom.cli.options import ProjectFile

commands = Typer()


def _announce(address: str) -> None:
    print_lines(
        [
            f"The Prefect UI is at {address}",
            "Start a run there, or from another terminal:",
            f"  PREFECT_API_URL={address}/api PREFECT_UI_URL={address}/v2 "
            "prefect deployment run termloom-pipeline/pipeline",
            "Ctrl-C stops the server and the workers.",
        ]
    )


def _report(line: str) -> None:
    with suppress(OSError):  # A closed terminal or pipe mustn't end the schedule.
        print_lines([line])


@commands.command()
def up(
    project: ProjectFile,
    port: Annotated[int | None, Option(help="The server's port. By default 4200, if it is free.")] = None,
) -> None:
    """Run a local Prefect server with its UI, workers, deployments and the schedule."""
    with suppress(KeyboardInterrupt):
        termloom.serve_project(project, port=port, ready=_announce, report=_report)


@commands.command()
def deploy(
    project: ProjectFile,
    name: Annotated[str, Option(help="A suffix for the names of this project's deployments.")] = "",
) -> None:
    """Make the pools, the deployments and the schedule on the server in PREFECT_API_URL."""
    print_lines(termloom.deploy_project(project, name=name))


def _describe_build(build: "termloom.Build") -> str:
    pairs = "damaged" if build.pairs is None else f"{build.pairs:,} pairs"
    model = f"model {build.model}, development chrF {build.development_chrf:.1f}" if build.model else "no model"
    state = "current" if build.current else "withdrawn" if build.withdrawn else ""
    return "  ".join([build.id, build.time, pairs, model, state]).rstrip()


@commands.command()
def builds(project: ProjectFile) -> None:
    """List the project's builds, the latest first."""
    print_lines(list(map(_describe_build, termloom.list_builds(project))) or ["The project has no build yet."])


@commands.command()
def rollback(
    project: ProjectFile,
    to: Annotated[str | None, Option(metavar="BUILD", help="The start of an id that `builds` lists.")] = None,
) -> None:
    """Go back to the last build with another model."""
    print(_describe_build(termloom.roll_back(project, to=to)))


@commands.command()
def clean(
    project: ProjectFile,
    keep: Annotated[int, Option(help="The builds to keep beside the current one.")] = 1,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would go, and remove nothing.")] = False,
) -> None:
    """Free the space of old builds and of cached steps. No pair has to be encoded again."""
    freed = termloom.clean_project(project, keep=keep, dry_run=dry_run)
    verb = "Would remove" if dry_run else "Removed"
    print(f"{verb} {len(freed.builds)} builds and {freed.steps} cached steps: {freed.bytes / 1e6:,.1f} MB.")
