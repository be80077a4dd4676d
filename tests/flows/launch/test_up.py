"""One `termloom up`, as its user meets it. The tests follow on from one another."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

import toy
from projects import edit, eventually, gone, listening, outputs, weights
from termloom import TermloomError, serve_project
from termloom_flows.runtime.cells import as_text


@pytest.fixture(scope="module")
def up(built, tmp_path_factory):
    from prefect.client.orchestration import SyncPrefectClient

    folder = shutil.copytree(built.folder, tmp_path_factory.mktemp("up") / "manuals", symlinks=True)
    edit(folder, "train", methods=["forcegen"], dev_sentences=5)
    edit(folder, "evaluate", beam=1)
    edit(folder, "rebuild", cron="0 0 29 2 *")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_API")}
    # A shell makes its background jobs ignore Ctrl-C, and the tests may be one.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    command = [sys.executable, "-m", "termloom", "up", folder]
    process = psutil.Popen(command, env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True)
    signal.signal(signal.SIGINT, before)
    with process:
        try:
            address = re.search(r"http://\S+", process.stdout.readline())[0]
            with SyncPrefectClient(f"{address}/api") as client:
                yield SimpleNamespace(folder=folder, process=process, address=address, client=client)
        finally:
            if process.poll() is None:
                process.kill()


def start(up, name):
    return up.client.create_flow_run_from_deployment(
        up.client.read_deployment_by_name(f"termloom-{name}/{name}").id
    )


def ended(up, run):
    return eventually(lambda: (state := up.client.read_flow_run(run.id).state).is_final() and state)


def children(up, run):
    from prefect.client.schemas.filters import FlowRunFilter

    found = up.client.read_flow_runs(flow_run_filter=FlowRunFilter(parent_flow_run_id={"any_": [run.id]}))
    return {own.name: own for own in found}


def training(up, run):
    """Once it is under way: its run and its process."""
    eventually(lambda: list(up.folder.glob(".termloom/cache/work/checkpoint-*")))
    child = children(up, run)["train manuals"]
    return child, psutil.Process(int(child.infrastructure_pid.rpartition(":")[2]))


def train_for_ever(up):
    edit(up.folder, "train", learning_rate=0.006, epochs=3000, validations=3000)
    for path in up.folder.glob(".termloom/cache/work/checkpoint-*"):
        path.unlink()


def test_the_pipeline_launches_linked_runs_and_the_ui_shows_all_of_it(up, browser):
    from prefect.client.schemas.actions import ArtifactCreate

    before = weights(up.folder)
    toy.write_corpus(up.folder, toy.pairs(440))
    edit(up.folder, "execution", workers=2, shard_size=20)
    edit(up.folder, "train", epochs=5)
    run = start(up, "pipeline")
    state = ended(up, run)
    assert state.is_completed(), state.message
    runs = children(up, run)
    assert {name: own.work_pool_name for name, own in runs.items()} == {
        "rebuild manuals": None,
        "train manuals": "termloom-gpu",
        "evaluate manuals": "termloom-gpu",
    }
    decision = next(own.data for own in up.client.read_artifacts() if own.key == "new-model")
    assert (weights(up.folder) != before) == decision.endswith("is replaced.")

    def tasks():
        return {own.name: own.state.name for own in up.client.read_task_runs() if own.state.is_final()}

    stages = ["similarity", "annotate", "align", "candidates", "sightings", "phrases"]
    expected = {*stages, *(f"{stage}: shard {number}" for stage in stages for number in (1, 2))}
    expected |= {"ingest toy", "sets", "train forcegen", "evaluate forcegen", "development score: new model"}
    eventually(lambda: expected <= tasks().keys(), 30)
    keys = {
        "progress-align",
        "progress-train-forcegen",
        "filter-funnel",
        "glossary-changes",
        "training-chart",
        "scores",
    }
    assert keys <= {own.key for own in up.client.read_artifacts()}
    assert any("development chrf" in line.message for line in up.client.read_logs(limit=200))

    again = start(up, "rebuild")
    assert ended(up, again).is_completed()
    assert not children(up, again)
    page, asked = browser.new_page(viewport={"width": 1400, "height": 2400}), []
    page.route(
        "**/*",
        lambda route: (
            route.continue_()
            if route.request.url.startswith(up.address)
            else (asked.append(route.request.url), route.abort())
        ),
    )
    page.goto(f"{up.address}/runs/flow-run/{again.id}")
    page.locator(".p-tab", has_text="Task Runs").click()
    page.get_by_text("Cached", exact=True).first.wait_for()
    assert "rebuild manuals" in page.inner_text("body")
    chart = next(own for own in up.client.read_artifacts() if own.key == "training-chart")
    page.goto(f"{up.address}/artifacts/artifact/{chart.id}")
    page.wait_for_function(
        "[...document.images].some(image => image.src.startsWith('data:') && image.naturalWidth > 900)"
    )
    terms = next(own for own in up.client.read_artifacts() if own.key == "glossary")
    page.goto(f"{up.address}/artifacts/artifact/{terms.id}")
    page.get_by_text("<b>fett</b>").wait_for()
    assert "<img src=x onerror=alert(1)>" in page.inner_text("table")
    assert not page.locator("table img, table b").count()
    texts = ["**b** _a_ `c`", "[l](/x) ![i](/y)", "<unk> &amp; \\*", "# 1", "1. a", "- a | b", "R&D", "a_b_c"]
    assert list(map(as_text, texts[-2:])) == texts[-2:]
    table = ArtifactCreate(type="table", data=json.dumps([{"term": as_text(text)} for text in texts]))
    page.goto(f"{up.address}/artifacts/artifact/{up.client.create_artifact(table).id}")
    page.get_by_text("R&D").wait_for()
    assert page.locator("td").all_text_contents() == texts
    assert asked == []


def test_it_listens_on_loopback_and_runs_once_for_a_project(up):
    assert listening(up.process.children(recursive=True)) == {"127.0.0.1"}
    with pytest.raises(TermloomError, match="is running for this project already"):
        serve_project(up.folder)


def test_a_failed_child_fails_its_parent_with_the_reason(up):
    edit(up.folder, "train", learning_rate=1e30)
    state = ended(up, start(up, "pipeline"))
    assert state.is_failed()
    assert re.search("train manuals ended as Failed.*Training diverged", state.message)


@pytest.mark.slow
def test_a_crashed_child_fails_its_parent(up):
    before = outputs(up.folder)
    train_for_ever(up)
    run = start(up, "pipeline")
    training(up, run)[1].kill()
    state = ended(up, run)
    assert state.is_failed()
    assert "train manuals ended as Crashed" in state.message
    assert outputs(up.folder) == before


def test_cancelling_the_pipeline_ends_the_training_process(up):
    from prefect.states import Cancelling

    train_for_ever(up)
    run = start(up, "pipeline")
    child, process = training(up, run)
    up.client.set_flow_run_state(run.id, Cancelling())
    eventually(lambda: gone([process]), 90)
    assert ended(up, child).is_cancelled()
    assert ended(up, run).is_cancelled()


def test_ctrl_c_leaves_nothing_running(up):
    train_for_ever(up)
    start(up, "train")
    eventually(lambda: list(up.folder.glob(".termloom/cache/work/checkpoint-*")))
    processes = up.process.children(recursive=True)
    assert len(processes) >= 7
    os.killpg(up.process.pid, signal.SIGINT)
    assert up.process.wait(90) == 0
    eventually(lambda: gone(processes), 2)
