import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_file_of_the_five_packages(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    expected = {
        path.relative_to(ROOT / folder).as_posix()
        for folder in ("src", "flows", "tasks", "models", "data")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".py", ".html", ".js", ".yaml", ".typed")
    }
    assert "termloom_flows/report/page.html" in expected
    assert expected <= set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
