import pytest
import torch

from termloom_data.encoders.batches import pad
from termloom_models.methods import METHODS
from termloom_models.networks.building import build_network
from termloom_models.networks.layers import Dropout
from termloom_models.networks.network import Likelihoods
from termloom_models.networks.pretrained import Pretrained
from termloom_models.networks.shape import SHAPES, Shape
from termloom_models.networks.transformer import Transformer
from termloom_models.vocab.pretrained import PretrainedVocabulary

SHAPE = Shape(width=32, heads=2, feed_forward=64, encoder_layers=2, decoder_layers=2)
# In our own vocabulary, 4 is the tag that ends the terms.
SOURCES = [[10, 3, 21, 13, 4, 12, 13, 14], [15, 16]]
TARGETS = torch.tensor([[11, 12, 4, 21, 13], [4, 15, 16, 23, 22]])
WITH_ADDED_WEIGHTS = ["copy", "forcegen", "tssnmt", "vecconst"]
TERMS = [[10, 11, 3, 11, 12, 4, 14, 3, 21, 4], []]


@pytest.fixture(
    params=[
        "baseline",
        "template",
        "t5",
        "marian",
        *WITH_ADDED_WEIGHTS,
        *(f"{name} tracking" for name in WITH_ADDED_WEIGHTS),
    ]
)
def network(request, subwords):
    torch.manual_seed(0)
    name, _, tracks = request.param.partition(" ")
    if name in METHODS:
        network = build_network(METHODS[name], SHAPE, subwords, tracks=bool(tracks)).eval()
        network.gated_decoding = bool(tracks)  # As the paper has it, it is no part of training.
        return network
    folder = request.getfixturevalue(request.param)
    return Pretrained(folder, PretrainedVocabulary(folder, "", "")).eval()


@torch.no_grad()
def test_cached_steps_give_the_probabilities_of_training(network):
    source, terms = pad(SOURCES, network.pad), pad(TERMS, network.pad)
    decoder, order, steps = network.start(source, terms), torch.tensor([0, 1]), []
    for step in range(TARGETS.shape[1]):
        if step == 2:
            order = torch.tensor([1, 0])
            decoder.select(order, same_sources=False)
        log_probs = decoder.step(TARGETS[order, step - 1] if step else None)[order]
        assert torch.allclose(log_probs.exp().sum(dim=1), torch.ones(2), atol=1e-4)
        steps.append(log_probs.gather(1, TARGETS[:, step : step + 1]))
    assert torch.allclose(torch.cat(steps, dim=1).flatten(), network.score(source, TARGETS, terms)[0], atol=1e-4)


@torch.no_grad()
def test_padding_changes_nothing(network):
    together = network.score(pad(SOURCES, network.pad), TARGETS, pad(TERMS, network.pad))[0]
    alone = network.score(torch.tensor(SOURCES[1:]), TARGETS[1:])[0]
    assert torch.allclose(together[5:], alone, atol=1e-4)


def test_the_loss_and_its_gradient_are_those_of_torch():
    logits, gold = torch.randn(6, 9, requires_grad=True), torch.arange(6)
    likelihoods = Likelihoods.from_logits(logits, gold)
    ours = -0.9 * likelihoods.gold.mean() - 0.1 * likelihoods.mean.mean()
    theirs = torch.nn.functional.cross_entropy(logits, gold, label_smoothing=0.1)
    assert torch.allclose(ours, theirs)
    assert torch.allclose(*(torch.autograd.grad(loss, logits)[0] for loss in (ours, theirs)), atol=1e-6)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.3)(torch.ones(301, 333))
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(("name", "millions"), [("cpu", 2.6), ("base", 44.5), ("big", 252.5)])
def test_the_named_sizes_build(subwords, name, millions):
    with torch.device("meta"):
        network = Transformer(SHAPES[name], subwords)
    assert sum(weight.numel() for weight in network.parameters()) / 1e6 == pytest.approx(millions, rel=0.06)
