"""After each fault the last build and model are whole, and the next run goes on from where that one stopped."""

import errno
import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

import toy
from projects import edit, encoded, eventually, gone, outputs, redone, weights
from termloom import InputError, TermloomError, list_builds, list_history, run_project
from termloom_data.files import read_json
from termloom_flows.builds.folder import copy_or_link
from termloom_flows.builds.store import Builds
from termloom_tasks import corpus

RUN_AND_DIE = """
import importlib, os, signal, sys
import termloom

project, module, name, call, *until = sys.argv[1:]
module, calls = importlib.import_module(module), []
work = getattr(module, name)

def work_and_die(*arguments):
    result = work(*arguments)
    calls.append(arguments)
    if len(calls) == int(call):
        if name == "save_file":
            os.truncate(arguments[1], 1000)
        os.kill(os.getpid(), signal.SIGKILL)
    return result

setattr(module, name, work_and_die)
termloom.run_project(project, *until)
"""


def run_and_kill(server, project, module, function, call, *until):
    """Run the project in a process that is killed when the function returns for the `call`-th time."""
    done = subprocess.run(
        [sys.executable, "-c", RUN_AND_DIE, project, module, function, str(call), *until],
        env=os.environ | {"PREFECT_API_URL": server},
    )
    assert done.returncode == -signal.SIGKILL


def count_crashed_runs(name):
    from prefect import get_client
    from prefect.client.schemas.filters import FlowRunFilter

    with get_client(sync_client=True) as client:
        runs = client.read_flow_runs(flow_run_filter=FlowRunFilter(name={"any_": [name]}))
    return [run.state.name for run in runs].count("Crashed")


def test_kill_9_of_a_worker_and_then_of_the_run_in_a_data_stage(copy, server):
    copy = copy.rename(copy.with_name("killed"))  # Its runs get this name, which no other test's have.
    before, scored = outputs(copy), encoded(copy, "similarity")
    toy.write_corpus(copy, toy.pairs(500))
    edit(copy, "execution", workers=2, shard_size=10)
    command = [sys.executable, "-m", "termloom", "run", copy]
    with psutil.Popen(command, env=os.environ | {"PREFECT_API_URL": server}) as run:
        eventually(lambda: encoded(copy, "similarity") > scored)
        next(child for child in run.children() if "--multiprocessing-fork" in child.cmdline()).kill()
        eventually(lambda: encoded(copy, "similarity") >= scored + 100)  # A new pool has taken over.
        children, crashed = run.children(recursive=True), count_crashed_runs("rebuild killed")
        with pytest.raises(TermloomError, match="another run is building"):
            run_project(copy)
        run.kill()
    assert children
    eventually(lambda: gone(children), 30)
    assert outputs(copy) == before
    edit(copy, "execution", workers=1, shard_size=2000)
    assert not {"rules", "similarity"} & redone(run_project(copy, "glossary"))
    assert encoded(copy, "align") == scored + 99
    assert count_crashed_runs("rebuild killed") == crashed + 1
    assert "was killed" in next(entry for entry in list_history(copy) if entry.state == "failed").problems[0]


def test_kill_9_in_a_checkpoint(copy, server, tmp_path, caplog):
    before = outputs(copy)
    edit(copy, "train", methods=["forcegen"], epochs=3, validations=4, dev_sentences=4)
    unbroken = shutil.copytree(copy, tmp_path / "unbroken", symlinks=True)
    run_and_kill(server, copy, "termloom_models.training.checkpoints", "save_file", 2)
    assert outputs(copy) == before
    assert Builds(copy / "termloom.yaml").leftovers()
    caplog.set_level("INFO", "termloom")
    run_project(copy)
    assert "Going on from the checkpoint" in caplog.text
    assert not Builds(copy / "termloom.yaml").leftovers()
    run_project(unbroken)
    assert weights(copy) == weights(unbroken) != before[0]


