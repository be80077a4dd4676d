"""What decoding and training do about a GPU's libraries, as far as a machine without one can show."""

import pytest
import torch

import toy
from termloom_models.decoding import ctranslate
from termloom_models.settings import TrainSettings
from termloom_models.training.initial_model import from_scratch
from termloom_models.training.loss import batch_loss


@pytest.fixture
def model(subwords):
    return from_scratch("inline", subwords, TrainSettings(network=toy.SHAPE))


@pytest.mark.parametrize(("library", "found"), [("libc.so.6", True), ("libcublas.so.0", False)])
def test_a_gpu_without_cublas_gets_our_search_and_one_warning(model, monkeypatch, caplog, library, found):
    monkeypatch.setattr(ctranslate, "_CUBLAS", library)
    monkeypatch.setattr(type(model.network), "device", torch.device("cuda"))
    monkeypatch.setattr("termloom_models.decoding.engines._write_converted", lambda *arguments: None)
    monkeypatch.setattr("termloom_models.decoding.engines.Engine", lambda *arguments: "engine")
    ctranslate.engine_runs_on.cache_clear()
    engines = [model.decoding(2, fast=True).engine for _ in range(2)]
    ctranslate.engine_runs_on.cache_clear()
    assert engines == ["engine" if found else None] * 2
    assert caplog.text.count(f"needs the cuBLAS of CUDA 12 ({library}") == (not found)


def test_the_installed_ctranslate2_wants_the_cublas_that_we_look_for():
    from importlib.metadata import files

    (library,) = (file for file in files("ctranslate2") if file.name.startswith("libctranslate2"))
    content = library.read_binary()
    if b"libcublas.so" not in content:
        pytest.skip("this build of CTranslate2 has no CUDA")
    assert ctranslate._CUBLAS.encode() in content


def test_cudnns_attention_is_off_only_while_the_network_runs(model):
    allowed = []
    attention = model.network.encoder[0].attention
    attention.register_forward_hook(lambda *_: allowed.append(torch.backends.cuda.cudnn_sdp_enabled()))
    source, target = toy.pairs(1)[0]
    batch_loss(model.network, [model.method.example(model.vocabulary, source, target, [])], TrainSettings())
    model.translate([source], [[]], beam=1)
    model.decoding(1).likelihoods([source], [target])
    assert allowed == [False] * 3
    assert torch.backends.cuda.cudnn_sdp_enabled()
