"""Running flows with no server to set up."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import TaskRunFilter
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import get_current_settings, temporary_settings

from termloom_data.errors import TermloomError
from termloom_flows.signals import deaf_children, unwinding_on_sigterm

log = logging.getLogger("termloom")
_STARTUP_SECONDS = 180
_RECORD_SECONDS = 20


def _await_history(since: datetime, seconds: float) -> None:
    """Quick tasks that end just before the server does would be missing from its history."""
    APILogWorker.drain_all(timeout=_RECORD_SECONDS)
    EventsWorker.drain_all(timeout=_RECORD_SECONDS)
    unfinished = {"type": {"any_": ["PENDING", "RUNNING"]}}
    recent = TaskRunFilter.model_validate({"state": unfinished, "expected_start_time": {"after_": since}})
    deadline = time.monotonic() + seconds
    with get_client(sync_client=True) as client:
        while client.read_task_runs(task_run_filter=recent, limit=1) and time.monotonic() < deadline:
            time.sleep(0.2)


@contextmanager
def prefect_server() -> Iterator[None]:
    """Use the server that Prefect's settings name, or else a temporary one on loopback."""
    if url := get_current_settings().api.url:
        with get_client(sync_client=True) as client:
            if client.api_healthcheck():
                raise TermloomError(
                    f"The Prefect server at {url} doesn't answer. Start it, or unset PREFECT_API_URL."
                )
        yield
        return

    from prefect.server.api.server import SubprocessASGIServer

    log.info("Starting a temporary Prefect server")
    server, started = SubprocessASGIServer(), datetime.now(UTC)
    with unwinding_on_sigterm():
        try:
            # Ctrl-C reaches every process of the terminal. A server that died of it would leave the flow
            # retrying for minutes to report its end.
            with deaf_children():
                server.start(timeout=_STARTUP_SECONDS)
            # Named in the settings, it is shared by the pool's workers, which would each start their own.
            with temporary_settings({"api.url": server.api_url}):
                patience = _RECORD_SECONDS
                try:
                    yield
                except (KeyboardInterrupt, SystemExit):
                    patience = 0  # An interrupted task may never be recorded as ended.
                    raise
                finally:
                    _await_history(started, patience)
        finally:
            server.stop()
