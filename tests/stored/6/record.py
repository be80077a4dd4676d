"""The script that wrote the outputs in this folder, at commit e7077b1. It is kept to show what they are.

Run it as `PYTHONPATH=tests python tests/stored/6/record.py files` or `… project`.
"""

import json
import os
import shutil
import sys
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import yaml

import scripted
import termloom
import tiny
import toy
from release.record_project import TWO_PASSES, without_owner
from termloom_data.alignment.tuned import Adapter, save_adapter
from termloom_data.encoders.hub import ModelFolder

HERE = Path(__file__).absolute().parent
LANGUAGES = {"src": "en", "tgt": "de"}


def record_files(scratch):
    os.chdir(HERE / "waivers")
    corpus = ["plain.tsv", "catalog.po", "one.xlf", "two.xlf", "memory.tmx"]
    termloom.check_corpus(corpus, "terms.tsv", "check.json", **LANGUAGES)
    termloom.check_corpus(corpus, "terms.tsv", waive="waivers.jsonl", write_waivers=True, **LANGUAGES)

    os.chdir(HERE)
    translator = scripted.translator(pytest.MonkeyPatch(), memory="memory/memory.po")
    translator.translate_files("translate/in", "translate/out")
    encoder = str(tiny.labse(scratch / "encoder"))
    report = termloom.fix_corpus("fix/in", "waivers/terms.tsv", "fix/out", model=encoder, **LANGUAGES)
    lines = (json.dumps(pair.as_json(), ensure_ascii=False) + "\n" for pair in report.pairs)
    Path("fix/fix.jsonl").write_text("".join(lines), encoding="utf-8")

    adapter = Adapter(np.array([[1, 2], [3, 4]], np.float32))
    save_adapter(HERE / "aligner.safetensors", adapter, ModelFolder("toy", scratch, "1", "align.model", False), 1)


def record_project(scratch):
    """Archive a project of two languages with all that it stores but its cache. Its last run was held."""
    os.chdir(scratch)
    tiny.labse(Path("encoder"))
    folder = Path("project")
    rows = [
        (source, target.replace("Datei", "Karte") if "sends" in source else target)
        for source, target in toy.pairs(120)
    ]
    toy.write_corpus(folder, rows)
    shutil.copytree(HERE / "memory", folder / "memory")
    (folder / "termbase.tsv").write_text("en\tde\ninvoice\tRechnung\n")
    (folder / "review.tsv").write_text("source\ttarget\tstatus\nkey\tTaste\tapproved\n")
    settings = TWO_PASSES | {
        "sources": [*TWO_PASSES["sources"], {"name": "memory", "files": ["memory"]}],
        "filter": {"language": False},
        "domain": {},
        "similarity": {"enabled": False},
        "terms": {"glossary": "termbase.tsv", "review": "review.tsv"},
        "train": TWO_PASSES["train"] | {"methods": ["vecconst"]},
        "compare": {"systems": ["baseline", "stage1+vecconst"], "resamples": 20},
    }
    (folder / "termloom.yaml").write_text(yaml.safe_dump(settings, sort_keys=False))
    swiss = toy.write_corpus(folder / "swiss", toy.pairs(60))
    termloom.add_languages(folder, swiss, tgt="de-CH", settings={"train.methods": []})
    termloom.run_project(folder)
    termloom.compare_methods(folder, tgt="de")
    toy.write_corpus(folder, rows[:30])
    with suppress(termloom.BuildHeldError):
        termloom.run_project(folder, "glossary", tgt="de")
    toy.write_corpus(folder, rows)

    def unless_cached(member):
        return None if "/.termloom/cache" in member.name else without_owner(member)

    with tarfile.open(HERE / "project.tar.xz", "w:xz") as tar:
        tar.add(folder, filter=unless_cached)


if __name__ == "__main__":
    os.environ["TERMLOOM_PRECISION"] = "fp32"
    with tempfile.TemporaryDirectory() as scratch:
        {"files": record_files, "project": record_project}[sys.argv[1]](Path(scratch))
