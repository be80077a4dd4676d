"""Our Transformer. One embedding table serves the source, the target and the output."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_model, save_model
from torch import Tensor, nn
from torch.nn import functional

from termloom_models.networks.layers import DecoderLayer, Dropout, EncoderLayer, KeyValues, LayerCache
from termloom_models.networks.network import Likelihoods, Network
from termloom_models.networks.pointer import Pointer, mix
from termloom_models.networks.shape import Shape
from termloom_models.networks.tracking import Tracker, split_sides
from termloom_models.vocab.vocabulary import DIVIDER, OPENING, Vocabulary

_WEIGHTS = "model.safetensors"
_TERM_POSITIONS = 1000
"""The first position of the terms before a sentence. The sentence has the positions it would have without them."""
_NO_ORIGIN_YET = 1 << 30


def sinusoids(places: Tensor, width: int) -> Tensor:
    angles = places[..., None] * 10000 ** (-torch.arange(0, width, 2, device=places.device) / width)
    return torch.cat([angles.sin(), angles.cos()], dim=-1)


def _from_origin(indices: Tensor, origin: Tensor) -> Tensor:
    """Return positions [rows, tokens] that count from each row's origin [rows]. Tokens before it are terms."""
    return torch.where(indices >= origin[:, None], indices - origin[:, None], indices + _TERM_POSITIONS)


class Transformer(Network):
    """The encoder-decoder that is trained from scratch. With `copies` it has ForceGen's copy mechanism.

    `divided` says, for the source and the target, whether terms may stand before the sentence, up to a divider.
    With `tracks`, its attention to the terms is told which are under way and which are met.
    """

    layer_type = DecoderLayer

    def __init__(
        self,
        shape: Shape,
        vocabulary: Vocabulary,
        dropout: float = 0.0,
        *,
        copies: bool = False,
        divided: tuple[bool, bool] = (False, False),
        tracks: bool = False,
    ) -> None:
        super().__init__()
        self.tracks = tracks
        self.width = shape.width
        self.pad, self.end, self.tags = vocabulary.pad, vocabulary.end, vocabulary.tags
        self.divider = vocabulary.tags[DIVIDER]
        self.divided_source, self.divided_target = divided
        self.embedding = nn.Embedding(vocabulary.size, shape.width)
        nn.init.normal_(self.embedding.weight, std=shape.width**-0.5)
        self.dropout = Dropout(dropout)
        self.encoder = nn.ModuleList(EncoderLayer(shape, dropout) for _ in range(shape.encoder_layers))
        self.encoder_norm = nn.LayerNorm(shape.width)
        self.decoder = nn.ModuleList(self.layer_type(shape, dropout, tracks) for _ in range(shape.decoder_layers))
        self.decoder_norm = nn.LayerNorm(shape.width)
        self.pointer = Pointer(shape.width, tracks) if copies else None

    def tracker(self, terms: Tensor, packed: bool = False) -> Tracker:
        sources, targets = split_sides(terms, self.pad, self.tags[OPENING], self.divider)
        return Tracker(*((sources.packed(), targets.packed()) if packed else (sources, targets)), self.divider)

    def layer_marks(self, tracker: Tracker, marks: Tensor) -> Tensor | None:
        """Return the tracker's marks in the form that the decoder's layers take, or None if they take none."""
        return None

    @torch.no_grad()
    def inherit(self, baseline: "Transformer") -> None:
        """Take a trained baseline's weights. It only learned to avoid the tags, so those are drawn anew."""
        self.load_state_dict(baseline.state_dict(), strict=False)
        table = self.embedding.weight
        spread = table[self.tags[-1] + 1 :].std(dim=0)
        table[list(self.tags)] = spread * torch.randn(len(self.tags), self.width, device=table.device)

    def embed(self, tokens: Tensor, places: Tensor) -> Tensor:
        return self.dropout(self.embedding(tokens) * self.width**0.5 + sinusoids(places, self.width))

    def logits(self, states: Tensor) -> Tensor:
        return functional.linear(states, self.embedding.weight)

    def encode(self, tokens: Tensor, terms: Sequence[KeyValues] = ()) -> tuple[Tensor, Tensor]:
        """Return the states [rows, tokens, width] and their mask. Each layer also attends to its `terms`."""
        mask = (tokens != self.pad)[:, None, None, :]
        places = torch.arange(tokens.shape[1], device=tokens.device)
        if self.divided_source:
            places = _from_origin(places, ((tokens == self.divider) * (places + 1)).amax(dim=1))
        states = self.embed(tokens, places)
        for index, layer in enumerate(self.encoder):
            states = layer(states, mask, terms[index] if terms else None)
        return self.encoder_norm(states), mask

    def start(self, source: Tensor, terms: Tensor | None = None) -> "TransformerDecoder":
        return TransformerDecoder(self, source, *self.encode(source))

    def score(self, source: Tensor, target: Tensor, terms: Tensor | None = None) -> Likelihoods:
        decoder = self.start(source, terms)
        written = functional.pad(target[:, :-1], (1, 0), value=self.end)
        states = decoder.advance(written)
        real = target != self.pad
        plain = Likelihoods.from_logits(self.logits(states[real]), target[real])
        return decoder.mix_gold(plain, states, written, target)

    def save(self, folder: Path) -> None:
        save_model(self, str(folder / _WEIGHTS))

    def load(self, folder: Path) -> None:
        load_model(self, folder / _WEIGHTS)


