"""The command that checks the CUDA paths, run on the CPU so that it still works on the day that it gets a GPU."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "benchmarks" / "gpu.py"


@pytest.mark.slow
def test_every_path_runs_and_agrees_with_itself():
    command = [sys.executable, SCRIPT, "--device", "cpu", "--size", "quick"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert " 0 failed, 0 skipped, 0 errors" in done.stdout
