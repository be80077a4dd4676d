"""What every flow does around its work: the project's lock, its name and log in the UI, and a full disk."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import UUID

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
    """Such as `rebuild manuals`, for a project in the folder `manuals`."""
    return lambda: f"{verb} {Path(flow_run.parameters['project']).absolute().parent.name}"


def is_deployed() -> bool:
    """Whether a worker started this flow run."""
    context = FlowRunContext.get()
    return bool(context and context.flow_run and context.flow_run.deployment_id)


def _log_to_prefect() -> None:
    """A worker's process sets up its logging before it imports Termloom."""
    if is_deployed():
        log.setLevel(logging.INFO)
        if not any(isinstance(handler, APILogHandler) for handler in log.handlers):
            log.addHandler(APILogHandler())


@contextmanager
def _owning(builds: Builds, wait: bool) -> Iterator[None]:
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
    """A `patient` deployment waits for the lock. One on the GPU pool mustn't: the holder may need its slot."""
    _log_to_prefect()
    try:
        with ExitStack() as stack:
            if locked:
                stack.enter_context(_owning(builds, patient and is_deployed()))
            stack.enter_context(watched_by(ProgressBars()))
            yield
    except Exception as error:
        if not is_full_disk(error):
            raise
        raise TermloomError(
            f"{builds.folder}: the disk is full. Free some space (`termloom clean` removes old builds), and run "
            "again. The last build is whole, and finished work is kept."
        ) from None
