"""Training and evaluation as runs of their own deployments, linked to the run that needs them.

Prefect would pickle a result, so the child leaves a receipt in the project's folder, which both runs see. It also
touches that file while it lives: a run whose machine is lost stays Running for ever.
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
from prefect.context import FlowRunContext
from prefect.deployments import run_deployment
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run

from termloom_data.errors import TermloomError
from termloom_data.files import read_json, write_json
from termloom_flows.builds.folder import BuildPart
from termloom_flows.builds.store import Builds
from termloom_flows.config.schema import Project
from termloom_flows.runtime.records import cancel, close_run
from termloom_flows.runtime.runs import is_deployed

log = logging.getLogger("termloom")
_POLL_SECONDS = 2
_PULSE_SECONDS = 5
_LEAST_SILENCE = 60


def _receipt(builds: Builds, run: UUID | str) -> Path:
    return builds.cache.work("receipts") / f"{run}.json"


@contextmanager
def reporting(builds: Builds) -> Iterator[Callable[[BuildPart], None]]:
    """In the child. Yields the function that hands its part to the parent, if one is waiting."""
    if not (is_deployed() and flow_run.parent_flow_run_id):
        yield lambda part: None
        return
    path, ended = _receipt(builds, flow_run.id), threading.Event()

    def pulse() -> None:
        while not ended.wait(_PULSE_SECONDS):
            with suppress(OSError):  # A missed beat does no harm.
                path.touch()

    path.parent.mkdir(parents=True, exist_ok=True)
    threading.Thread(target=pulse, daemon=True).start()
    try:
        yield lambda part: write_json(path, vars(part) | {"files": {n: str(f) for n, f in part.files.items()}})
    finally:
        ended.set()


def _obstacle(client: SyncPrefectClient, name: str) -> str | None:
    """Why the pool can't start a run just now."""
    pool = client.read_work_pool(name)
    if pool.is_paused:
        return f"The work pool {name} is paused. Resume it with `prefect work-pool resume {name}`."
    online = WorkerFilter.model_validate({"status": {"any_": ["ONLINE"]}})
    if pool.is_push_pool or pool.is_managed_pool or client.read_workers_for_work_pool(name, online):
        return None
    return f"The work pool {name} has no worker. Start one with `prefect worker start --pool {name}`."


def _news(client: SyncPrefectClient, child: FlowRun, pool: str, patience: float) -> tuple[FlowRun, str | None]:
    """Days of training mustn't end because the server was restarted."""
    deadline = time.monotonic() + patience
    while True:
        try:
            return client.read_flow_run(child.id), _obstacle(client, pool)
        except httpx.TransportError:
            if time.monotonic() > deadline:
                raise
            time.sleep(_POLL_SECONDS)


def await_run(client: SyncPrefectClient, child: FlowRun, pool: str, receipt: Path, patience: float) -> FlowRun:
    """The run once it has ended."""
    hopeful, beat, told = time.monotonic(), 0, None
    while True:
        child, obstacle = _news(client, child, pool, patience)
        assert child.state
        if child.state.is_final():
            return child
        last, beat = beat, receipt.stat().st_mtime_ns if receipt.exists() else 0
        if not obstacle or beat != last:
            hopeful = time.monotonic()
        elif not child.state.is_scheduled():
            if time.monotonic() - hopeful > max(patience, _LEAST_SILENCE):
                close_run(child.id, "Its worker and its process have gone.")
        elif time.monotonic() - hopeful > patience:
            raise TermloomError(f"{child.name} could not start in {patience:g} s. {obstacle}")
        elif obstacle != told:
            log.warning("%s is waiting, for at most %g s. %s", child.name, patience, told := obstacle)
        time.sleep(_POLL_SECONDS)


def _pool_of(client: SyncPrefectClient, deployment: str) -> str | None:
    """None if the flow is to run in this process. On this run's own pool it might never get a turn."""
    context = FlowRunContext.get()
    assert context and context.flow_run
    try:
        pool = client.read_deployment_by_name(deployment).work_pool_name
    except ObjectNotFound:
        log.warning("The server has no deployment %s, so that flow runs in this process.", deployment)
        return None
    return pool if pool != context.flow_run.work_pool_name else None


def downstream(flow: Flow[..., BuildPart], project: Path, settings: Project, **parameters: Any) -> BuildPart:
    """Run a flow without publishing: through its deployment if this run has one, and else as a subflow."""
    verb, builds = flow.name.removeprefix("termloom-"), Builds(project)
    parameters |= {"project": project.absolute(), "publish": False}
    with get_client(sync_client=True) as client:
        if not is_deployed() or not (pool := _pool_of(client, f"{flow.name}/{verb}")):
            return flow(**parameters)
        child: Any = run_deployment(
            f"{flow.name}/{verb}",
            parameters=flow.serialize_parameters(parameters),
            flow_run_name=f"{verb} {builds.folder.name}",
            timeout=0,
        )
        receipt = _receipt(builds, child.id)
        try:
            child = await_run(client, child, pool, receipt, settings.execution.worker_wait)
            if not child.state.is_completed():
                raise TermloomError(
                    f"{child.name} ended as {child.state.name}: {child.state.message or 'no reason given'}"
                )
            own = read_json(receipt)
        finally:
            if not child.state.is_final():
                cancel(child.id, "The run that needed it has ended.")
            receipt.unlink(missing_ok=True)
    return BuildPart({name: Path(path) for name, path in own["files"].items()}, own["facts"], own["stages"])
