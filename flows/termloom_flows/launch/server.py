"""Running flows with no server to set up."""

import logging
import socket
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout
from prefect.settings import get_current_settings, temporary_settings

from termloom_data.errors import InputError, TermloomError
from termloom_data.supervisor import supervised
from termloom_flows.runtime.signals import unwinding_on_sigterm

log = logging.getLogger("termloom")
HOST = "127.0.0.1"
_STARTUP_SECONDS = 180
_RECORD_SECONDS = 20
_RECORDER = "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER"
_PROMPT_RECORDS = {f"{_RECORDER}_{name}": value for name, value in
                   (("BATCH_SIZE", "200"), ("READ_BATCH_SIZE", "200"), ("FLUSH_INTERVAL", "1"))}  # fmt: skip
_TEMPORARY = {"PREFECT_UI_ENABLED": "0", "PREFECT__SERVER_EPHEMERAL": "1"}


def free_port(wanted: int = 0) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind((HOST, wanted))
        return int(probe.getsockname()[1])


def _answers(port: int) -> bool:
    """The server takes its port only once it is ready."""
    with socket.socket() as probe:
        return not probe.connect_ex((HOST, port))


@contextmanager
def local_server(
    port: int, environment: Mapping[str, str], output: IO[str] | None = None, meanwhile: Callable[[], object] = str
) -> Iterator[Callable[[], bool]]:
    """A server on loopback, which Prefect's settings then name. Yields a function that says whether it lives."""
    command = [sys.executable, "-P", "-m", "uvicorn", "--factory", "prefect.server.api.server:create_app"]
    command += ["--host", HOST, "--port", str(port), "--log-level", "error", "--timeout-graceful-shutdown", "2"]
    environment = {"PREFECT__SERVER_FINAL": "1", **_PROMPT_RECORDS, **environment}
    with supervised(command, environment, stdout=output or sys.__stderr__, stderr=output) as server:
        deadline = time.monotonic() + _STARTUP_SECONDS
        meanwhile()
        while not _answers(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise TermloomError(
                    f"The Prefect server didn't start. See {output.name if output else 'its messages above'}."
                )
            time.sleep(0.1)
        # Named in the settings, it is shared by the pool's workers, which would each start their own.
        with temporary_settings({"api.url": f"http://{HOST}:{port}/api"}):
            yield lambda: server.poll() is None


def _address_of_up(home: Path) -> str | None:
    """Of the server that `termloom up` is running for the project."""
    if not (home / "address").exists():
        return None
    try:
        with FileLock(home / "lock").acquire(blocking=False):
            return None
    except Timeout:
        return (home / "address").read_text().strip()


@contextmanager
def _temporary_server(meanwhile: Callable[[], object]) -> Iterator[None]:
    log.info("Starting a temporary Prefect server")
    started, own = datetime.now(UTC), get_current_settings().to_environment_variables(exclude_unset=True)
    with local_server(free_port(), _TEMPORARY | own, meanwhile=meanwhile):
        from termloom_flows.runtime.records import await_history

        patience = _RECORD_SECONDS
        try:
            yield
        except (KeyboardInterrupt, SystemExit):
            patience = 0  # An interrupted task may never be recorded as ended.
            raise
        finally:
            await_history(started, patience)


def require_server() -> None:
    from prefect.client.orchestration import get_client

    if not (url := get_current_settings().api.url):
        raise InputError("No Prefect server is named. Set PREFECT_API_URL, or use `termloom up`.")
    with get_client(sync_client=True) as client:
        if client.api_healthcheck():
            raise TermloomError(f"The Prefect server at {url} doesn't answer. Start it, or unset PREFECT_API_URL.")


@contextmanager
def prefect_server(home: Path, meanwhile: Callable[[], object] = str) -> Iterator[None]:
    """Use the server that Prefect's settings name, or the project's own, or else a temporary one on loopback.

    `meanwhile` is done while a server starts.
    """
    with unwinding_on_sigterm():
        if url := get_current_settings().api.url or _address_of_up(home):
            with temporary_settings({"api.url": url}):
                require_server()
                yield
        else:
            with _temporary_server(meanwhile):
                yield
