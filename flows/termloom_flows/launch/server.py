"""Finding a Prefect server for a run, or starting one, so that the user has none to set up."""

import logging
import socket
import sys
import time
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from subprocess import Popen
from typing import IO, Any

import httpx
from filelock import FileLock, Timeout
from prefect.settings import get_current_settings, temporary_settings

from termloom_data.errors import TermloomError
from termloom_flows.launch.isolation import isolated
from termloom_flows.launch.refusals import explaining_refusals, require_server
from termloom_flows.runtime.signals import unwinding_on_sigterm

log = logging.getLogger("termloom")
HOST = "127.0.0.1"
_STARTUP_SECONDS = 180
_RECORD_SECONDS = 20
_SERVER_SETTINGS = {
    "PREFECT__SERVER_FINAL": "1",
    # The path is relative to the server's home, whose name may hold characters that mean something in a URL.
    "PREFECT_API_DATABASE_CONNECTION_URL": "sqlite+aiosqlite:///prefect.db",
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


def local_password() -> str:
    """Return the `user:password` that the user wants of servers on this machine, or "" for none."""
    secret = get_current_settings().server.api.auth_string
    return secret.get_secret_value() if secret else ""


def _has_home(api: str, password: str, home: str) -> bool:
    """Return whether the server at an address is the one that was started with this home."""
    headers = {"Authorization": f"Basic {b64encode(password.encode()).decode()}"} if password else {}
    try:
        settings = httpx.get(f"{api}/admin/settings", headers=headers, timeout=_STARTUP_SECONDS, trust_env=False)
        return Path(settings.json()["home"]).samefile(home)
    except (httpx.HTTPError, ValueError, KeyError, TypeError, OSError):
        return False


def _client_settings(api: str, password: str) -> dict[Any, Any]:
    return {"api.url": api, "api.auth_string": password or None, "api.key": None}


@contextmanager
def local_server(port: int, environment: Mapping[str, str], output: IO[str] | None = None) -> Iterator[Popen[str]]:
    """Run a server on loopback, name it in Prefect's settings, and yield its process.

    Its database is in the folder that `environment` gives as PREFECT_HOME, whatever the user's settings say.
    """
    command = [sys.executable, "-P", "-m", "uvicorn", "--factory", "prefect.server.api.server:create_app"]
    command += ["--host", HOST, "--port", str(port), "--log-level", "error", "--timeout-graceful-shutdown", "2"]
    address, home = f"http://{HOST}:{port}", environment["PREFECT_HOME"]
    environment = {**_SERVER_SETTINGS, "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": address, **environment}
    if password := environment.get("PREFECT_SERVER_API_AUTH_STRING", local_password()):
        environment["PREFECT_SERVER_API_AUTH_STRING"] = password
    with isolated(command, environment, output or sys.__stderr__, output) as server:
        deadline = time.monotonic() + _STARTUP_SECONDS
        # The flows take seconds to import, and the server takes seconds to start, so both happen at once.
        from termloom_flows import compare, pipeline  # noqa: F401

        while not _is_listening(port):  # The server takes its port only once it is ready.
            if server.poll() is not None or time.monotonic() > deadline:
                raise TermloomError(
                    f"The Prefect server in {home} didn't start. "
                    f"See {output.name if output else 'its messages above'}."
                )
            time.sleep(0.1)
        if not _has_home(f"{address}/api", password, home):
            raise TermloomError(f"Another program took port {port} while the server was starting. Start again.")
        # Without these settings, each worker process of a pool would start another server.
        with temporary_settings(_client_settings(f"{address}/api", password)):
            yield server


def ui_address(api: str) -> str:
    """Return the address under which a local server has the pages of its V2 UI.

    Only its front page leads there by itself: any other link without this prefix opens the V1 UI.
    """
    return f"{api.removesuffix('/api')}/v2"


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
    home = get_current_settings().home  # So `prefect server start` shows these runs later.
    home.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        with FileLock(home / "termloom.lock"):  # Two servers mustn't migrate one database at once.
            stack.enter_context(local_server(free_port(), _TEMPORARY_SETTINGS | {"PREFECT_HOME": str(home)}))
        from termloom_flows.runtime.records import await_history

        seconds = _RECORD_SECONDS
        try:
            yield
        except (KeyboardInterrupt, SystemExit):
            seconds = 0  # An interrupted task may never be recorded as ended.
            raise
        finally:
            await_history(started, seconds)


@contextmanager
def prefect_server(home: Path) -> Iterator[None]:
    """Use the server that Prefect's settings name, or that of `termloom up`, or else a temporary one."""
    with unwinding_on_sigterm(), ExitStack() as stack:
        if get_current_settings().api.url:
            require_server()
        elif api := _project_server_url(home):
            settings: dict[Any, Any] = {"api.url": api, "ui_url": ui_address(api)}
            settings |= _client_settings(api, local_password()) if local_password() else {}
            stack.enter_context(temporary_settings(settings))
            require_server()
        else:
            stack.enter_context(_temporary_server())
        with explaining_refusals():
            yield
