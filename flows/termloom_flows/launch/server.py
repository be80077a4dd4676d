"""Finding a Prefect server for a run, or starting one, so that the user has none to set up."""

import logging
import socket
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from subprocess import Popen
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
_SERVER_SETTINGS = {
    "PREFECT__SERVER_FINAL": "1",
    # With these, the server records a task's end within a second.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "200",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_READ_BATCH_SIZE": "200",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
}
_TEMPORARY_SETTINGS = {"PREFECT_UI_ENABLED": "0", "PREFECT__SERVER_EPHEMERAL": "1"}


def free_port(wanted: int = 0) -> int:
    """Return the wanted port, or by default any free one. Raise OSError if the wanted one is in use."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind((HOST, wanted))
        return int(probe.getsockname()[1])


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return not probe.connect_ex((HOST, port))


@contextmanager
def local_server(port: int, environment: Mapping[str, str], output: IO[str] | None = None) -> Iterator[Popen[str]]:
    """Run a server on loopback, name it in Prefect's settings, and yield its process."""
    command = [sys.executable, "-P", "-m", "uvicorn", "--factory", "prefect.server.api.server:create_app"]
    command += ["--host", HOST, "--port", str(port), "--log-level", "error", "--timeout-graceful-shutdown", "2"]
    environment = {**_SERVER_SETTINGS, **environment}
    with supervised(command, environment, stdout=output or sys.__stderr__, stderr=output) as server:
        deadline = time.monotonic() + _STARTUP_SECONDS
        # The flows take seconds to import, and the server takes seconds to start, so both happen at once.
        from termloom_flows import compare, pipeline  # noqa: F401

        while not _is_listening(port):  # The server takes its port only once it is ready.
            if server.poll() is not None or time.monotonic() > deadline:
                raise TermloomError(
                    f"The Prefect server didn't start. See {output.name if output else 'its messages above'}."
                )
            time.sleep(0.1)
        # Without this setting, each worker process of a pool would start another server.
        with temporary_settings({"api.url": f"http://{HOST}:{port}/api"}):
            yield server


def _project_server_url(home: Path) -> str | None:
    """Return the address of the server that `termloom up` is running for the project, if it is running one."""
    if not (home / "address").exists():
        return None
    try:
        with FileLock(home / "lock").acquire(blocking=False):
            return None
    except Timeout:
        return (home / "address").read_text().strip()


@contextmanager
def _temporary_server() -> Iterator[None]:
    log.info("Starting a temporary Prefect server")
    started = datetime.now(UTC)
    user_settings = get_current_settings().to_environment_variables(exclude_unset=True)
    with local_server(free_port(), _TEMPORARY_SETTINGS | user_settings):
        from termloom_flows.runtime.records import await_history

        seconds = _RECORD_SECONDS
        try:
            yield
        except (KeyboardInterrupt, SystemExit):
            seconds = 0  # An interrupted task may never be recorded as ended.
            raise
        finally:
            await_history(started, seconds)


def require_server() -> None:
    """Raise an error unless Prefect's settings name a server that answers."""
    from prefect.client.orchestration import get_client

    if not (url := get_current_settings().api.url):
        raise InputError("No Prefect server is named. Set PREFECT_API_URL, or use `termloom up`.")
    with get_client(sync_client=True) as client:
        if client.api_healthcheck():
            raise TermloomError(f"The Prefect server at {url} doesn't answer. Start it, or unset PREFECT_API_URL.")


@contextmanager
def prefect_server(home: Path) -> Iterator[None]:
    """Use the server that Prefect's settings name, or that of `termloom up`, or else a temporary one."""
    url = get_current_settings().api.url or _project_server_url(home)
    with unwinding_on_sigterm(), temporary_settings({"api.url": url}) if url else _temporary_server():
        if url:
            require_server()
        yield
