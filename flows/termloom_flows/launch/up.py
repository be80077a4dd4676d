"""`termloom up`: a Prefect server for one project, with its UI, workers, deployments and schedule."""

import logging
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from subprocess import Popen

from filelock import FileLock, Timeout
from prefect.client.orchestration import get_client

from termloom_data.errors import InputError, TermloomError
from termloom_data.files import write_lines
from termloom_data.supervisor import supervised
from termloom_flows.builds.store import Builds
from termloom_flows.config.schema import Project
from termloom_flows.launch.server import HOST, free_port, local_server
from termloom_flows.runtime.signals import unwinding_on_sigterm

log = logging.getLogger("termloom")
_USUAL_PORT = 4200
_WORKER_SECONDS = 180


def _choose_port(wanted: int | None) -> int:
    try:
        return free_port(_USUAL_PORT if wanted is None else wanted)
    except (OSError, OverflowError):
        if wanted is not None:
            raise InputError(f"--port: {wanted} is in use, or not open to you. Choose another.") from None
        log.info("Port %d is in use, so the server takes another.", _USUAL_PORT)
        return free_port()


def _environment(home: Path, api: str) -> dict[str, str]:
    return {
        "PREFECT_HOME": str(home),
        "PREFECT_API_URL": api,
        "PREFECT_API_KEY": "",
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": api.removesuffix("/api"),
        "PREFECT_WORKER_WEBSERVER_HOST": HOST,
        "PREFECT_WORKER_QUERY_SECONDS": "2",
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "INFO",
    }


def _is_online(pool: str, name: str) -> bool:
    with get_client(sync_client=True) as client:
        return any(worker.name == name for worker in client.read_workers_for_work_pool(pool))


def _pause_and_check(processes: Mapping[str, Popen[str]], home: Path) -> None:
    time.sleep(0.3)
    for name, process in processes.items():
        if process.poll() is not None:
            raise TermloomError(f"The Prefect process {name} has stopped. See {home / name}.log.")


def serve(project: Path, settings: Project, port: int | None, ready: Callable[[str], object]) -> None:
    """Run the server and a worker for each pool, until Ctrl-C or SIGTERM. Call `ready` with the UI's address."""
    home = Builds(project).prefect_home
    home.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(home / "lock").acquire(timeout=1)
    except Timeout:
        raise TermloomError(f"{project.parent}: `termloom up` is running for this project already.") from None
    with lock, unwinding_on_sigterm(), ExitStack() as stack:
        (home / "address").unlink(missing_ok=True)
        port = _choose_port(port)
        address = f"http://{HOST}:{port}"
        environment = _environment(home, f"{address}/api")
        log.info("Starting a Prefect server. Its messages, and the workers', are in %s", home)
        output = stack.enter_context((home / "server.log").open("w"))
        processes = {"server": stack.enter_context(local_server(port, environment, output))}

        # These import the flows, which `local_server` has loaded while the server was starting.
        from termloom_flows.launch.deployments import CPU_POOL, GPU_POOL, deploy
        from termloom_flows.runtime.records import close_all

        close_all("`termloom up` was killed.")
        stack.callback(close_all, "`termloom up` was stopped.")
        deploy(project, settings)
        workers = {pool: f"{pool} {time.strftime('%Y-%m-%d %H.%M.%S')}" for pool in (CPU_POOL, GPU_POOL)}
        for pool, limit in ((CPU_POOL, []), (GPU_POOL, ["--limit", "1"])):
            command = [
                sys.executable,
                "-P",
                "-m",
                "prefect",
                "worker",
                "start",
                "--pool",
                pool,
                "--name",
                workers[pool],
            ]
            output = stack.enter_context((home / f"{pool}.log").open("w"))
            processes[pool] = stack.enter_context(
                supervised(command + limit, environment, stdout=output, stderr=output, cwd=home)
            )

        deadline = time.monotonic() + _WORKER_SECONDS
        while not all(_is_online(pool, name) for pool, name in workers.items()):
            if time.monotonic() > deadline:
                raise TermloomError(f"The workers didn't start. See their logs in {home}.")
            _pause_and_check(processes, home)
        write_lines(home / "address", [f"{address}/api"])
        ready(address)
        while True:
            _pause_and_check(processes, home)
