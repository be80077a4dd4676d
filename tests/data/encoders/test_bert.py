"""Our forward pass of BERT and RoBERTa, against that of transformers."""

import shutil

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from termloom_data.encoders.bert import is_bert
from termloom_data.encoders.hub import find_model
from termloom_data.encoders.states import Encoder
from termloom_data.errors import InputError

SIZES = {"vocab_size": 60, "num_hidden_layers": 3, "hidden_size": 32, "num_attention_heads": 4}
ROWS = [(3, 9, 4), (3, *range(10, 50), 4), (3, 7, 8, 4), (3, 8, 7, 4), (3, 4)]


@pytest.fixture(params=["bert", "xlm-roberta", "distilbert"])
def folder(request, encoder, tmp_path):
    """A model with random weights, saved with a head, as most are published."""
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(request.param, **SIZES, initializer_range=0.3)
    transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(tmp_path)
    for path in encoder.glob("tokenizer*.json"):
        shutil.copy(path, tmp_path)
    return tmp_path


def test_packed_rows_get_the_states_that_transformers_gives_each_alone(folder):
    model = find_model(str(folder), "align.model")
    assert is_bert(model) == ("distilbert" not in (folder / "config.json").read_text())
    encoder, peer = Encoder(model), transformers.AutoModel.from_pretrained(folder)
    whole, pooled = encoder.states(ROWS, [0, 2, 3]), encoder.states(ROWS, [2, 3], first_token=True)
    for row in ROWS:
        expected = torch.cat(peer(torch.tensor([row]), output_hidden_states=True).hidden_states)
        assert torch.allclose(whole[row], expected[[0, 2, 3]], atol=1e-4)
        assert torch.allclose(pooled[row][0], expected[2], atol=1e-4)
        assert torch.allclose(pooled[row][1, 0], expected[3, 0], atol=1e-4)


def test_the_top_layer_is_whole_if_words_are_read_from_it_too(folder):
    encoder = Encoder(find_model(str(folder), "align.model"))
    assert torch.equal(encoder.states(ROWS, [3, 3], True)[ROWS[1]], encoder.states(ROWS, [3, 3])[ROWS[1]])


def test_missing_weights_are_refused(folder):
    weights = load_file(folder / "model.safetensors")
    save_file(
        {name: value for name, value in weights.items() if "layer.1." not in name}, folder / "model.safetensors"
    )
    with pytest.raises(InputError, match=r"align\.model: .*the weights lack .*layer\.1\."):
        Encoder(find_model(str(folder), "align.model"))
