import os
import shutil
import subprocess
import sys
from pathlib import Path

import toy


def test_a_worker_runs_the_rebuild_deployment(server, make_project, tmp_path):
    def prefect(*arguments):
        environment = os.environ | {"PREFECT_API_URL": server, "PREFECT_WORKER_WEBSERVER_HOST": "127.0.0.1"}
        command = [sys.executable, "-m", "prefect", "--no-prompt", *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    shutil.copy(Path(__file__).parents[2] / "prefect.yaml", tmp_path)
    project = make_project(tmp_path / "project", toy.pairs(60))
    for pool in ("termloom-cpu", "termloom-gpu"):
        prefect("work-pool", "create", pool, "--type", "process")
    assert prefect("deploy", "--all").count("successfully") == 5
    prefect("deployment", "run", "termloom-rebuild/rebuild", "--param", f"project={project}")
    prefect("worker", "start", "--pool", "termloom-cpu", "--run-once")
    assert "Vienna\tWien" in (project.parent / "glossary.tsv").read_text()
