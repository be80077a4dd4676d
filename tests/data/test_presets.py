"""The defaults that follow from a preset and from what the user has named."""

import numpy as np
import pytest

from termloom.arguments import alignment
from termloom_data.alignment.tuned import Adapter, save_adapter
from termloom_data.encoders.hub import ModelFolder
from termloom_data.presets import LABSE, MINILM, PRESETS, with_preset
from termloom_flows.config.project_file import load_project

MBERT = "google-bert/bert-base-multilingual-cased"


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(
    ("quality", "changes", "expected"),
    [
        (None, {}, (LABSE, 5, "context")),
        ("accurate", {}, (LABSE, 5, "context")),
        ("fast", {}, (MINILM, 4, "context")),
        (None, {"threshold": 0.2}, (LABSE, 6, "softmax")),
        (None, {"method": "argmax", "layer": 9}, (LABSE, 9, "argmax")),
        (None, {"model": MBERT}, (MBERT, 6, "context")),
    ],
)
def test_both_presets_align_alike(preset, quality, changes, expected):
    settings = alignment(preset, quality, None, **changes)
    assert (settings.model, settings.layer, settings.method) == expected


def test_a_named_mbert_keeps_the_settings_that_suit_it():
    softmax = alignment("cpu", None, None, model=MBERT, method="softmax")
    assert (softmax.layer, softmax.threshold) == (8, 0.001)
    assert alignment("cpu", "accurate", None, model=MBERT).layer == 8
    assert alignment("cpu", None, None, method="softmax").threshold == 0.1


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(
    ("named", "scored"),
    [({}, True), ({"model": MINILM}, True), ({"model": "lab/other"}, False), ({"min": 0.7}, False)],
)
def test_the_quality_score_decides_only_with_a_model_that_it_was_fitted_for(preset, named, scored):
    assert bool(with_preset(preset, {"similarity": named})["similarity"]["min_quality"]) == scored


def test_a_tuned_aligner_brings_its_model_and_layer(tmp_path):
    path, model = tmp_path / "tuned.safetensors", ModelFolder(MBERT, tmp_path, "c" * 40, "align.model", False)
    save_adapter(path, Adapter(np.eye(2, dtype=np.float32)), model, 8)
    (tmp_path / "memory.tsv").write_text("en\tde\nfile\tDatei\n")
    (tmp_path / "termloom.yaml").write_text(
        "preset: cpu\nlanguages: {source: en, target: de}\nsources: [{name: memory, files: [memory.tsv]}]\n"
        "align: {tuned: tuned.safetensors}\n"
    )
    for settings in (alignment("cpu", None, path), load_project(tmp_path / "termloom.yaml").align):
        assert (settings.model, settings.layer) == (MBERT, 8)
    assert alignment("cpu", None, path, layer=7).layer == 7
