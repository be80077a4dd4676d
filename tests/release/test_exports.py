import subprocess
import sys
import typing

import pytest

import termloom


@pytest.mark.parametrize(
    ("function", "result"),
    [
        ("run_project", "RunResult"),
        ("rebuild_project", "RunResult"),
        ("compare_methods", "Comparison"),
        ("roll_back", "Build"),
        ("clean_project", "Freed"),
    ],
)
def test_the_type_that_a_function_returns_is_exported(function, result):
    assert result in termloom.__all__
    assert typing.get_type_hints(getattr(termloom, function))["return"] is getattr(termloom, result)


def test_names_are_imported_only_when_they_are_used():
    script = """
import sys, termloom, termloom.cli
loaded = {"termloom_flows", "termloom_tasks", "termloom_models", "prefect", "polars", "torch"} & sys.modules.keys()
assert not loaded, loaded
termloom.RunResult, termloom.Comparison
assert "prefect" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
