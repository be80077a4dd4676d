"""A cache that the release wrote is still hit. `record_project.py` made the archive, which is never changed."""

import shutil
from pathlib import Path

import yaml

from termloom import compare_methods, run_project

LATER_STAGES = {"memory", "training memory", "score as shipped"}
"""The stages that the release didn't have."""
ADVICE = """\
These stages of `{run}` missed the release's cache: {missed}. The later ones may only follow from the first.
Compare that stage's key with the release's: its name, its version, its identity(), the inputs of its step, and
the names and defaults of its settings. Keys also hold the versions of py3langid, simplemma, wordfreq and spaCy,
which constraints.txt pins, and of the spaCy pipelines en_core_web_sm and de_core_news_sm (3.8.0)."""


def test_every_stage_is_cached(server, tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("project.tar.xz"), tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)  # The project files name their encoders from here.
    released = yaml.safe_load(Path("stages.yaml").read_text())
    runs = {
        "run": lambda: run_project("project"),
        "compare": lambda: compare_methods("project"),
        "one pass": lambda: run_project("project/one-pass.yaml", "glossary"),
    }
    for run, start in runs.items():
        stages = start().stages
        missed = [stage for stage, state in stages.items() if state != "Cached" and stage not in LATER_STAGES]
        assert not missed, ADVICE.format(run=run, missed=", ".join(missed))
        assert stages.keys() >= set(released[run])
