from termloom_flows.builds.store import Builds


def test_only_this_projects_dead_runs_are_closed(server, tmp_path):
    from prefect import flow, get_client
    from prefect.states import Running

    from termloom_flows.launch.closing import close_command_runs
    from termloom_flows.rebuild import rebuild

    def states():
        return [client.read_flow_run(run.id).state.name for run in runs]

    project, foreign = tmp_path / "termloom.yaml", flow(lambda project: None, name="backup")
    with get_client(sync_client=True) as client:
        runs = [
            client.create_flow_run(kind, parameters={"project": str(path)}, state=Running())
            for kind, path in ((rebuild, project), (rebuild, tmp_path / "other/termloom.yaml"), (foreign, project))
        ]
        with Builds(project).locked():
            close_command_runs(Builds(project), "Gone.")
        assert states() == ["Running"] * 3
        close_command_runs(Builds(project), "Gone.")
        assert states() == ["Crashed", "Running", "Running"]
