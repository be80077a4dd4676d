"""The Transformer's layers, with normalisation before each block. States are [rows, positions, width]."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from termloom_models.networks.shape import Shape


class KeyValues(NamedTuple):
    """The keys and values that an attention reads, each [rows, heads, positions, width of a head]."""

    keys: Tensor
    values: Tensor
    mask: Tensor
    """[rows, 1, 1 or queries, positions]: true where a query may attend. A float mask is added to the scores."""

    def never_empty(self) -> Self:
        """Let a query that may attend to nothing attend to all. Its result then means nothing, but is finite."""
        return self._replace(mask=self.mask | ~self.mask.any(dim=3, keepdim=True))

    def followed_by(self, other: "KeyValues") -> "KeyValues":
        """Join the positions of the two, so that one softmax covers them all."""
        return KeyValues(*(torch.cat(pair, dim=axis) for *pair, axis in zip(self, other, (2, 2, 3), strict=True)))

    def select(self, rows: Tensor) -> "KeyValues":
        return KeyValues(*(tensor[rows] for tensor in self))


class Dropout(nn.Dropout):
    """Dropout that takes four decisions from each random number, because drawing them is slow on a CPU."""

    def forward(self, states: Tensor) -> Tensor:
        if not self.training or not self.p or states.is_cuda:
            return super().forward(states)
        bits = torch.empty(states.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None).view(torch.int16)
        kept = bits[: states.numel()].view(states.shape) >= round(self.p * 2**16) - 2**15
        return states * kept.to(states.dtype).div_(1 - self.p)


def _attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None, is_causal: bool) -> Tensor:
    """Compute attention without torch's fused kernel, whose backward pass is slow for short sentences on a CPU."""
    scores = (queries @ keys.transpose(2, 3)).float() * queries.shape[3] ** -0.5  # [rows, heads, queries, keys]
    if is_causal:
        mask = torch.ones(scores.shape[2:], dtype=torch.bool).tril()
    if mask is not None:
        scores = scores + mask if mask.is_floating_point() else scores.masked_fill(~mask, -torch.inf)
    return scores.softmax(dim=3).to(values.dtype) @ values


def split_heads(states: Tensor, heads: int) -> Tensor:
    return states.unflatten(2, (heads, -1)).transpose(1, 2)  # [rows, heads, positions, width of a head]


class Attention(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.query = nn.Linear(shape.width, shape.width)
        self.key_value = nn.Linear(shape.width, 2 * shape.width)
        self.output = nn.Linear(shape.width, shape.width)

    def project(self, states: Tensor) -> tuple[Tensor, Tensor]:
        keys, values = self.key_value(states).chunk(2, dim=2)
        return split_heads(keys, self.heads), split_heads(values, self.heads)

    def key_values(self, states: Tensor, mask: Tensor) -> KeyValues:
        return KeyValues(*self.project(states), mask)

    def forward(
        self, states: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None = None, causal: bool = False
    ) -> Tensor:
        attend = _attend if self.training and not states.is_cuda else functional.scaled_dot_product_attention
        mixed = attend(split_heads(self.query(states), self.heads), keys, values, mask, is_causal=causal)
        return self.output(mixed.transpose(1, 2).flatten(2))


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

    def forward(self, states: Tensor, mask: Tensor, terms: KeyValues | None = None) -> Tensor:
        normed = self.norm(states)
        source = self.attention.key_values(normed, mask)
        states = states + self.dropout(self.attention(normed, *(terms.followed_by(source) if terms else source)))
        return states + self.dropout(self.feed_forward(states))


@dataclass
class LayerCache:
    """A decoder layer's keys and values: of the encoder's outputs, and of the target so far."""

    encoded: list[KeyValues]
    target: tuple[Tensor, Tensor] | None = None
    marks: Tensor | None = None
    """The `Tracker`'s marks for the positions that are being computed, if the network tracks terms."""


class DecoderLayer(nn.Module):
    """A decoder layer. A subclass overrides `cross` to attend to terms, and follows their marks if it `tracks`."""

    def __init__(self, shape: Shape, dropout: float, tracks: bool = False) -> None:
        super().__init__()
        self.self_norm = nn.LayerNorm(shape.width)
        self.self_attention = Attention(shape)
        self.cross_norm = nn.LayerNorm(shape.width)
        self.cross_attention = Attention(shape)
        self.feed_forward = _feed_forward(shape)
        self.dropout = Dropout(dropout)

    def cross(self, normed: Tensor, cache: LayerCache) -> Tensor:
        return self.cross_attention(normed, *cache.encoded[0])

    def forward(self, states: Tensor, cache: LayerCache) -> Tensor:
        """Compute a whole target if the cache has none yet, and otherwise one further position."""
        normed = self.self_norm(states)
        keys, values = self.self_attention.project(normed)
        past = cache.target
        if past is not None:
            keys, values = torch.cat([past[0], keys], dim=2), torch.cat([past[1], values], dim=2)
        cache.target = keys, values
        states = states + self.dropout(self.self_attention(normed, keys, values, causal=past is None))
        states = states + self.dropout(self.cross(self.cross_norm(states), cache))
        return states + self.dropout(self.feed_forward(states))
