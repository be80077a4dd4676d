import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

import toy
from termloom_data.text.languages import Languages
from termloom_models.settings import TrainSettings
from termloom_models.vocab.settings import SubwordSettings
from termloom_models.vocab.subwords import Subwords

# Before Prefect is imported: the tests never see the developer's server, profile or history.
_HOME = tempfile.TemporaryDirectory(prefix="termloom-prefect-")
for _name in [name for name in os.environ if name.startswith("PREFECT_")]:
    del os.environ[_name]
os.environ |= {"PREFECT_HOME": _HOME.name, "TERMLOOM_PRECISION": "fp32"}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--record", action="store_true", help="Store the golden output of stages with a new version.")


def pytest_collection_modifyitems(items):
    """The files that take longest go first, so that both workers end together."""
    items.sort(key=lambda item: (item.path.name != "test_up.py", "flows" not in item.path.parts))


@pytest.fixture(scope="session")
def data():
    """The folder of the benchmarks' data."""
    if not os.environ.get("TERMLOOM_DATA"):
        pytest.skip("TERMLOOM_DATA doesn't name the benchmark data")
    return Path(os.environ["TERMLOOM_DATA"])


def pytest_unconfigure():
    _HOME.cleanup()


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    import tiny

    return tiny.labse(tmp_path_factory.mktemp("labse"))


@pytest.fixture(scope="session")
def t5(tmp_path_factory):
    import tiny

    return tiny.t5(tmp_path_factory.mktemp("t5"))


@pytest.fixture(scope="session")
def mt5(tmp_path_factory):
    import tiny

    return tiny.t5(tmp_path_factory.mktemp("mt5"), later=True)


@pytest.fixture(scope="session")
def marian(tmp_path_factory):
    import tiny

    return tiny.marian(tmp_path_factory.mktemp("marian"))


@pytest.fixture(scope="session")
def m2m100(tmp_path_factory):
    import tiny

    return tiny.m2m100(tmp_path_factory.mktemp("m2m100"))


@pytest.fixture(scope="session")
def nllb(tmp_path_factory):
    import tiny

    return tiny.nllb(tmp_path_factory.mktemp("nllb"))


@pytest.fixture(scope="session")
def subwords():
    return Subwords.learn(toy.pairs(300), Languages.of("en", "de"), SubwordSettings(size=700))


@pytest.fixture(scope="session")
def sets(tmp_path_factory):
    """Sets in which a noun's translation is drawn at random, so that only the given term can tell it."""
    draw = random.Random(0)
    return toy.write_sets(
        tmp_path_factory.mktemp("sets"), lambda source, noun: draw.choice(list(toy.NOUNS.values()))
    )


@pytest.fixture(scope="session")
def forcegen(subwords, sets, tmp_path_factory):
    """The folder of a model trained on those sets."""
    from termloom_models.training.loop import train
    from termloom_models.training.start import from_scratch

    folder = tmp_path_factory.mktemp("forcegen")
    recipe = TrainSettings(network=toy.SHAPE, epochs=12, terms_from=0, batch_tokens=400, learning_rate=0.006)
    model = from_scratch("forcegen", subwords, recipe)
    train(model, sets, recipe, folder / "checkpoint")
    model.save(folder / "model")
    return folder / "model"


@pytest.fixture(scope="session")
def server():
    """A real Prefect server for the whole test run. Its address also reaches the commands that tests start."""
    import termloom_flows  # noqa: F401  Turns the analytics off first.

    from prefect.testing.utilities import prefect_test_harness  # isort: skip

    with prefect_test_harness(server_startup_timeout=180):
        from prefect.settings import get_current_settings

        yield get_current_settings().api.url


