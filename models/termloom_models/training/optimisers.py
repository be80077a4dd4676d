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
"""The usual root mean square of Adam's updates. Muon's are scaled to it, so one learning rate suits both."""


def orthogonalise(matrices: Tensor) -> Tensor:
    """Bring the singular values of each matrix near 1, by Newton-Schulz iteration.

    The shape is [count, rows, columns], with no more rows than columns.
    """
    a, b, c = _NEWTON_SCHULZ
    matrices = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-12)
    matrices = matrices.to(best_dtype(matrices.device))
    for _ in range(_ITERATIONS):
        gram = matrices @ matrices.mT
        matrices = torch.baddbmm(matrices, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), matrices, beta=a)
    return matrices.float()


class Muon(torch.optim.Adam):
    """Orthogonalised momentum for the linear layers, and Adam for the rest.

    The Muon in torch computes in bf16 on every processor, which is many times slower where bf16 is emulated.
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
        weight.grad = None  # Adam then skips this weight.
        return gradient.lerp_(state["momentum"].lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            by_shape = defaultdict(list)
            for weight in group["params"]:
                if id(weight) in self._matrices and weight.grad is not None:
                    direction = self._direction(weight)
                    if weight.shape[0] > weight.shape[1]:
                        weight, direction = weight.T, direction.T
                    by_shape[weight.shape].append((weight, direction))
            for shape, pairs in by_shape.items():
                updates = orthogonalise(torch.stack([direction for _, direction in pairs]))
                for (weight, _), update in zip(pairs, updates, strict=True):
                    weight.sub_(update, alpha=group["lr"] * _ADAM_SIZE * shape[1] ** 0.5)
        super().step()


def merge_groups(groups: list[dict[str, Any]]) -> dict[str, Any]:
    """Return one parameter group that `take_step` moves as it would move these.

    Adam launches its kernels for each group, and a pretrained model has a group for each tensor. The merged group
    has the highest rate, and `excess` is the share of the step that each weight gives back. The weights keep their
    order, so a checkpoint suits both forms.
    """
    scale = max(group["scale"] for group in groups)
    return {
        "params": [weight for group in groups for weight in group["params"]],
        "scale": scale,
        "excess": [1 - group["scale"] / scale for group in groups for _ in group["params"]],
    }


@torch.no_grad()
def take_step(optimiser: torch.optim.Optimizer, rate: float) -> None:
    """Take one step, in which each group's learning rate is `rate` times its `scale`."""
    for group in optimiser.param_groups:
        group["lr"] = rate * group["scale"]
    merged = [group for group in optimiser.param_groups if "excess" in group]
    before = [torch._foreach_mul(group["params"], 1.0) for group in merged]  # Copies, made in one call.
    optimiser.step()
    for group, weights in zip(merged, before, strict=True):
        torch._foreach_lerp_(group["params"], weights, group["excess"])


def make_optimiser(name: str, network: nn.Module, groups: list[dict[str, Any]]) -> torch.optim.Optimizer:
    """Make the optimiser. Of several processes, each holds one shard of its state (ZeRO stage 1)."""

    def make(shard: list[dict[str, Any]]) -> torch.optim.Optimizer:
        return Muon(network, shard) if name == "muon" else torch.optim.Adam(shard, **_ADAM)

    if len(groups) > 1 and groups[0]["params"][0].is_cuda:
        groups = [merge_groups(groups)]
    if world_size() == 1:
        return make(groups)
    from torch.distributed.optim import ZeroRedundancyOptimizer

    return ZeroRedundancyOptimizer(groups, cast(type[torch.optim.Optimizer], make))


def gather_state(optimiser: torch.optim.Optimizer) -> dict[str, Tensor]:
    """Return the state of all shards, with keys such as `3/exp_avg` for weight number 3.

    Every process must call this, and only the first gets the state.
    """
    if hasattr(optimiser, "consolidate_state_dict"):
        optimiser.consolidate_state_dict()
    state = {} if process_rank() else optimiser.state_dict()["state"]
    return {f"{number}/{name}": tensor for number, tensors in state.items() for name, tensor in tensors.items()}


def _weight_ids(optimiser: torch.optim.Optimizer) -> list[int]:
    return [id(weight) for group in optimiser.param_groups for weight in group["params"]]


def load_state(optimiser: torch.optim.Optimizer, state: dict[str, Tensor]) -> None:
    """Load this process's shard of a state from `gather_state`, however many processes saved it."""
    local: torch.optim.Optimizer = getattr(optimiser, "optim", optimiser)
    ids, by_id = _weight_ids(optimiser), defaultdict[int, dict[str, Tensor]](dict)
    for key, tensor in state.items():
        number, _, name = key.partition("/")
        by_id[ids[int(number)]][name] = tensor
    shard = {number: by_id[weight] for number, weight in enumerate(_weight_ids(local)) if weight in by_id}
    local.load_state_dict(local.state_dict() | {"state": shard})
