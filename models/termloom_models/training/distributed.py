"""The processes that train one network together. A process by itself is a team of one."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

_PATIENCE = timedelta(hours=6)
"""The others wait while the first process validates."""


def world_size() -> int:
    return dist.get_world_size() if dist.is_initialized() else 1


def process_rank() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


@contextmanager
def joined(meeting: Path) -> Iterator[None]:
    """In a process that torchrun started. They meet through a file, as a TCP store listens on every interface."""
    if cuda := torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    place: dict[str, Any] = {"rank": int(os.environ["RANK"]), "world_size": int(os.environ["WORLD_SIZE"])}
    store = dist.FileStore(str(meeting), place["world_size"])
    dist.init_process_group("cpu:gloo,cuda:nccl" if cuda else "gloo", store=store, timeout=_PATIENCE, **place)
    yield
    dist.barrier()
    dist.destroy_process_group()


def summed(*values: float) -> list[float]:
    """Over the team."""
    totals = torch.tensor(values, dtype=torch.float64)
    if world_size() > 1:
        dist.all_reduce(totals)
    return totals.tolist()


class _Loss(nn.Module):
    """DDP follows a module's `forward`, and a network's loss is computed through other methods."""

    def __init__(self, network: nn.Module, loss: Callable[[Any], tuple[Tensor, Tensor]]) -> None:
        super().__init__()
        self.network, self.loss = network, loss

    def forward(self, batch: object) -> tuple[Tensor, Tensor]:
        return self.loss(batch)


class SharedLoss:
    """A loss whose gradients are averaged over the team."""

    def __init__(self, network: nn.Module, loss: Callable[[Any], tuple[Tensor, Tensor]]) -> None:
        self._module: nn.Module = _Loss(network, loss)
        if world_size() > 1:  # A batch with no terms leaves some weights unused.
            self._module = DistributedDataParallel(self._module, find_unused_parameters=True)

    def __call__(self, batch: object) -> tuple[Tensor, Tensor]:
        loss, right = self._module(batch)
        return loss, right

    def unshared(self) -> AbstractContextManager[object]:
        """Gradients add up in each process, until a pass outside of this shares them."""
        return self._module.no_sync() if isinstance(self._module, DistributedDataParallel) else nullcontext()
