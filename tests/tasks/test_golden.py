"""A stage's output may change only together with its version, or users' caches would go on serving the old.

After raising a version, `pytest tests/tasks/test_golden.py --record` stores the new output.
"""

import json
from pathlib import Path

import polars as pl
import pytest

import toy
from termloom_data import ingest
from termloom_data.datasets import sets, split, tfidf
from termloom_data.datasets.phrase_pairs import PhraseFinder
from termloom_data.datasets.set_files import read_set
from termloom_data.files import fingerprint, read_json, write_lines
from termloom_data.filters import rules
from termloom_data.filters.language import LanguageScorer
from termloom_data.mining import glossary
from termloom_data.mining.sightings import SightingFinder
from termloom_flows.builds.store import Builds
from termloom_flows.config.plan import Plan
from termloom_flows.config.project_file import load_project
from termloom_models.methods import METHODS
from termloom_models.vocab import subwords
from termloom_tasks import models

GOLDEN = Path(__file__).with_name("golden.json")
STORED_MODEL = next(Path(__file__).parents[1].glob("stored/1/.termloom/builds/*/training/forcegen/model"))
AWKWARD = [
    ("", "leer"),
    ("---", "---"),
    ("a", "b"),
    ("Anna  opens the new file.", "Anna öffnet die neue Datei."),
    ("Anna opens the new file.", "Anna o\u0308ffnet die neue Datei."),
    ("Peter opens the file", "Peter öffnet die Datei und dann auch noch die alte grüne Tabelle in Wien"),
    ("The server could not save your changes.", "Le serveur n'a pas pu enregistrer vos modifications."),
    ("Peter sends the map.", "Maria löscht grüne Taste"),
    ("Maria checks %(count)s old page in Vienna.", "Maria prüft %(count)s alte Seite in Wien."),
]
STAGES = [
    "ingest", "rules", "language", "language-filter", "similarity", "similarity-filter", "annotate", "align",
    "candidates", "sightings", "phrases", "split", "term-statistics", "glossary", "sets", "subwords",
    "train", "evaluate",
]  # fmt: skip


def summary(output):
    """Return a checksum of all but the floats, and the floats in order. They differ a little between machines."""
    floats = []
    rest = json.loads(json.dumps(output, sort_keys=True), parse_float=lambda text: floats.append(float(text)))
    return {"checksum": fingerprint(rest), "floats": [float(f"{value:.6g}") for value in floats]}


def record(golden):
    """Write the golden file with a line for each stage, so that a diff shows which stages changed."""
    lines = ",\n".join(f'"{stage}": {json.dumps(entry)}' for stage, entry in golden.items())
    write_lines(GOLDEN, ["{", lines, "}"])


def contents(folder):
    """Return a step's files, as JSON values."""
    readers = {
        ".parquet": lambda path: pl.read_parquet(path).drop(pl.selectors.binary()).to_dicts(),
        ".json": read_json,
    }
    files = sorted(path for path in folder.iterdir() if path.name != "checksums.json")
    if folder.parents[1].name == "pairs":  # These are named by their checksums.
        return [readers[".parquet"](path) for path in files]
    return {path.name: readers.get(path.suffix, Path.read_text)(path) for path in files}


@pytest.fixture(scope="module")
def outputs(server, make_project, tmp_path_factory):
    """Each stage's version and output."""
    from termloom_flows.rebuild import rebuild
    from termloom_flows.train import train
    from termloom_models.evaluation import evaluate
    from termloom_models.model import Model

    folder = tmp_path_factory.mktemp("golden")
    brief = {"train.epochs": 1, "train.methods": list(METHODS), "train.validations": 1}
    path = make_project(folder, [*toy.pairs(120), *AWKWARD], brief | {"train.dev_sentences": 1})
    set_folder = rebuild(path).files["sets"]
    trained = train(path).files
    project = load_project(path)
    plan, steps = Plan.of(project), Builds(path).cache.root / "steps"
    finders = plan.candidate_finder(), SightingFinder, PhraseFinder
    stages = LanguageScorer, plan.scorer, plan.annotator, plan.aligner, *finders
    versions = {stage.name: stage.version for stage in stages}
    versions |= dict.fromkeys(["rules", "language-filter", "similarity-filter"], rules.VERSION)
    versions |= {"ingest": ingest.VERSION, "split": split.VERSION, "term-statistics": tfidf.VERSION}
    versions |= {"glossary": glossary.VERSION, "sets": sets.VERSION}
    folders = {name: next(steps.parent.glob(f"*/{name}/*")) for name in versions}
    results = {name: (version, contents(folders[name])) for name, version in versions.items()}

    pieces = subwords.Subwords.load(next((steps / "subwords").iterdir()), project.languages, False)
    results["subwords"] = (
        subwords.VERSION,
        [pieces.encode(e.target, "target") for e in read_set(set_folder, "train", 1)],
    )
    curves = [read_json(method / "curve.json")["losses"] for method in trained.values()]
    results["train"] = models.TRAIN_VERSION, curves
    (folder / "scored").mkdir()
    evaluate(Model.load(STORED_MODEL), set_folder, project.evaluate, folder / "scored")
    scored = contents(folder / "scored")
    for mode in scored["scores.json"].values():
        del mode["signatures"]  # They name sacrebleu's version.
    results["evaluate"] = models.EVALUATE_VERSION, scored
    return results


@pytest.mark.parametrize("stage", STAGES)
def test_the_output_changes_only_with_the_version(outputs, stage, request):
    version, output = outputs[stage]
    golden = read_json(GOLDEN)
    # A stage also sees what earlier ones make, so a new version among those explains a change too.
    versions = [outputs[name][0] for name in STAGES[: STAGES.index(stage) + 1]]
    if request.config.getoption("--record") and golden.get(stage, {}).get("versions") != versions:
        golden[stage] = {"versions": versions, **summary(output)}
        record(golden)
    assert golden[stage]["versions"] == versions, "A version is new. Run this file with --record."
    rounding = 1e-3 if stage == "train" else 1e-4  # Training builds on its own rounding errors.
    message = f"The output of {stage} has changed, but its version is still {version}. Raise it."
    assert summary(output)["checksum"] == golden[stage]["checksum"], message
    assert summary(output)["floats"] == pytest.approx(golden[stage]["floats"], rel=rounding, abs=1e-5), message
