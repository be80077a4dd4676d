"""The steps around every flow's work: locking the project, naming and logging the run, reporting a full disk."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from uuid import UUID

from prefect.client.schemas.objects import FlowRun
from prefect.context import FlowRunContext
from prefect.logging.handlers import APILogHandler
from prefect.runtime import flow_run

from termloom_data.errors import TermloomError
from termloom_data.files import remove
from termloom_data.progress import watched_by
from termloom_flows.builds.store import Builds
from termloom_flows.runtime.artifacts import ProgressBars
from termloom_flows.runtime.records import close_run
from termloom_tasks.faults import is_full_disk

log = logging.getLogger("termloom")


def run_name(verb: str) -> Callable[[], str]:
    """Return a function that names a flow run, such as `rebuild manuals` for a project in the folder `manuals`."""
    return lambda: f"{verb} {Path(flow_run.parameters['project']).absolute().parent.name}"


def deployed_run() -> FlowRun | None:
    """Return the current flow run if a worker started it, and else None."""
    context = FlowRunContext.get()
    return context.flow_run if context and context.flow_run and context.flow_run.deployment_id else None


@contextmanager
def _owning_project(builds: Builds, wait: bool) -> Iterator[None]:
    """Hold the project's lock, and clean up after its last holder if that was killed."""
    with builds.locked(wait):
        owner = builds.state / "run"
        for path in builds.leftovers():
            remove(path)
        with suppress(FileNotFoundError, ValueError):
            close_run(UUID(owner.read_text()), "Its process was killed.")
            log.info("The last run was killed. This one goes on from where it stopped.")
        owner.write_text(flow_run.id)
        try:
            yield
        finally:
            owner.unlink(missing_ok=True)


@contextmanager
def running(builds: Builds, locked: bool, patient: bool = False) -> Iterator[None]:
    """Wrap a flow's work: show its log and progress in Prefect, and hold the project's lock if `locked`.

    A `patient` deployment waits for the lock. One on the GPU pool mustn't, as the holder may need its slot.
    """
    deployed = bool(deployed_run())
    if deployed:  # A worker's process sets up its logging before it imports Termloom.
        log.setLevel(logging.INFO)
        if not any(isinstance(handler, APILogHandler) for handler in log.handlers):
            log.addHandler(APILogHandler())
    try:
        with (
            _owning_project(builds, patient and deployed) if locked else nullcontext(),
            watched_by(ProgressBars()),
        ):
            yield
    except Exception as error:
        if not is_full_disk(error):
            raise
        raise TermloomError(
            f"{builds.folder}: the disk is full. Free some space (`termloom clean` removes old builds), and run "
            "again. The last build is whole, and finished work is kept."
        ) from None
