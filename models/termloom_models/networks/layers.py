"""The Transformer's layers, with normalisation before each block."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from termloom_models.networks.shape import Shape

KeysValues = tuple[Tensor, Tensor]
"""Each [rows, heads, positions, width of a head]."""


class Memory(NamedTuple):
    """What an attention looks at."""

    keys: Tensor
    values: Tensor
    mask: Tensor
    """[rows, 1, 1 or queries, positions]: true where there is something to see. Or a bias for the scores."""

    def seen(self) -> Tensor:
        """The mask, opened for a query that has nothing to see. Its result then means nothing, but is finite."""
        return self.mask | ~self.mask.any(dim=3, keepdim=True)

    def opened(self) -> "Memory":
        return self._replace(mask=self.seen())

    def before(self, other: "Memory") -> "Memory":
        """The two as one, under one softmax."""
        return Memory(*(torch.cat(pair, dim=axis) for *pair, axis in zip(self, other, (2, 2, 3), strict=True)))

    def select(self, rows: Tensor) -> "Memory":
        return Memory(*(tensor[rows] for tensor in self))


class Dropout(nn.Module):
    """Dropout that takes four decisions from each random number: on a CPU, drawing them is the cost."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, states: Tensor) -> Tensor:
        if not self.training or not self.rate or states.is_cuda:
            return functional.dropout(states, self.rate, self.training)
        bits = torch.empty(states.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None).view(torch.int16)
        kept = bits[: states.numel()].view(states.shape) >= round(self.rate * 2**16) - 2**15
        return states * kept.to(states.dtype).div_(1 - self.rate)


def _attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None, causal: bool) -> Tensor:
    """Attention written out. On a CPU, the fused kernel's backward pass is slow for short sentences."""
    scores = (queries @ keys.transpose(2, 3)).float() * queries.shape[3] ** -0.5
    if causal:
        mask = torch.ones(scores.shape[2:], dtype=torch.bool).tril()
    if mask is not None:
        scores = scores + mask if mask.is_floating_point() else scores.masked_fill(~mask, -torch.inf)
    return scores.softmax(dim=3).to(values.dtype) @ values


class Attention(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.query = nn.Linear(shape.width, shape.width)
        self.key_value = nn.Linear(shape.width, 2 * shape.width)
        self.output = nn.Linear(shape.width, shape.width)

    def split(self, states: Tensor) -> Tensor:
        return states.unflatten(2, (self.heads, -1)).transpose(1, 2)

    def project(self, states: Tensor) -> KeysValues:
        keys, values = self.key_value(states).chunk(2, dim=2)
        return self.split(keys), self.split(values)

    def forward(self, states: Tensor, memory: KeysValues, mask: Tensor | None, causal: bool = False) -> Tensor:
        queries = self.split(self.query(states))
        if self.training and not states.is_cuda:
            mixed = _attend(queries, *memory, mask, causal)
        else:
            mixed = functional.scaled_dot_product_attention(queries, *memory, mask, is_causal=causal)
        return self.output(mixed.transpose(1, 2).flatten(2))

    def remember(self, states: Tensor, mask: Tensor) -> Memory:
        return Memory(*self.project(states), mask)

    def read(self, states: Tensor, memory: Memory) -> Tensor:
        return self.forward(states, (memory.keys, memory.values), memory.mask)


def _feed_forward(shape: Shape) -> nn.Module:
    return nn.Sequential(
        nn.LayerNorm(shape.width),
        nn.Linear(shape.width, shape.feed_forward),
        nn.ReLU(),
        nn.Linear(shape.feed_forward, shape.width),
    )


class EncoderLayer(nn.Module):
    def __init__(self, shape: Shape, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(shape.width)
        self.attention = Attention(shape)
        self.feed_forward = _feed_forward(shape)
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, mask: Tensor, further: Memory | None = None) -> Tensor:
        normed = self.norm(states)
        memory = self.attention.remember(normed, mask)
        states = states + self.dropout(self.attention.read(normed, further.before(memory) if further else memory))
        return states + self.dropout(self.feed_forward(states))


@dataclass
class LayerCache:
    """A decoder layer's keys and values: of what was encoded, and of the target so far."""

    encoded: list[Memory]
    target: KeysValues | None = None
    marks: Tensor | None = None
    """Of the terms, for the positions that are being computed, if the network tracks them."""


class DecoderLayer(nn.Module):
    def __init__(self, shape: Shape, dropout: float) -> None:
        super().__init__()
        self.self_norm = nn.LayerNorm(shape.width)
        self.self_attention = Attention(shape)
        self.cross_norm = nn.LayerNorm(shape.width)
        self.cross_attention = Attention(shape)
        self.feed_forward = _feed_forward(shape)
        self.dropout = Dropout(dropout)

    def cross(self, normed: Tensor, cache: LayerCache) -> Tensor:
        return self.cross_attention.read(normed, cache.encoded[0])

    def forward(self, states: Tensor, cache: LayerCache) -> Tensor:
        """`states` is a whole target if the cache has none yet, and otherwise one further position."""
        normed = self.self_norm(states)
        keys, values = self.self_attention.project(normed)
        past = cache.target
        if past is not None:
            keys, values = torch.cat([past[0], keys], dim=2), torch.cat([past[1], values], dim=2)
        cache.target = keys, values
        states = states + self.dropout(self.self_attention(normed, cache.target, None, causal=past is None))
        states = states + self.dropout(self.cross(self.cross_norm(states), cache))
        return states + self.dropout(self.feed_forward(states))
