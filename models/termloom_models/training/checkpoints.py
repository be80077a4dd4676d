"""Checkpoints: the weights, the optimiser and the random state, in one safetensors file."""

import json
import logging
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from termloom_data.files import atomic_path
from termloom_models.training.distributed import process_rank
from termloom_models.training.optimisers import load_state, whole_state

log = logging.getLogger("termloom")
CHECKPOINT_FORMAT = 1


@dataclass
class Position:
    """How far training has come, and what it has seen."""

    step: int = 0
    epoch: int = 0
    """The turns done. An epoch has one for each stretch of the training set."""
    batch: int = 0
    """Batches done in this turn."""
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


def _crc(tensors: dict[str, Tensor], position: str) -> str:
    crc = zlib.crc32(position.encode())
    for name in sorted(tensors):
        crc = zlib.crc32(tensors[name].cpu().flatten().view(torch.uint8).numpy().data, crc)
    return str(crc)


def save_checkpoint(
    path: Path,
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    best: dict[str, Tensor],
    position: Position,
) -> None:
    """The best weights so far go into the same file, so that a crash can't part them from their score."""
    state = whole_state(optimiser)
    if process_rank():
        return
    tensors = {f"weights/{name}": weight.detach() for name, weight in _trained(network)}
    tensors |= {f"best/{name}": weight for name, weight in best.items()}
    for index, own in state.items():
        tensors |= {f"optimiser/{index}/{name}": value for name, value in own.items()}
    tensors["random/cpu"] = torch.get_rng_state()
    if torch.cuda.is_available():
        tensors["random/cuda"] = torch.cuda.get_rng_state()
    told = json.dumps(asdict(position))
    with atomic_path(path) as draft:
        save_file(tensors, draft, {"format": str(CHECKPOINT_FORMAT), "position": told, "crc": _crc(tensors, told)})


def resume(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer) -> tuple[Position, dict[str, Tensor]]:
    """Load the checkpoint, if there is one. Returns where to go on from, and the best weights so far."""
    if not path.exists():
        return Position(), {}
    groups: dict[str, dict[str, Tensor]] = {"weights": {}, "best": {}, "optimiser": {}, "random": {}}
    try:
        with safe_open(path, "pt") as file:
            facts, tensors = file.metadata(), {key: file.get_tensor(key).clone() for key in file.offset_keys()}
        if "crc" in facts and facts["crc"] != _crc(tensors, facts["position"]):
            raise ValueError("checksum")
        position = Position(**json.loads(facts["position"]))
        for key, tensor in tensors.items():
            group, _, name = key.partition("/")
            groups[group][name] = tensor
    except (SafetensorError, ValueError, KeyError, TypeError):
        log.warning("The checkpoint %s is damaged, so training starts again.", path)
        return Position(), {}
    set_weights(network, groups["weights"])
    state: dict[int, dict[str, Tensor]] = {}
    for key, value in groups["optimiser"].items():
        index, _, name = key.partition("/")
        state.setdefault(int(index), {})[name] = value
    load_state(optimiser, state)
    torch.set_rng_state(groups["random"]["cpu"])
    if "cuda" in groups["random"] and torch.cuda.is_available():
        torch.cuda.set_rng_state(groups["random"]["cuda"])
    log.info("Going on from the checkpoint at update %d", position.step)
    return position, groups["best"]
