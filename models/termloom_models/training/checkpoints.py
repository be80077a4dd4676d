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
from termloom_models.training.optimisers import gather_state, load_state

log = logging.getLogger("termloom")
CHECKPOINT_FORMAT = 1


@dataclass
class Position:
    """How far training has come, and its curves so far. Checkpoints and `curve.json` store these fields."""

    step: int = 0
    epoch: int = 0
    """The number of chunks done, which is the number of epochs only if the training set is one chunk."""
    batch: int = 0
    """The number of batches done in the current chunk."""
    seconds: float = 0.0
    losses: list[dict[str, float]] = field(default_factory=list)
    validations: list[dict[str, Any]] = field(default_factory=list)


def _trainable(network: nn.Module) -> dict[str, Tensor]:
    return {name: weight.detach() for name, weight in network.named_parameters() if weight.requires_grad}


def weights_of(network: nn.Module) -> dict[str, Tensor]:
    """Return a copy of the trainable weights. A tied tensor is in it once."""
    return {name: weight.to("cpu", copy=True) for name, weight in _trainable(network).items()}


def set_weights(network: nn.Module, weights: dict[str, Tensor]) -> None:
    for name, weight in _trainable(network).items():
        weight.copy_(weights[name])


def _checksum(tensors: dict[str, Tensor], position: str) -> str:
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
    """Write a checkpoint. Every process must call this, and the first one writes.

    The best weights so far go into the same file, so that a crash can't separate them from their score.
    """
    groups = {"weights": _trainable(network), "best": best, "optimiser": gather_state(optimiser)}
    if process_rank():
        return
    tensors = {f"{group}/{name}": tensor for group, members in groups.items() for name, tensor in members.items()}
    tensors["random/cpu"] = torch.get_rng_state()
    if torch.cuda.is_available():
        tensors["random/cuda"] = torch.cuda.get_rng_state()
    text = json.dumps(asdict(position))
    with atomic_path(path) as draft:
        save_file(
            tensors, draft, {"format": str(CHECKPOINT_FORMAT), "position": text, "crc": _checksum(tensors, text)}
        )


def resume(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer) -> tuple[Position, dict[str, Tensor]]:
    """Load the checkpoint, if there is a sound one. Return its position and the best weights so far."""
    if not path.exists():
        return Position(), {}
    groups: dict[str, dict[str, Tensor]] = {"weights": {}, "best": {}, "optimiser": {}, "random": {}}
    try:
        with safe_open(path, "pt") as file:
            metadata, tensors = file.metadata(), {key: file.get_tensor(key).clone() for key in file.offset_keys()}
        if "crc" in metadata and metadata["crc"] != _checksum(tensors, metadata["position"]):
            raise ValueError("checksum")
        position = Position(**json.loads(metadata["position"]))
        for key, tensor in tensors.items():
            group, _, name = key.partition("/")
            groups[group][name] = tensor
    except (SafetensorError, ValueError, KeyError, TypeError):
        log.warning("The checkpoint %s is damaged, so training starts again.", path)
        return Position(), {}
    set_weights(network, groups["weights"])
    load_state(optimiser, groups["optimiser"])
    torch.set_rng_state(groups["random"]["cpu"])
    if "cuda" in groups["random"] and torch.cuda.is_available():
        torch.cuda.set_rng_state(groups["random"]["cuda"])
    log.info("Going on from the checkpoint at update %d", position.step)
    return position, groups["best"]
