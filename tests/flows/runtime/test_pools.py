"""A pool's workers keep to their share of the cores, and report to the flow's server."""

import os

from projects import eventually
from termloom_flows.config.schema import ExecutionSettings


def test_workers_ignore_too_many_exported_threads_and_their_tasks_reach_the_flows_server(server, monkeypatch):
    from prefect import flow, get_client, task
    from prefect.client.schemas.filters import TaskRunFilter

    from termloom_flows.runtime.pools import local_pool

    cores = len(os.sched_getaffinity(0))
    monkeypatch.setenv("OMP_NUM_THREADS", str(cores))

    @task(task_run_name="count threads", persist_result=False)
    def count_threads():
        import torch

        return torch.get_num_threads()

    @flow
    def on_a_pool():
        with local_pool(ExecutionSettings(workers=2)) as pool:
            return pool.runner.submit(count_threads, {}).result()

    assert on_a_pool() == max(cores // 2, 1)
    with get_client(sync_client=True) as client:
        eventually(
            lambda: client.read_task_runs(task_run_filter=TaskRunFilter(name={"any_": ["count threads"]})), 30
        )
