"""Batches of similar lengths, under a budget of tokens."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch


def token_batches(lengths: Sequence[int], budget: int, order: Sequence[int] | None = None) -> list[list[int]]:
    """Group indices so that a batch, padded, has at most `budget` tokens. A longer item stands alone.

    Items of equal length keep their places in `order`.
    """
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)) if order is None else order, key=lengths.__getitem__):
        if batches and (len(batches[-1]) + 1) * lengths[index] <= budget:
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches


def pad(rows: Sequence[Sequence[int]], value: int, device: "torch.device | None" = None) -> "torch.Tensor":
    """Return the rows as a tensor [rows, longest], filled up on the right with `value`."""
    import torch

    width = max(map(len, rows))
    return torch.tensor([[*row, *[value] * (width - len(row))] for row in rows], dtype=torch.long, device=device)
