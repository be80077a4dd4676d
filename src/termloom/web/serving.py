"""`termloom serve`: a model or a project behind DeepL's API, with the review pages."""

import logging
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Unpack

from termloom.arguments import File, TranslatorOptions
from termloom_data.errors import InputError, TermloomError
from termloom_data.supervisor import supervised

log = logging.getLogger("termloom")
HOST, PORT, QUEUE = "127.0.0.1", 8400, 2000
KEY_VARIABLE = "TERMLOOM_SERVE_KEY"
_SHORTEST_KEY = 8
_RESTART_SECONDS = 5


def _listen(host: str, port: int, key: str | None) -> socket.socket:
    """Take the port now, so that a mistake doesn't wait for the model to load."""
    from termloom.web.access import is_loopback

    if not key and not is_loopback(host):
        raise InputError(
            f"--host {host}: other machines could reach it, so it needs a key. Set {KEY_VARIABLE}, or give --key."
        )
    if key and (len(key) < _SHORTEST_KEY or not (key.isascii() and key.isprintable()) or " " in key):
        raise InputError(f"--key: use at least {_SHORTEST_KEY} ASCII characters, and no space.")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        cause = (getattr(error, "strerror", None) or str(error)).partition(" (")[0]
        raise InputError(f"Port {port} of {host} can't be used ({cause}). Choose another.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each answer's body waits 40 ms.
    return listener


def run_service(
    model: File,
    *,
    host: str = HOST,
    port: int = PORT,
    key: str | None = None,
    queue: int = QUEUE,
    state: File | None = None,
    aligner: str | None = None,
    ready: Callable[[str], object] = print,
    stop: threading.Event | None = None,
    **options: Unpack[TranslatorOptions],
) -> None:
    """Serve a project or a model until Ctrl-C, or until `stop` is set. `options` are those of `Translator`.

    `ready` is called with the address, once the model is loaded. Port 0 takes any free one. `queue` is how many
    texts may wait, `state` the folder that keeps the clients' glossaries, and `aligner` the encoder of `fix`.
    All of a project's languages are served, or those in `tgt`.
    """
    import uvicorn

    from termloom.web.app import open_app
    from termloom.web.core.services import Services
    from termloom_flows.runtime.signals import unwinding_on_sigterm

    class Server(uvicorn.Server):
        async def on_tick(self, counter: int) -> bool:
            return bool(stop and stop.is_set()) or await super().on_tick(counter)

    if queue < 1:
        raise InputError(f"--queue: it is {queue}. Use 1 or more.")
    with (
        unwinding_on_sigterm(),
        _listen(host, port, key) as listener,
        open_app(Services(os.fspath(model), options, queue, Path(state) if state else None, aligner), key) as app,
    ):
        config = uvicorn.Config(
            app, lifespan="off", ws="none", log_config=None, access_log=False, timeout_graceful_shutdown=10
        )
        ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        Server(config).run([listener])


@contextmanager
def service_beside(project: Path, port: int, report: Callable[[str], object]) -> Iterator[None]:
    """Run `termloom serve` in another process during the block, and start it again if it dies."""
    command = [sys.executable, "-P", "-m", "termloom", "serve", str(project), "--port", str(port)]
    started, ending, failed = threading.Event(), threading.Event(), threading.Event()

    def relay(process: "subprocess.Popen[str]") -> None:
        for line in process.stdout or ():
            if not line.startswith("Ctrl-C"):
                report(line.rstrip())
            started.set()

    def keep_running() -> None:
        while not ending.is_set():
            with supervised(command, {}, stdout=subprocess.PIPE) as process:
                threading.Thread(target=relay, args=[process], daemon=True).start()
                while process.poll() is None and not ending.wait(0.2):
                    pass
            if not started.is_set():
                failed.set()
                started.set()
                break
            if not ending.is_set():
                log.warning("The service died at %s, and is started again.", time.strftime("%Y-%m-%d %H:%M:%S"))
                ending.wait(_RESTART_SECONDS)

    keeper = threading.Thread(target=keep_running)
    keeper.start()
    try:
        started.wait()
        if failed.is_set():
            raise TermloomError("The service didn't start, for the reason above. --serve-port names another port.")
        yield
    finally:
        ending.set()
        keeper.join()
