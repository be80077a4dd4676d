"""Stand-ins for what surrounds a Prefect server: a team's settings, and a proxy that can fail."""

import http.server
import json
import threading
from contextlib import contextmanager

import httpx


def team_settings(folder, database):
    """Name a team's database in every file that Prefect reads in a folder. Return variables that name it too."""
    url = f"sqlite+aiosqlite:///{database}"
    pieces = f'driver = "sqlite+aiosqlite"\nname = "{database}"\n'
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".env").write_text(f"PREFECT_SERVER_DATABASE_CONNECTION_URL={url}\n")
    (folder / "prefect.toml").write_text(f'[server.database]\nconnection_url = "{url}"\n{pieces}')
    (folder / "pyproject.toml").write_text(f'[tool.prefect.server.database]\nconnection_url = "{url}"\n{pieces}')
    (folder / "profiles.toml").write_text(f'[profiles.team]\nPREFECT_SERVER_DATABASE_CONNECTION_URL = "{url}"\n')
    return {
        "PREFECT_API_DATABASE_CONNECTION_URL": url,
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": url,
        "prefect_server_database_connection_url": url,
        "PREFECT_API_DATABASE_DRIVER": "sqlite+aiosqlite",
        "PREFECT_SERVER_DATABASE_NAME": str(database),
        "PREFECT_PROFILES_PATH": str(folder / "profiles.toml"),
        "PREFECT_PROFILE": "team",
        "PREFECT_SERVER_API_BASE_PATH": "/team/api",
        "PREFECT_SERVER_SERVICES_SCHEDULER_ENABLED": "false",
        "PREFECT_SERVER_UI_V2_ENABLED": "false",
    }


@contextmanager
def proxy(api, fault):
    """Yield the API address of a proxy on loopback.

    `fault(method, path)` returns a status and a reason to answer with, or None to pass the request on.
    """

    class Handler(http.server.BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if refusal := fault(self.command, self.path):
                status, content = refusal[0], json.dumps({"detail": refusal[1]}).encode()
            else:
                response = client.request(self.command, self.path, content=body, headers=dict(self.headers))
                status, content = response.status_code, response.content
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

        def log_message(self, *arguments):
            pass

    with (
        httpx.Client(base_url=api.removesuffix("/api"), trust_env=False, timeout=60) as client,
        http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as front,
    ):
        threading.Thread(target=front.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{front.server_port}/api"
        finally:
            front.shutdown()
