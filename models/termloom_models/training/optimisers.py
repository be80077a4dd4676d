"""Adam, as in both papers, and Muon (Jordan et al.), with which a small network learns more in an epoch."""

from collections import defaultdict
from typing import Any, cast

import torch
from torch import Tensor, nn

from termloom_data.encoders.hardware import best_dtype
from termloom_models.training.distributed import process_rank, world_size

_ADAM: dict[str, Any] = {"betas": (0.9, 0.98), "eps": 1e-9, "fused": True}
_MOMENTUM = 0.9
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
_ITERATIONS = 4
_ADAM_SIZE = 0.2
"""The usual root mean square of Adam's updates. With Muon's of that size, one learning rate suits both."""


def orthogonalise(matrices: Tensor) -> Tensor:
    """[count, rows, columns], with no more rows than columns: the same directions, with singular values near 1."""
    a, b, c = _NEWTON_SCHULZ
    matrices = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-12)
    matrices = matrices.to(best_dtype(matrices.device))
    for _ in range(_ITERATIONS):
        gram = matrices @ matrices.mT
        matrices = torch.baddbmm(matrices, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), matrices, beta=a)
    return matrices.float()


class Muon(torch.optim.Adam):
    """Orthogonalised momentum for the linear layers, and Adam for the rest.

    torch's own Muon computes in bf16 on any processor, which is many times slower where that is emulated.
    """

    def __init__(self, network: nn.Module, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, **_ADAM)
        layers = (module for module in network.modules() if isinstance(module, nn.Linear))
        self._matrices = {id(layer.weight) for layer in layers if layer.out_features > 2}

    def _direction(self, weight: Tensor) -> Tensor:
        state, gradient = self.state[weight], weight.grad
        assert gradient is not None
        if not state:
            state |= {"step": torch.zeros((), device=weight.device), "momentum": torch.zeros_like(weight)}
        weight.grad = None  # So that Adam passes over it.
        return gradient.lerp_(state["momentum"].lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            alike = defaultdict(list)
            for weight in group["params"]:
                if id(weight) in self._matrices and weight.grad is not None:
                    pair = weight, self._direction(weight)
                    wide = pair if weight.shape[0] <= weight.shape[1] else (pair[0].T, pair[1].T)
                    alike[wide[0].shape].append(wide)
            for shape, pairs in alike.items():
                updates = orthogonalise(torch.stack([direction for _, direction in pairs]))
                for (weight, _), update in zip(pairs, updates, strict=True):
                    weight.sub_(update, alpha=group["lr"] * _ADAM_SIZE * shape[1] ** 0.5)
        super().step()


def make_optimiser(name: str, network: nn.Module, groups: list[dict[str, Any]]) -> torch.optim.Optimizer:
    """In a team, each process holds the state of its share of the weights, and updates those."""

    def make(own: list[dict[str, Any]]) -> torch.optim.Optimizer:
        return Muon(network, own) if name == "muon" else torch.optim.Adam(own, **_ADAM)

    if world_size() == 1:
        return make(groups)
    from torch.distributed.optim import ZeroRedundancyOptimizer

    return ZeroRedundancyOptimizer(groups, cast(type[torch.optim.Optimizer], make))


def whole_state(optimiser: torch.optim.Optimizer) -> dict[int, dict[str, Tensor]]:
    """For each weight's number. A whole team must ask, and only its first process gets it."""
    if hasattr(optimiser, "consolidate_state_dict"):
        optimiser.consolidate_state_dict()
    return {} if process_rank() else dict(optimiser.state_dict()["state"])


def load_state(optimiser: torch.optim.Optimizer, state: dict[int, dict[str, Tensor]]) -> None:
    """Each process of a team takes its share, whatever team saved it."""
    own: torch.optim.Optimizer = getattr(optimiser, "optim", optimiser)
    every, mine = ([id(w) for group in some.param_groups for w in group["params"]] for some in (optimiser, own))
    by_weight = {every[number]: values for number, values in state.items()}
    shard = {number: by_weight[weight] for number, weight in enumerate(mine) if weight in by_weight}
    own.load_state_dict(own.state_dict() | {"state": shard})