class TransformerDecoder:
    """An encoded batch, and the keys and values of what has been written so far."""

    def __init__(self, network: Transformer, source: Tensor, encoded: Tensor, mask: Tensor) -> None:
        self.network = network
        self.mask = mask
        self.caches = [LayerCache([layer.cross_attention.key_values(encoded, mask)]) for layer in network.decoder]  # type: ignore[operator, union-attr]
        self.pointer_input: tuple[Tensor, ...] = (
            (source, encoded, network.pointer.key(encoded)) if network.pointer else ()
        )
        self.tracker = network.tracker(source) if network.pointer and network.tracks else None
        self.marks: Tensor  # The tracker's marks for the tokens last read.
        self.position = 0
        self.origin = torch.full((len(source),), _NO_ORIGIN_YET, device=source.device)
        """The position at which each row's forced prefix ended."""

    def advance(self, tokens: Tensor) -> Tensor:
        """Read the next tokens [rows, steps], and return their states [rows, steps, width]."""
        marks = None
        if self.tracker:
            self.marks = self.tracker.follow(tokens)
            marks = self.network.layer_marks(self.tracker, self.marks)
        places = torch.arange(self.position, self.position + tokens.shape[1], device=tokens.device)
        if self.network.divided_target:
            self.origin = self.origin.minimum(
                torch.where(tokens == self.network.divider, places, _NO_ORIGIN_YET).amin(dim=1)
            )
            places = _from_origin(places, self.origin)
        states = self.network.embed(tokens, places)
        self.position += tokens.shape[1]
        for layer, cache in zip(self.network.decoder, self.caches, strict=True):
            cache.marks = marks
            states = layer(states, cache)
        return self.network.decoder_norm(states)

    def _unmet(self) -> Tensor | None:
        """Mark the subwords of the translations that are still to be written: [rows, steps, source]."""
        return (1 - self.marks[..., 1]) * self.tracker.targets.real[:, None] if self.tracker else None

    def mix_gold(self, plain: Likelihoods, states: Tensor, written: Tensor, target: Tensor) -> Likelihoods:
        """Mix what the network copies or plugs in into the likelihoods of a whole target."""
        if not self.network.pointer:
            return plain
        real = target != self.network.pad
        attention, gate = self.network.pointer(states, written, self.pointer_input, self.mask, self._unmet())
        copied = (attention * (target[:, :, None] == self.pointer_input[0][:, None, :])).sum(dim=2)
        return plain._replace(gold=mix(plain.generated, copied[real], gate[real]))

    def mix_step(self, generated: Tensor, states: Tensor, tokens: Tensor) -> Tensor:
        """Mix what the network copies or plugs in into one step's log-probabilities [rows, vocabulary]."""
        if not self.network.pointer:
            return generated
        attention, gate = self.network.pointer(
            states, tokens[:, None], self.pointer_input, self.mask, self._unmet()
        )
        copied = torch.zeros_like(generated).scatter_add_(1, self.pointer_input[0], attention[:, 0])
        return mix(generated, copied, gate)

    def step(self, tokens: Tensor | None) -> Tensor:
        if tokens is None:
            tokens = torch.full((len(self.mask),), self.network.end, device=self.mask.device)
        states = self.advance(tokens[:, None])
        generated = self.network.logits(states[:, 0]).log_softmax(dim=1, dtype=torch.float32)
        return self.mix_step(generated, states, tokens)

    def select(self, rows: Tensor, same_sources: bool) -> None:
        self.origin = self.origin[rows]
        if self.tracker:
            self.tracker.select(rows, same_sources)
        for cache in self.caches:
            if cache.target:
                cache.target = cache.target[0][rows], cache.target[1][rows]
            if not same_sources:
                cache.encoded = [encoded.select(rows) for encoded in cache.encoded]
        if not same_sources:
            self.mask = self.mask[rows]
            self.pointer_input = tuple(tensor[rows] for tensor in self.pointer_input)