@pytest.mark.parametrize(
    ("module", "function"),
    [("builds.folder", "write_report"), ("builds.store", "write_json")],
    ids=["writing", "switching"],
)
def test_kill_9_while_publishing(copy, server, module, function):
    before = outputs(copy)
    (copy / "review.tsv").write_text("cat\tKatze\tapproved\n")
    # The history is written just before the switch.
    run_and_kill(server, copy, f"termloom_flows.{module}", function, 1, "glossary")
    assert outputs(copy) == before
    assert redone(run_project(copy, "glossary")) == set()
    assert "Katze" in (copy / "glossary.tsv").read_text()
    assert [build.current for build in list_builds(copy)] == [True, False]


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("A small file system can't be mounted")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk(built, small_disk):
    project = shutil.copytree(built.folder, small_disk / "project", symlinks=True)
    before, scored = outputs(project), encoded(project, "align")
    toy.write_corpus(project, toy.pairs(420))
    edit(project, "train", methods=["forcegen"], epochs=1, dev_sentences=4)
    for room in (0, 60_000, 900_000):  # For the lock, for a table, for a checkpoint.
        (small_disk / "filler").write_bytes(b"")
        (small_disk / "filler").write_bytes(bytes(shutil.disk_usage(small_disk).free - room))
        with pytest.raises(TermloomError, match=r"the disk is full.*termloom clean"):
            run_project(project)
        assert outputs(project) == before
    (small_disk / "filler").unlink()
    assert not {"align", "sets"} & redone(run_project(project))
    assert encoded(project, "align") == scored + 20
    assert weights(project) != before[0]


def test_damaged_cache_files_are_computed_again(copy, caplog):
    before = outputs(copy)
    for pattern in ("pairs/align/*/*.parquet", "steps/glossary/*/glossary.tsv", "steps/sets/*/dev.mode1.parquet"):
        next((copy / ".termloom/cache").glob(pattern)).write_text("damaged")
    assert redone(run_project(copy, "glossary")) == {"align", "glossary", "sets"}
    assert outputs(copy) == before
    assert "damaged" in caplog.text


def test_a_build_shares_no_small_file_with_the_cache(built):
    cached = {path.stat().st_ino for path in (built.folder / ".termloom/cache").rglob("*.*")}
    assert (built.folder / "model" / "model.safetensors").stat().st_ino not in cached


@pytest.mark.parametrize(("name", "is_shared"), [("model.safetensors", True), ("train.parquet", False)])
def test_large_weights_are_stored_once_and_outlive_the_cache(tmp_path, name, is_shared):
    cached, built = tmp_path / name, tmp_path / "build" / name
    cached.write_bytes(content := bytes(range(256)) * 200_000)
    copy_or_link(cached, built, tmp_path / "none")
    assert built.samefile(cached) == is_shared
    cached.unlink()
    assert built.read_bytes() == content


def test_a_transient_fault_is_tried_again_and_bad_input_is_not(copy, monkeypatch):
    faults, tries, read = [OSError(errno.ESTALE, "Stale file handle")], [], corpus.read_corpus

    def flaky(*arguments, **options):
        tries.append(arguments)
        if faults:
            raise faults.pop()
        return read(*arguments, **options)

    monkeypatch.setattr(corpus, "read_corpus", flaky)
    toy.write_corpus(copy, toy.pairs(390))
    run_project(copy, "glossary")
    # The source is read for the table, which takes two tries, and for the memory.
    assert (len(tries), read_json(copy / "manifest.json")["data"]["counts"]["raw"]) == (3, 390)
    faults.append(InputError("line 7"))
    toy.write_corpus(copy, toy.pairs(380))
    with pytest.raises(InputError, match="line 7"):
        run_project(copy, "glossary")
    assert len(tries) == 4


def test_a_run_whose_machine_is_lost_counts_as_crashed(server, monkeypatch):
    from prefect import get_client
    from prefect.client.schemas.actions import WorkPoolCreate
    from prefect.states import Running

    from termloom_flows.runtime import children
    from termloom_flows.train import train

    monkeypatch.setattr(children, "_LEAST_SILENCE", 0)
    with get_client(sync_client=True) as client:
        client.create_work_pool(WorkPoolCreate(name="lost", type="process"))
        run = client.create_flow_run(train, state=Running())
        assert children.await_run(client, run, "lost", lambda: None, 0).state.is_crashed()
