"""The script that made `project.tar.xz`: a very small project, with the cache that the release wrote for it.

Run it in a checkout of a release, as `PYTHONPATH=tests python record_project.py ARCHIVE`.
"""

import os
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

import yaml

import tiny
import toy
from termloom import compare_methods, run_project

# The encoders are named from the working directory, because the keys of evaluation hold `align.model` as written.
TWO_PASSES = {
    "preset": "cpu",
    "languages": {"source": "en", "target": "de"},
    "sources": [{"name": "toy", "files": ["toy.en", "toy.de"]}],
    "domain": {"keep": 0.9, "like": ["sample.en"]},
    "similarity": {"model": "other-encoder", "min": 0.8},
    "align": {"model": "encoder", "layer": 1},
    "terms": {"glossary": "termbase.tsv"},
    "split": {"dev_share": 0.08, "test_share": 0.08},
    "subwords": {"size": 400},
    "train": {
        "methods": ["forcegen", "vecconst"],
        "network": {"width": 8, "heads": 1, "feed_forward": 8, "encoder_layers": 1, "decoder_layers": 1},
        "epochs": 1,
        "tuning_epochs": 1,
        "validations": 1,
        "dev_sentences": 2,
    },
    "senses": {"chooser": "stage1", "epochs": 1},
    "evaluate": {"beam": 1},
    "compare": {"systems": ["baseline", "baseline+raw", "stage1+vecconst"], "resamples": 20},
    "execution": {"workers": 1},
}
ONE_PASS = TWO_PASSES | {"similarity": {"model": "encoder", "min": 0.8}, "terms": {}}


def write_project(folder):
    tiny.labse(Path("encoder"))
    shutil.copytree("encoder", "other-encoder")
    Path("other-encoder/note.json").write_text("{}")
    rows = [
        (source, target.replace("Datei", "Karte") if "sends" in source or "checks" in source else target)
        for source, target in toy.pairs(120)
    ]
    toy.write_corpus(folder, [*rows, ("Peter sends the map now.", "Maria löscht grüne Taste")])
    (folder / "sample.en").write_text("Anna opens the new file.\n")
    (folder / "termbase.tsv").write_text("en\tde\ninvoice\tRechnung\n")
    (folder / "termloom.yaml").write_text(yaml.safe_dump(TWO_PASSES, sort_keys=False))
    (folder / "one-pass.yaml").write_text(yaml.safe_dump(ONE_PASS, sort_keys=False))


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def record(archive):
    folder = Path("project")
    write_project(folder)
    inputs = [Path("encoder"), Path("other-encoder"), *sorted(folder.iterdir())]
    stages = {
        "run": run_project(folder).stages,
        "compare": compare_methods(folder).stages,
        "one pass": run_project(folder / "one-pass.yaml", "glossary").stages,
    }
    Path("stages.yaml").write_text(yaml.safe_dump({run: list(names) for run, names in stages.items()}))
    with tarfile.open(archive, "w:xz") as tar:
        for path in (*inputs, "stages.yaml", folder / ".termloom/cache/pairs", folder / ".termloom/cache/steps"):
            tar.add(path, filter=without_owner)


if __name__ == "__main__":
    os.environ["TERMLOOM_PRECISION"] = "fp32"
    destination = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        record(destination)
