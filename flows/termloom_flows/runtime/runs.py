"""The steps around every flow's work: locking the project, naming and logging the run, and reporting its end."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any
from uuid import UUID

from prefect import Flow
from prefect.client.schemas.objects import FlowRun, State
from prefect.context import FlowRunContext
from prefect.logging.handlers import APILogHandler
from prefect.runtime import flow_run

from termloom_data.errors import TermloomError
from termloom_data.files import remove
from termloom_data.progress import watched_by
from termloom_flows.builds.store import Builds
from termloom_flows.config.project_file import require_project
from termloom_flows.runtime.artifacts import ProgressBars, show_summary
from termloom_flows.runtime.notifications import check_recipients
from termloom_flows.runtime.publishing import Publisher
from termloom_flows.runtime.records import close_run
from termloom_flows.runtime.summary import RunSummary, describe_error, report_killed
from termloom_tasks.faults import is_full_disk

log = logging.getLogger("termloom")


def run_name(verb: str) -> Callable[[], str]:
    """Return a function that names a flow run, such as `rebuild manuals` for a project in the folder `manuals`."""
    return lambda: f"{verb} {Path(flow_run.parameters['project']).absolute().parent.name}"


def deployed_run() -> FlowRun | None:
    """Return the current flow run if a worker started it, and else None."""
    context = FlowRunContext.get()
    return context.flow_run if context and context.flow_run and context.flow_run.deployment_id else None


def report_crash(flow: Flow[..., Any], flow_run: FlowRun, state: State[Any]) -> None:
    """Record and tell of a run whose process died. This is a flow's `on_crashed` hook, which its worker calls."""
    if flow_run.parameters.get("publish", True):
        cause = f"The run crashed: {(state.message or 'no reason given').rstrip('.')}."
        report_killed(Path(flow_run.parameters["project"]), str(flow_run.id), cause)


@contextmanager
def _owning_project(project: Path, wait: bool) -> Iterator[None]:
    """Hold the project's lock, and clean up after its last holder if that was killed."""
    builds = Builds(project)
    with builds.locked(wait):
        owner = builds.state / "run"
        for path in builds.leftovers():
            remove(path)
        builds.restore_links()
        with suppress(FileNotFoundError, ValueError):
            killed = UUID(owner.read_text())
            close_run(killed, "Its process was killed.")
            report_killed(project, str(killed), "The process of the run before this one was killed.")
            log.info("The last run was killed. This one goes on from where it stopped.")
        owner.write_text(flow_run.id)
        try:
            yield
        finally:
            owner.unlink(missing_ok=True)


@contextmanager
def _explaining_full_disk(folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not is_full_disk(error):
            raise
        raise TermloomError(
            f"{folder}: the disk is full. Free some space (`termloom clean` removes old builds), and run "
            "again. The last build is whole, and finished work is kept."
        ) from None


@contextmanager
def _reporting_end(summary: RunSummary) -> Iterator[None]:
    """Show the run's summary when it ends, and tell the project's recipients."""
    try:
        check_recipients(summary.project)
        yield
    except BaseException as error:
        # Whoever pressed Ctrl-C knows.
        lines = summary.fail(describe_error(error), tell=not isinstance(error, KeyboardInterrupt))
        if isinstance(error, Exception):
            show_summary("The build is held" if summary.held else "The run failed", lines)
        if (explained := summary.explain(error, lines[-1])) is not error:
            raise explained from error
        raise
    show_summary("The run succeeded", summary.succeed())


@contextmanager
def running(project: Path, publishes: bool, patient: bool = False) -> Iterator[Publisher]:
    """Wrap a flow's work, and show its log and progress in Prefect.

    A flow that `publishes` also holds the project's lock, and reports its end. A `patient` deployment waits for
    the lock. One on the GPU pool mustn't, as the holder may need its slot.
    """
    require_project(project)
    deployed, publisher = bool(deployed_run()), Publisher(project, flow_run.id)
    if deployed:  # A worker's process sets up its logging before it imports Termloom.
        log.setLevel(logging.INFO)
        if not any(isinstance(handler, APILogHandler) for handler in log.handlers):
            log.addHandler(APILogHandler())
    with (
        _reporting_end(publisher.summary) if publishes else nullcontext(),
        _explaining_full_disk(publisher.builds.folder),
        _owning_project(project, patient and deployed) if publishes else nullcontext(),
        watched_by(ProgressBars()),
    ):
        yield publisher
