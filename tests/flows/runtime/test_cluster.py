import os
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

import toy
from projects import edit, encoded, eventually, listening
from termloom import InputError, TermloomError, run_project
from termloom_data.supervisor import supervised
from termloom_flows.launch.server import free_port


@pytest.mark.slow
def test_shards_run_on_a_cluster_that_loses_a_worker(built, server, make_project, tmp_path):
    def dask(*arguments):
        on_loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return psutil.Process(
            stack.enter_context(supervised([sys.executable, "-m", "dask", *arguments, *on_loopback], {})).pid
        )

    def has_loaded_torch(worker):
        return any("libtorch" in region.path for child in worker.children() for region in child.memory_maps())

    port = free_port()
    address, folder = f"tcp://127.0.0.1:{port}", tmp_path / "project"
    settings = {"execution.dask": address, "execution.shard_size": 40, "execution.worker_wait": 0}
    project = make_project(folder, toy.pairs(400), settings, glossary=built.folder / "termbase.tsv")
    with ExitStack() as stack:
        scheduler = dask("scheduler", "--port", str(port))
        eventually(lambda: listening(scheduler.children()))
        with pytest.raises(TermloomError, match="has no worker"):
            run_project(project, "glossary")
        edit(folder, "execution", worker_wait=120)
        workers = [dask("worker", address, "--no-nanny", "--nthreads", "1") for _ in range(2)]
        eventually(lambda: all(listening(worker.children()) for worker in workers))
        command = [sys.executable, "-m", "termloom", "run", project, "--until", "glossary"]
        run = stack.enter_context(subprocess.Popen(command, env=os.environ | {"PREFECT_API_URL": server}))
        eventually(lambda: encoded(folder, "similarity") and all(map(has_loaded_torch, workers)))
        assert listening(child for process in (scheduler, *workers) for child in process.children()) == {
            "127.0.0.1"
        }
        workers[0].children()[0].kill()
        assert encoded(folder, "align") < 400
        assert run.wait(300) == 0
    assert (folder / "glossary.tsv").read_text() == (built.folder / "glossary.tsv").read_text()


def test_a_scheduler_that_is_not_there_is_named(copy):
    edit(copy, "execution", dask="nonsense://127.0.0.1:1")
    toy.write_corpus(copy, toy.pairs(401))
    with pytest.raises(InputError, match=r"execution\.dask: no scheduler answers"):
        run_project(copy, "glossary")