@pytest.fixture(scope="session")
def make_project(encoder, tmp_path_factory):
    """Makes a project on the toy corpus, with the tiny encoder and a network that learns it in seconds."""
    from termloom import init_project

    # With one more file it is another model, so similarity and alignment are two stages, as in the cpu preset.
    other = shutil.copytree(encoder, tmp_path_factory.mktemp("other") / "encoder")
    (other / "note.json").write_text("{}")

    def make(folder, rows=None, settings=None, **arguments):
        small = {
            "similarity.model": str(other),
            "similarity.min": 0.8,
            "align.model": str(encoder),
            "align.layer": 1,
        }
        small |= {
            "train.network": toy.SHAPE,
            "train.epochs": 14,
            "train.batch_tokens": 400,
            "train.validations": 2,
        }
        small |= {"train.learning_rate": 0.006, "subwords.size": 700, "execution.workers": 1}
        files = toy.write_corpus(folder, rows or toy.pairs(400))
        return init_project(
            folder, files, src="en", tgt="de", preset="cpu", settings=small | (settings or {}), **arguments
        )

    return make


@pytest.fixture(scope="session")
def built(server, make_project, tmp_path_factory):
    """The result of one whole run. Tests that change a project copy it first."""
    from termloom import run_project

    folder = tmp_path_factory.mktemp("built")
    markup = "<img src=x onerror=alert(1)>"
    rows = [
        *toy.pairs(400),
        ("Anna opens the new file.", ""),
        ("Peter sends the map.", "Maria löscht grüne Taste"),
    ]
    (folder / "own.tsv").write_text(f"en\tde\ninvoice\tRechnung\n{markup}\t<b>fett</b>\n", encoding="utf-8")
    return run_project(make_project(folder, rows, glossary=folder / "own.tsv"))


@pytest.fixture
def copy(built, tmp_path):
    """The built project, moved to another folder."""
    return shutil.copytree(built.folder, tmp_path / "moved", symlinks=True)


@pytest.fixture(scope="session")
def compared(server, make_project, tmp_path_factory):
    """The result of a comparison, on a corpus where every noun is `Karte` after two of the verbs."""
    from termloom import compare_methods

    def turned(source, target):
        noun = source.rstrip(".").split()[4]
        special = source.split()[1] in ("sends", "checks")
        return source, target.replace(toy.NOUNS[noun], "Karte") if special else target

    folder = tmp_path_factory.mktemp("compared")
    rows = [*(turned(*pair) for pair in toy.pairs(500)), ("Peter sends the map now.", "Maria löscht grüne Taste")]
    (folder / "own.jsonl").write_text(
        '{"en": "Anna opens the map.", "de": "Anna öffnet die Seite.", "proper": {"map": "Seite"}}'
    )
    systems = ["baseline+raw", "baseline+vdba", "copy", "vecconst", "vecconst+no_integrity+no_gating", "template"]
    systems += ["stage1+vecconst+vdba", "most_frequent+template", "stage1+template"]
    settings = {"compare.systems": systems, "compare.tests": [{"name": "<b>own</b>", "files": ["own.jsonl"]}]}
    settings |= {"train.methods": ["vecconst", "template"], "train.epochs": 4, "train.tuning_epochs": 4}
    settings |= {"senses.chooser": "stage1", "senses.epochs": 16, "train.validations": 1, "train.dev_sentences": 5}
    settings |= {"split.test_share": 0.25, "compare.resamples": 20, "evaluate.beam": 2, "similarity.min": 0.7}
    return compare_methods(make_project(folder, rows, settings))


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def cli(monkeypatch, capfd):
    """Runs the command line in this process. Gives the exit code, standard output and standard error."""
    import io
    import logging

    from termloom.cli import main

    def run(*arguments, stdin=""):
        log, environment = logging.getLogger("termloom"), dict(os.environ)
        before = log.handlers, log.propagate, log.level
        monkeypatch.setattr(sys, "argv", ["termloom", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        capfd.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        log.handlers, log.propagate = before[:2]
        log.setLevel(before[2])
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        return subprocess.CompletedProcess(arguments, ended.value.code, *capfd.readouterr())

    return run
