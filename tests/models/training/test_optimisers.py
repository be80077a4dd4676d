import pytest
import torch
from torch import nn

from termloom_models.training.loop import update
from termloom_models.training.optimisers import gather_state, load_state, make_optimiser, merge_groups


def start(name, merged):
    torch.manual_seed(0)
    network = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 3))
    scales = zip(network.parameters(), (0.02, 10, 1, 0.3), strict=True)
    groups = [{"params": [weight], "scale": scale} for weight, scale in scales]
    return network, make_optimiser(name, network, [merge_groups(groups)] if merged else groups)


def train(network, optimiser, steps):
    for step in steps:
        network(torch.randn(5, 4, generator=torch.Generator().manual_seed(step))).square().sum().backward()
        update(network, optimiser, 0.01)


@pytest.mark.parametrize("name", ["adam", "muon"])
def test_merged_groups_go_on_from_a_checkpoint_as_separate_ones_do(name):
    (network, optimiser), (other, merged) = start(name, merged=False), start(name, merged=True)
    train(network, optimiser, range(3))
    other.load_state_dict(network.state_dict())
    load_state(merged, {key: tensor.clone() for key, tensor in gather_state(optimiser).items()})
    train(network, optimiser, range(3, 10))
    train(other, merged, range(3, 10))
    assert len(merged.param_groups) == 1
    torch.testing.assert_close(other.state_dict(), network.state_dict(), atol=2e-6, rtol=0)
