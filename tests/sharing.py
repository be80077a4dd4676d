"""What the workers of one test run share: folders that are built once, and one Prefect server."""

import fcntl
import pickle
import shutil
import sqlite3
from contextlib import ExitStack, closing, contextmanager

from filelock import FileLock

SERVER_SETTINGS = {
    "PREFECT_UI_ENABLED": "0",
    "PREFECT__SERVER_EPHEMERAL": "1",
    # The server that `termloom up` starts in test_up.py runs these. No other test reads stored events.
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
}


class SharedFolder:
    """A folder that every worker of the test run sees."""

    def __init__(self, root):
        self.root = root
        root.mkdir(exist_ok=True)

    def once(self, name, build):
        """Return `build(folder)` for an empty folder. The first worker to ask builds, and the others wait."""
        folder, result = self.root / name, self.root / f"{name}.pickle"
        with FileLock(self.root / f"{name}.lock"):
            if not result.exists():
                shutil.rmtree(folder, ignore_errors=True)  # Another worker may have failed half way.
                folder.mkdir()
                result.write_bytes(pickle.dumps(build(folder)))
        return pickle.loads(result.read_bytes())

    @contextmanager
    def server(self):
        """Yield the API address of the shared Prefect server.

        The first worker to ask starts the server. It stops the server when no other worker uses it any more.
        """
        address = self.root / "server.address"
        with (self.root / "server.users").open("w") as users, ExitStack() as stack:
            with FileLock(self.root / "server.lock"):
                fcntl.flock(users, fcntl.LOCK_SH)
                if not address.exists():
                    address.write_text(stack.enter_context(self._start_server()))
                    stack.callback(address.unlink)
                    stack.callback(fcntl.flock, users, fcntl.LOCK_EX)  # Waits until the others have let go.
            yield address.read_text()

    @contextmanager
    def _start_server(self):
        from termloom_flows.launch.server import free_port, local_server

        port, home = free_port(), self.root / "prefect"
        with local_server(port, SERVER_SETTINGS | {"PREFECT_HOME": str(home)}):
            if not self.empty_database.exists():
                with closing(sqlite3.connect(home / "prefect.db")) as database:
                    database.execute("VACUUM INTO ?", [str(self.empty_database)])
            yield f"http://127.0.0.1:{port}/api"

    @property
    def empty_database(self):
        """The shared server's database as it was just after its migrations."""
        return self.root / "empty.db"
