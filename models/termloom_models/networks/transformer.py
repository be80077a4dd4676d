"""Our Transformer. One embedding table serves the source, the target and the output."""

from pathlib import Path

import torch
from safetensors.torch import load_model, save_model
from torch import Tensor, nn
from torch.nn import functional

from termloom_models.networks.layers import DecoderLayer, Dropout, EncoderLayer, LayerCache
from termloom_models.networks.likelihood import gold_and_mean
from termloom_models.networks.network import Likelihoods, Network
from termloom_models.networks.pointer import Pointer, mix
from termloom_models.settings import Shape
from termloom_models.vocabulary import DIVIDER, Vocabulary

_WEIGHTS = "model.safetensors"
_TERM_POSITIONS = 1000
"""Terms before a sentence count from here, so that the sentence has the positions it would have without them."""
_NOT_YET = 1 << 30


def _sinusoids(places: Tensor, width: int) -> Tensor:
    angles = places[..., None] * 10000 ** (-torch.arange(0, width, 2, device=places.device) / width)
    return torch.cat([angles.sin(), angles.cos()], dim=-1)


def _from_origin(indices: Tensor, origin: Tensor) -> Tensor:
    """Positions [rows, tokens] that count from each row's origin [rows]. What stands before it is set apart."""
    return torch.where(indices >= origin[:, None], indices - origin[:, None], indices + _TERM_POSITIONS)


class Transformer(Network):
    def __init__(self, shape: Shape, vocabulary: Vocabulary, copies: bool, dropout: float = 0.0) -> None:
        super().__init__()
        self.width = shape.width
        self.pad, self.end = vocabulary.pad, vocabulary.end
        self.divider = vocabulary.tags[DIVIDER]
        self.embedding = nn.Embedding(vocabulary.size, shape.width)
        nn.init.normal_(self.embedding.weight, std=shape.width**-0.5)
        self.dropout = Dropout(dropout)
        self.encoder = nn.ModuleList(EncoderLayer(shape, dropout) for _ in range(shape.encoder_layers))
        self.encoder_norm = nn.LayerNorm(shape.width)
        self.decoder = nn.ModuleList(DecoderLayer(shape, dropout) for _ in range(shape.decoder_layers))
        self.decoder_norm = nn.LayerNorm(shape.width)
        self.pointer = Pointer(shape.width) if copies else None

    def embed(self, tokens: Tensor, places: Tensor) -> Tensor:
        return self.dropout(self.embedding(tokens) * self.width**0.5 + _sinusoids(places, self.width))

    def logits(self, states: Tensor) -> Tensor:
        return functional.linear(states, self.embedding.weight)

    def start(self, source: Tensor) -> "TransformerDecoder":
        mask = (source != self.pad)[:, None, None, :]
        places = torch.arange(source.shape[1], device=source.device)
        if self.pointer:
            places = _from_origin(places, ((source == self.divider) * (places + 1)).amax(dim=1))
        states = self.embed(source, places)
        for layer in self.encoder:
            states = layer(states, mask)
        return TransformerDecoder(self, source, self.encoder_norm(states), mask)

    def score(self, source: Tensor, target: Tensor) -> Likelihoods:
        decoder = self.start(source)
        written = functional.pad(target[:, :-1], (1, 0), value=self.end)
        states = decoder.advance(written)
        real = target != self.pad
        generated, mean = gold_and_mean(self.logits(states[real]), target[real])
        gold = generated
        if self.pointer:
            attention, gate = self.pointer(states, written, *decoder.pointed_at, decoder.mask)
            copied = (attention * (target[:, :, None] == source[:, None, :])).sum(dim=2)
            gold = mix(generated, copied[real], gate[real])
        return Likelihoods(gold, generated, mean)

    def save(self, folder: Path) -> None:
        save_model(self, str(folder / _WEIGHTS))

    def load(self, folder: Path) -> None:
        load_model(self, folder / _WEIGHTS)


class TransformerDecoder:
    """An encoded batch, and the keys and values of what has been written so far."""

    def __init__(self, network: Transformer, source: Tensor, memory: Tensor, mask: Tensor) -> None:
        self.network = network
        self.mask = mask
        self.caches = [LayerCache(layer.cross_attention.project(memory)) for layer in network.decoder]  # type: ignore[operator, union-attr]
        self.pointed_at: tuple[Tensor, ...] = (
            (source, memory, network.pointer.key(memory)) if network.pointer else ()
        )
        self.position = 0
        self.origin = torch.full((len(source),), _NOT_YET, device=source.device)
        """Where each row's forced prefix ended."""

    def advance(self, tokens: Tensor) -> Tensor:
        places = torch.arange(self.position, self.position + tokens.shape[1], device=tokens.device)
        if self.network.pointer:
            self.origin = self.origin.minimum(
                torch.where(tokens == self.network.divider, places, _NOT_YET).amin(dim=1)
            )
            places = _from_origin(places, self.origin)
        states = self.network.embed(tokens, places)
        self.position += tokens.shape[1]
        for layer, cache in zip(self.network.decoder, self.caches, strict=True):
            states = layer(states, cache, self.mask)
        return self.network.decoder_norm(states)

    def step(self, tokens: Tensor | None) -> Tensor:
        if tokens is None:
            tokens = torch.full((len(self.mask),), self.network.end, device=self.mask.device)
        states = self.advance(tokens[:, None])
        generated = self.network.logits(states[:, 0]).log_softmax(dim=1, dtype=torch.float32)
        if not self.network.pointer or not self.pointed_at:
            return generated
        attention, gate = self.network.pointer(states, tokens[:, None], *self.pointed_at, self.mask)
        copied = torch.zeros_like(generated).scatter_add_(1, self.pointed_at[0], attention[:, 0])
        return mix(generated, copied, gate)

    def select(self, rows: Tensor, same_sources: bool) -> None:
        self.origin = self.origin[rows]
        for cache in self.caches:
            if cache.target:
                cache.target = cache.target[0][rows], cache.target[1][rows]
            if not same_sources:
                cache.source = cache.source[0][rows], cache.source[1][rows]
        if not same_sources:
            self.mask = self.mask[rows]
            self.pointed_at = tuple(tensor[rows] for tensor in self.pointed_at)
