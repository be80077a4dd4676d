"""The workers of `termloom up`, each started again if it dies."""

import logging
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
from prefect.client.orchestration import get_client

from termloom_flows.launch.closing import close_pool_runs
from termloom_flows.launch.isolation import isolated

log = logging.getLogger("termloom")
_GRACE_SECONDS = 10
_LONGEST_PAUSE = 300
"""The most seconds between two starts. A worker that has lived this long is started again at once."""


def _is_running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _end(processes: list[psutil.Process]) -> None:
    """End those of the processes that still run. psutil leaves alone a new process with the id of an old one."""
    for stop in (psutil.Process.terminate, psutil.Process.kill):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                stop(process)
        deadline = time.monotonic() + _GRACE_SECONDS
        while any(map(_is_running, processes)) and time.monotonic() < deadline:
            time.sleep(0.1)


class Worker(ExitStack):
    """A worker process for one pool, and a context that stops it with all of its runs."""

    def __init__(self, pool: str, limit: int | None, environment: Mapping[str, str]) -> None:
        super().__init__()
        self.pool, self._limit, self._environment = pool, limit, environment
        self.log_file = Path(environment["PREFECT_HOME"], f"{pool}.log")
        self._descendants: list[psutil.Process] = []
        self._pause = 0.0
        self._restart_at: float | None = None
        self.log_file.unlink(missing_ok=True)
        self._start()

    def _start(self) -> None:
        self._name, self._started = f"{self.pool} {time.strftime('%Y-%m-%d %H.%M.%S')}", time.monotonic()
        command = [sys.executable, "-P", "-m", "prefect", "worker", "start", "--pool", self.pool]
        command += ["--name", self._name, *(["--limit", str(self._limit)] if self._limit else [])]
        # Each run is in a separate process group, which outlives a worker that is killed.
        self.callback(lambda: _end(self._descendants))
        output = self.enter_context(self.log_file.open("a"))
        self._process = self.enter_context(isolated(command, self._environment, output, output))

    def is_alive(self) -> bool:
        """Return whether the worker runs, and if so note the processes that it has started."""
        if self._process.poll() is not None:
            return False
        with suppress(psutil.NoSuchProcess):
            known = set(filter(_is_running, self._descendants))
            self._descendants = list(known.union(psutil.Process(self._process.pid).children(recursive=True)))
        return True

    def is_online(self) -> bool:
        with get_client(sync_client=True) as client:
            return any(worker.name == self._name for worker in client.read_workers_for_work_pool(self.pool))

    def keep_alive(self) -> None:
        """If the worker has died, end its runs and start it again, after a pause that grows if it keeps dying."""
        if self._restart_at is None and not self.is_alive():
            self.close()
            close_pool_runs([self.pool], "Its worker died.")
            lasted = time.monotonic() - self._started > _LONGEST_PAUSE
            self._pause = 1.0 if lasted else min(max(1.0, 2 * self._pause), _LONGEST_PAUSE)
            self._restart_at = time.monotonic() + self._pause
            message = "The worker of %s died at %s, and is started again in %g s. See %s."
            log.warning(message, self.pool, time.strftime("%Y-%m-%d %H:%M:%S"), self._pause, self.log_file)
        if self._restart_at is not None and time.monotonic() >= self._restart_at:
            self._start()
            self._restart_at = None
