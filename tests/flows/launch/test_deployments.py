import os
import shutil
import subprocess
import sys
from pathlib import Path

import toy
from projects import edit, weights


def described(client, name):
    own = client.read_deployment_by_name(name)
    schedules = [(s.schedule.cron, s.schedule.timezone) for s in own.schedules]
    limit = own.global_concurrency_limit and own.global_concurrency_limit.limit
    return own.entrypoint, own.work_pool_name, own.parameters, own.job_variables, schedules, limit


def test_prefects_own_commands_deploy_and_run_and_a_pool_with_no_worker_is_reported(server, copy, tmp_path):
    from prefect import get_client

    from termloom import deploy_project

    def prefect(*arguments):
        environment = os.environ | {"PREFECT_API_URL": server, "PREFECT_WORKER_WEBSERVER_HOST": "127.0.0.1"}
        environment["TERMLOOM_PROJECT"] = str(copy / "termloom.yaml")
        command = [sys.executable, "-m", "prefect", "--no-prompt", *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    shutil.copy(Path(__file__).parents[3] / "prefect.yaml", tmp_path)
    names, model = deploy_project(copy), weights(copy)
    with get_client(sync_client=True) as client:
        ours = [described(client, name) for name in names]
        for name in names:
            client.delete_deployment(client.read_deployment_by_name(name).id)
        assert prefect("deploy", "--all").count("successfully") == 5
        assert [described(client, name) for name in names] == ours
        assert ours[1][1::3] == ("termloom-cpu", [("0 2 * * *", "UTC")])

        toy.write_corpus(copy, toy.pairs(300))
        edit(copy, "execution", worker_wait=3)
        prefect("deployment", "run", "termloom-rebuild/rebuild")
        prefect("worker", "start", "--pool", "termloom-cpu", "--run-once")
        ended = {run.work_pool_name: run.state for run in client.read_flow_runs() if run.state.is_final()}
        assert ended["termloom-cpu"].is_failed()
        assert "The work pool termloom-gpu has no worker" in ended["termloom-cpu"].message
        assert ended["termloom-gpu"].is_cancelled()
        assert '"kept": 300' in (copy / "manifest.json").read_text()
        assert weights(copy) == model

        edit(copy, "rebuild", cron="30 4 * * 1", timezone="Europe/Berlin")
        assert "termloom-rebuild/rebuild-docs" in deploy_project(copy, name="docs")
        assert described(client, "termloom-rebuild/rebuild-docs")[4] == [("30 4 * * 1", "Europe/Berlin")]
