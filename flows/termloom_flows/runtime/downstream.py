"""Training and evaluation as child runs on their deployments, linked to the parent run that needs them.

Prefect would pickle a result, so the child writes a result file in the project's folder, which both runs see. It
also touches that file as a heartbeat, because in Prefect a run whose machine is lost stays Running for ever.
"""

import logging
import threading
import time
from asyncio import CancelledError
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import UUID

import httpx
from prefect import Flow
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.filters import WorkerFilter
from prefect.client.schemas.objects import FlowRun
from prefect.deployments import run_deployment
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run

from termloom_data.errors import TermloomError
from termloom_data.files import read_json, write_json
from termloom_flows.builds.folder import BuildPart
from termloom_flows.builds.store import Builds
from termloom_flows.config.schema import Project
from termloom_flows.config.targets import Target
from termloom_flows.runtime.records import cancel, close_run, reason_of
from termloom_flows.runtime.runs import deployed_run, workers_run

log = logging.getLogger("termloom")
_POLL_SECONDS = 2
_HEARTBEAT_SECONDS = 5
_LEAST_SILENCE = 60
_BUSY_CODES = (httpx.codes.REQUEST_TIMEOUT, httpx.codes.TOO_MANY_REQUESTS)


def _result_file(builds: Builds, run: UUID | str) -> Path:
    return builds.cache.work("receipts") / f"{run}.json"


@contextmanager
def reporting(builds: Builds) -> Iterator[Callable[[BuildPart], None]]:
    """In a child run, start the heartbeat and yield a function that sends the result to the parent.

    If no parent is waiting in another process, the function does nothing.
    """
    if not (deployed_run() and flow_run.parent_flow_run_id):
        yield lambda part: None
        return
    path, ended = _result_file(builds, flow_run.id), threading.Event()

    def beat() -> None:
        while not ended.wait(_HEARTBEAT_SECONDS):
            with suppress(OSError):  # A missed beat does no harm.
                path.touch()

    path.parent.mkdir(parents=True, exist_ok=True)
    threading.Thread(target=beat, daemon=True).start()
    try:
        yield lambda part: write_json(
            path, vars(part) | {"files": {name: str(file) for name, file in part.files.items()}}
        )
    finally:
        ended.set()


def _pool_problem(client: SyncPrefectClient, name: str) -> str | None:
    """Return why a work pool can't start a run just now, or None if it can."""
    pool = client.read_work_pool(name)
    if pool.is_paused:
        return f"The work pool {name} is paused. Resume it with `prefect work-pool resume {name}`."
    online = WorkerFilter.model_validate({"status": {"any_": ["ONLINE"]}})
    if pool.is_push_pool or pool.is_managed_pool or client.read_workers_for_work_pool(name, online):
        return None
    return f"The work pool {name} has no worker. Start one with `prefect worker start --pool {name}`."


def _is_outage(error: httpx.HTTPError) -> bool:
    """Return whether a request failed because the server, or a proxy before it, is away or overloaded."""
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.is_server_error or error.response.status_code in _BUSY_CODES
    return isinstance(error, httpx.TransportError)


