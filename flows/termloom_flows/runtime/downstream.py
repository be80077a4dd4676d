"""Training and evaluation as child runs on their deployments, linked to the parent run that needs them.

Prefect would pickle a result, so the child writes a result file in the project's folder, which both runs see. It
also touches that file as a heartbeat, because in Prefect a run whose machine is lost stays Running for ever.
"""

import logging
import threading
import time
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
from termloom_flows.runtime.records import cancel, close_run
from termloom_flows.runtime.runs import deployed_run

log = logging.getLogger("termloom")
_POLL_SECONDS = 2
_HEARTBEAT_SECONDS = 5
_LEAST_SILENCE = 60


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


def _poll(client: SyncPrefectClient, child: FlowRun, pool: str, patience: float) -> tuple[FlowRun, str | None]:
    """Return the run as it is now, and its pool's problem if it has one.

    A server that is out of reach is tried for `patience` seconds, so that a restart doesn't end a long training.
    """
    deadline = time.monotonic() + patience
    while True:
        try:
            return client.read_flow_run(child.id), _pool_problem(client, pool)
        except httpx.TransportError:
            if time.monotonic() > deadline:
                raise
            time.sleep(_POLL_SECONDS)


def await_run(client: SyncPrefectClient, child: FlowRun, pool: str, result_file: Path, patience: float) -> FlowRun:
    """Wait for a run to end, and return it.

    If for `patience` seconds its pool has a problem and it has no heartbeat, a run that has started is recorded as
    Crashed, and one that hasn't raises an error.
    """
    last_healthy, heartbeat, reported_problem = time.monotonic(), 0, None
    while True:
        child, problem = _poll(client, child, pool, patience)
        assert child.state
        if child.state.is_final():
            return child
        previous_heartbeat, heartbeat = heartbeat, result_file.stat().st_mtime_ns if result_file.exists() else 0
        if not problem or heartbeat != previous_heartbeat:
            last_healthy = time.monotonic()
        elif not child.state.is_scheduled():
            if time.monotonic() - last_healthy > max(patience, _LEAST_SILENCE):
                close_run(child.id, "Its worker and its process have gone.")
        elif time.monotonic() - last_healthy > patience:
            raise TermloomError(f"{child.name} could not start in {patience:g} s. {problem}")
        elif problem != reported_problem:
            log.warning("%s is waiting, for at most %g s. %s", child.name, patience, problem)
            reported_problem = problem
        time.sleep(_POLL_SECONDS)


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


def downstream(flow: Flow[..., BuildPart], project: Path, settings: Project, **parameters: Any) -> BuildPart:
    """Run a flow without publishing: through its deployment if this run has one, and else as a subflow."""
    verb, builds = flow.name.removeprefix("termloom-"), Builds(project)
    parameters |= {"project": project.absolute(), "publish": False}
    with get_client(sync_client=True) as client:
        if not (parent := deployed_run()) or not (pool := _other_pool(client, f"{flow.name}/{verb}", parent)):
            return flow(**parameters)
        child: Any = run_deployment(
            f"{flow.name}/{verb}",
            parameters=flow.serialize_parameters(parameters),
            flow_run_name=f"{verb} {builds.folder.name}",
            timeout=0,
        )
        result_file = _result_file(builds, child.id)
        try:
            child = await_run(client, child, pool, result_file, settings.execution.worker_wait)
            if not child.state.is_completed():
                raise TermloomError(
                    f"{child.name} ended as {child.state.name}: {child.state.message or 'no reason given'}"
                )
            result = read_json(result_file)
        finally:
            if not child.state.is_final():
                cancel(child.id, "The run that needed it has ended.")
            result_file.unlink(missing_ok=True)
    return BuildPart(
        {name: Path(path) for name, path in result["files"].items()}, result["facts"], result["stages"]
    )
