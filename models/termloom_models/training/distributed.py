"""Distributed training: a group of processes that train one network. All of it also works in one process."""

import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

LossFunction = Callable[[Sequence[Any]], tuple[Tensor, Tensor]]
"""From a batch to its loss and the log-probability of each right answer."""
_TIMEOUT = timedelta(hours=6)
"""It is long because the other processes wait while the first one validates."""


def world_size() -> int:
    return dist.get_world_size() if dist.is_initialized() else 1


def process_rank() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


@contextmanager
def process_group(store_file: Path) -> Iterator[None]:
    """Join the group of processes that torchrun started.

    They find each other through a file, because a TCP store would listen on every network interface.
    """
    if cuda := torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    rank, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    dist.init_process_group(
        "cpu:gloo,cuda:nccl" if cuda else "gloo",
        store=dist.FileStore(str(store_file), size),
        timeout=_TIMEOUT,
        rank=rank,
        world_size=size,
    )
    yield
    dist.barrier()
    dist.destroy_process_group()


def sum_over_processes(*values: float) -> list[float]:
    totals = torch.tensor(values, dtype=torch.float64)
    if world_size() > 1:
        dist.all_reduce(totals)
    return totals.tolist()


class _LossModule(nn.Module):
    """A loss function as a module, because DDP only follows a module's `forward`."""

    def __init__(self, network: nn.Module, loss: LossFunction) -> None:
        super().__init__()
        self.network, self.forward = network, loss


def distribute(network: nn.Module, loss: LossFunction) -> nn.Module:
    """Return a module that computes the loss, and whose gradients are averaged over the processes."""
    module = _LossModule(network, loss)
    # A batch with no terms leaves some weights unused.
    return DistributedDataParallel(module, find_unused_parameters=True) if world_size() > 1 else module


def accumulate_gradients(module: nn.Module, batches: Sequence[Sequence[Any]], seed: str | None) -> list[Tensor]:
    """Compute the mean gradient of one update's batches, which the processes share out among themselves.

    `module` comes from `distribute`. With a seed, a batch has the same dropout in whichever process it runs.
    Return the log-probabilities of this process's batches.
    """
    numbers, log_probs = range(process_rank(), len(batches), world_size()), []
    if not numbers:  # The others would wait for this process for ever.
        (module(batches[0])[0] * 0).backward()
    for number in numbers:
        if seed:
            torch.manual_seed(zlib.crc32(f"{seed} {number}".encode()))
        keep_local = number != numbers[-1]  # The processes exchange gradients once, after their last batch.
        with module.no_sync() if keep_local and isinstance(module, DistributedDataParallel) else nullcontext():
            loss, batch_log_probs = module(batches[number])
            (loss * (world_size() / len(batches))).backward()
        log_probs.append(batch_log_probs)
    return log_probs
