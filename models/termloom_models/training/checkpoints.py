"""Checkpoints: the weights, the optimiser and the random state, in one safetensors file."""

import json
import logging
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from termloom_data.files import aside

log = logging.getLogger("termloom")
CHECKPOINT_FORMAT = 1


@dataclass
class Position:
    """How far training has come, and what it has seen."""

    step: int = 0
    epoch: int = 0
    batch: int = 0
    """Batches done in this epoch."""
    seconds: float = 0.0
    losses: list[dict[str, float]] = field(default_factory=list)
    validations: list[dict[str, Any]] = field(default_factory=list)


def _trained(network: nn.Module) -> list[tuple[str, Tensor]]:
    return [(name, weight) for name, weight in network.named_parameters() if weight.requires_grad]


def weights_of(network: nn.Module) -> dict[str, Tensor]:
    """A copy of the weights that are trained, with a tied tensor once."""
    return {name: weight.detach().to("cpu", copy=True) for name, weight in _trained(network)}


@torch.no_grad()
def set_weights(network: nn.Module, weights: dict[str, Tensor]) -> None:
    for name, weight in _trained(network):
        weight.copy_(weights[name])


def save_checkpoint(
    path: Path,
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    best: dict[str, Tensor],
    position: Position,
) -> None:
    """The best weights so far go into the same file, so that a crash can't part them from their score."""
    tensors = {f"weights/{name}": weight.detach() for name, weight in _trained(network)}
    tensors |= {f"best/{name}": weight for name, weight in best.items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{index}/{name}": value for name, value in state.items()}
    tensors["random/cpu"] = torch.get_rng_state()
    if torch.cuda.is_available():
        tensors["random/cuda"] = torch.cuda.get_rng_state()
    with aside(path) as draft:
        save_file(tensors, draft, {"format": str(CHECKPOINT_FORMAT), "position": json.dumps(asdict(position))})


def resume(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer) -> tuple[Position, dict[str, Tensor]]:
    """Load the checkpoint, if there is one. Returns where to go on from, and the best weights so far."""
    if not path.exists():
        return Position(), {}
    groups: dict[str, dict[str, Tensor]] = {"weights": {}, "best": {}, "optimiser": {}, "random": {}}
    try:
        with safe_open(path, "pt") as file:
            position = Position(**json.loads(file.metadata()["position"]))
            for key in file.offset_keys():
                group, _, name = key.partition("/")
                groups[group][name] = file.get_tensor(key).clone()
    except (SafetensorError, ValueError, KeyError, TypeError):
        log.warning("The checkpoint %s is damaged, so training starts again.", path)
        return Position(), {}
    set_weights(network, groups["weights"])
    state: dict[int, dict[str, Tensor]] = {}
    for key, value in groups["optimiser"].items():
        index, _, name = key.partition("/")
        state.setdefault(int(index), {})[name] = value
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    torch.set_rng_state(groups["random"]["cpu"])
    if "cuda" in groups["random"] and torch.cuda.is_available():
        torch.cuda.set_rng_state(groups["random"]["cuda"])
    log.info("Going on from the checkpoint at update %d", position.step)
    return position, groups["best"]
