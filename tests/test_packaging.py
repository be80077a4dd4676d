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
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert expected >= {
        "termloom_flows/report/page.html",
        "termloom_flows/report/curves.svg",
        "termloom_flows/config/recipes/varco-mt.yaml",
    }
    packed = zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist()
    assert {name for name in packed if ".dist-info/" not in name} == expected