class _ChildWatch:
    """The signs of life of a child run, and the decision to give it up."""

    def __init__(self, client: SyncPrefectClient, child: FlowRun, pool: str, result_file: Path, patience: float):
        self.client, self.child, self.pool, self.result_file = client, child, pool, result_file
        self.patience, self._heartbeat = patience, 0
        self._last_healthy = time.monotonic()
        self._away = False
        self._reported_problem: str | None = None

    def _silence(self) -> float:
        """Return the seconds since the last heartbeat, or since the pool was last seen in order."""
        with suppress(FileNotFoundError):
            previous, self._heartbeat = self._heartbeat, self.result_file.stat().st_mtime_ns
            if self._heartbeat != previous:
                self._last_healthy = time.monotonic()
        return time.monotonic() - self._last_healthy

    def _bear_outage(self, error: httpx.HTTPError) -> None:
        cause = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else type(error).__name__
        if not self._away:
            log.warning("The Prefect server fails (%s). This run goes on waiting for %s.", cause, self.child.name)
            self._away = True
        if (silence := self._silence()) > max(self.patience, _LEAST_SILENCE):
            raise TermloomError(
                f"The Prefect server keeps failing ({cause}), and {self.child.name} has given no sign of life for "
                f"{silence:.0f} s. Check the server, and run again. Training goes on from its last checkpoint."
            ) from None

    def _bear_problem(self, problem: str) -> None:
        if self._silence() > self.patience:
            raise TermloomError(f"{self.child.name} could not start in {self.patience:g} s. {problem}")
        if problem != self._reported_problem:
            log.warning("%s is waiting, for at most %g s. %s", self.child.name, self.patience, problem)
            self._reported_problem = problem

    def _close_if_silent(self) -> None:
        if self._silence() > max(self.patience, _LEAST_SILENCE):
            close_run(self.child.id, "Its process has gone.")

    def has_ended(self) -> bool:
        """Read the run again, and return whether it has ended."""
        try:
            self.child = self.client.read_flow_run(self.child.id)
            assert self.child.state
            if self.child.state.is_final():
                return True
            waiting = self.child.state.is_scheduled()
            if self._away:  # After an outage, the workers and the child need time to report again.
                self._away, self._last_healthy = False, time.monotonic()
            elif self.result_file.exists() and not waiting:  # No worker takes over a run that has started.
                self._close_if_silent()
            elif not (problem := _pool_problem(self.client, self.pool)):
                self._last_healthy = time.monotonic()
            elif waiting:
                self._bear_problem(problem)
            else:
                self._close_if_silent()
        except httpx.HTTPError as error:
            if not _is_outage(error):
                raise
            self._bear_outage(error)
        return False


def await_run(client: SyncPrefectClient, child: FlowRun, pool: str, result_file: Path, patience: float) -> FlowRun:
    """Wait for a run to end, and return it.

    A run that has started, and then has no heartbeat for `patience` seconds, is recorded as Crashed. One that
    can't start in that time, because its pool has a problem, raises an error. A server that fails is waited out
    while the heartbeat lasts, and for `patience` seconds more.
    """
    watch = _ChildWatch(client, child, pool, result_file, patience)
    while True:
        try:
            if watch.has_ended():
                return watch.child
            time.sleep(_POLL_SECONDS)
        except CancelledError:
            # Prefect raises this in a run that couldn't renew its deployment's concurrency slot, as happens in an
            # outage. A user's cancelling arrives as a signal instead. The project's lock keeps other runs out.
            log.warning("This run has lost its concurrency slot. It goes on waiting for %s.", child.name)


def _other_pool(client: SyncPrefectClient, deployment: str, parent: FlowRun) -> str | None:
    """Return the deployment's work pool, or None if the flow is to run in this process.

    On the pool of its parent, a child might never get a turn.
    """
    try:
        pool = client.read_deployment_by_name(deployment).work_pool_name
    except ObjectNotFound:
        log.warning("The server has no deployment %s, so that flow runs in this process.", deployment)
        return None
    return pool if pool != parent.work_pool_name else None


def downstream(flow: Flow[..., BuildPart], target: Target, settings: Project, **parameters: Any) -> BuildPart:
    """Run a flow without publishing: through its deployment if this run has one, and else as a subflow."""
    verb, builds = flow.name.removeprefix("termloom-"), Builds(target)
    parameters |= {"project": target.project.absolute(), "publish": False, "tgt": target.code}
    with get_client(sync_client=True) as client:
        if not (parent := workers_run()) or not (pool := _other_pool(client, f"{flow.name}/{verb}", parent)):
            return flow(**parameters)
        child: Any = run_deployment(
            f"{flow.name}/{verb}",
            parameters=flow.serialize_parameters(parameters),
            flow_run_name=f"{verb} {target.title}",
            timeout=0,
        )
        result_file = _result_file(builds, child.id)
        try:
            child = await_run(client, child, pool, result_file, settings.execution.worker_wait)
            if not child.state.is_completed():
                raise TermloomError(
                    f"{child.name} ended as {child.state.name}: {reason_of(child.state) or 'no reason given'}"
                )
            result = read_json(result_file)
        finally:
            if not child.state.is_final():
                with suppress(httpx.HTTPError):  # The error under way says more than this one would.
                    cancel(child.id, "The run that needed it has ended.")
            result_file.unlink(missing_ok=True)
    files = {name: Path(path) for name, path in result["files"].items()}
    return BuildPart(files, result["facts"], result["stages"], result["usage"])
