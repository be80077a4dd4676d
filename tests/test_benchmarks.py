"""The benchmarks use internal names and are seldom run, so a move would break them unnoticed."""

import ast
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FILES = sorted(path.relative_to(ROOT) for path in ROOT.glob("benchmarks/**/[!_]*.py"))


@pytest.mark.parametrize("path", FILES, ids=str)
def test_a_benchmark_imports(path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    import_module(".".join(path.with_suffix("").parts))
    for node in ast.walk(ast.parse((ROOT / path).read_bytes())):  # Some import inside their functions.
        if isinstance(node, ast.ImportFrom) and node.module.startswith("termloom"):
            exec(ast.unparse(node), {})
