"""The papers' recipes, at their full size."""

import pytest
import torch

import toy
from termloom import init_project
from termloom_data.presets import PRESETS, overlay
from termloom_flows.config.project_file import RECIPES, load_project
from termloom_models.training.checkpoints import weights_of
from termloom_models.training.initial_model import from_scratch
from termloom_models.training.loop import train
from termloom_models.training.stage1 import initial_chooser, train_stage1


@pytest.mark.parametrize(
    ("recipe", "method", "millions"),
    [
        ("varco-mt", "tssnmt", 290),
        ("varco-mt", "forcegen", 255),
        ("d-lcnmt", "vecconst", 60),
        ("d-lcnmt", "template", 44.5),
        ("d-lcnmt", "stage1", 14.4),
    ],
)
def test_a_papers_recipe_builds_and_takes_a_step(recipe, method, millions, subwords, tmp_path, monkeypatch):
    monkeypatch.setattr("termloom_models.training.loop._development_score", lambda *arguments: 0)
    files = toy.write_corpus(tmp_path, toy.pairs(9))
    project = load_project(init_project(tmp_path, files, src="en", tgt="de", preset="cpu", recipe=recipe))
    sets = toy.write_sets(tmp_path, lambda source, noun: toy.NOUNS[noun], 72)
    settings = project.train.model_copy(update={"epochs": 1, "validations": 1, "no_terms_share": 0})
    if method == "stage1":
        model = initial_chooser(
            sets, project.languages, project.senses.model_copy(update={"epochs": 1}), settings, subwords
        )
    else:
        assert method in project.train.methods
        model = from_scratch(method, subwords, settings)
    last = list(model.network.children())[-1]
    before = weights_of(last)
    position = (train_stage1 if method == "stage1" else train)(model, sets, settings, tmp_path / "checkpoint")
    assert position.step == 1
    assert not all(map(torch.equal, before.values(), weights_of(last).values()))
    assert sum(weight.numel() for weight in model.network.parameters()) / 1e6 == pytest.approx(millions, rel=0.02)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("recipe", RECIPES)
def test_a_recipe_has_the_papers_encoders_under_any_preset(recipe, preset, tmp_path, monkeypatch):
    other_defaults = {
        "similarity": {"enabled": False, "model": "other", "min": 0.1, "max": 0.9, "min_quality": 0.5},
        "align": {"model": "other", "layer": 3, "method": "context", "threshold": 0.5},
    }
    monkeypatch.setitem(PRESETS, preset, overlay(PRESETS[preset], other_defaults))
    files = toy.write_corpus(tmp_path, toy.pairs(9))
    project = load_project(init_project(tmp_path, files, src="en", tgt="de", preset=preset, recipe=recipe))
    labse, band, align = "sentence-transformers/LaBSE", project.similarity, project.align
    assert (band.enabled, band.model, band.min, band.max, band.min_quality) == (True, labse, 0.7, 1, 0)
    assert (align.model, align.layer, align.method, align.min_strength) == (labse, 6, "softmax", 0.1)
    assert project.annotate.pipelines == {"zh": "zh_core_web_lg", "en": "en_core_web_md", "de": "de_core_news_md"}
    assert project.annotate.tokenizer == {"varco-mt": "moses", "d-lcnmt": "spacy"}[recipe]
    assert (project.subwords.size, project.train.pretrained) == (32000, None)


def test_the_papers_titles_come_with_the_papers_data(tmp_path, monkeypatch):
    def titles(name, corpus, **arguments):
        path = init_project(tmp_path / name, corpus, preset="cpu", recipe="varco-mt", **arguments)
        return load_project(path).terms.titles

    monkeypatch.setenv("TERMLOOM_CACHE", str(tmp_path / "cache"))
    (listed := tmp_path / "titles.tsv").write_text("水星\tMercury\n", encoding="utf-8")
    assert titles("paper", [], src="zh", tgt="en").stem == "Statmt-wikititles-3-zho-eng"
    assert titles("listed", [], src="zh", tgt="en", titles=listed) == listed
    assert titles("corpus", toy.write_corpus(tmp_path, toy.pairs(9)), src="en", tgt="de") is None


def test_a_recipes_data_must_be_in_the_projects_languages(cli, tmp_path):
    done = cli("init", tmp_path, "--src", "fr", "--tgt", "en", "--recipe", "d-lcnmt", "--preset", "cpu")
    assert (done.returncode, "its data is in de and en" in done.stderr) == (2, True)
    assert "No corpus was given" in cli("init", tmp_path, "--src", "fr", "--tgt", "en", "--preset", "cpu").stderr
    done = cli("init", tmp_path, "mtdata:../x", "--src", "fr", "--tgt", "en", "--preset", "cpu")
    assert "an id reads" in done.stderr
