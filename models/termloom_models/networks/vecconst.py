"""VecConstNMT (Wang et al.): constraints become keys and values of every attention to the source."""

import torch
from torch import Tensor, nn

from termloom_models.networks.layers import Attention, DecoderLayer, LayerCache, Memory
from termloom_models.networks.network import Likelihoods
from termloom_models.networks.plug import cosines, integrity, plug_in
from termloom_models.networks.shape import Shape
from termloom_models.networks.tracking import Leaning, Tracker
from termloom_models.networks.transformer import Transformer, TransformerDecoder
from termloom_models.vocab.vocabulary import Vocabulary

_MOST_BOOST = 8.0


class Adapter(nn.Module):
    """One layer's own view of the constraints' keys and values."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads, width = shape.heads, shape.width
        self.key, self.value = (
            nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width), nn.LayerNorm(width))
            for _ in range(2)
        )

    def forward(self, keys: Tensor, values: Tensor, real: Tensor) -> Memory:
        keys, values = (own.unflatten(2, (self.heads, -1)) for own in (self.key(keys), self.value(values)))
        return Memory(keys.transpose(1, 2), values.transpose(1, 2), real[:, None, None, :])


class LeaningLayer(DecoderLayer):
    def __init__(self, shape: Shape, dropout: float) -> None:
        super().__init__(shape, dropout)
        self.leaning = Leaning(shape.heads)

    def cross(self, normed: Tensor, cache: LayerCache) -> Tensor:
        memory = cache.encoded[0]
        return self.cross_attention.read(
            normed, memory if cache.marks is None else self.leaning(memory, cache.marks)
        )


class VecConst(Transformer):
    """If it tracks terms, it learns what gated decoding gives a term's next subword. The paper gives 1."""

    gated_decoding = True

    def __init__(self, shape: Shape, vocabulary: Vocabulary, dropout: float = 0.0, tracks: bool = False) -> None:
        super().__init__(shape, vocabulary, False, dropout, tracks=tracks)
        self.aligner = Attention(shape)
        self.encoder_adapters = nn.ModuleList(Adapter(shape) for _ in self.encoder)
        self.decoder_adapters = nn.ModuleList(Adapter(shape) for _ in self.decoder)
        self.gate_attention = Attention(shape)
        self.gate_leaning = Leaning(shape.heads) if tracks else None
        width = shape.width
        self.gate = nn.Sequential(nn.Linear(2 * width, width), nn.Tanh(), nn.Linear(width, 1 + tracks))

    def decoder_layer(self, shape: Shape, dropout: float) -> DecoderLayer:
        return (LeaningLayer if self.tracks else DecoderLayer)(shape, dropout)

    def start(self, source: Tensor, terms: Tensor | None = None) -> TransformerDecoder:
        if terms is None:
            return super().start(source)
        tracker = self.tracker(terms, packed=True)
        sources, targets = tracker.sources, tracker.targets
        keys, embedded = (self.embed(side.tokens, side.place) for side in (sources, targets))
        own = (sources.number[:, :, None] == targets.number[:, None, :])[:, None]
        values = self.aligner.read(keys, self.aligner.remember(embedded, own).opened())
        further = [adapter(keys, values, sources.real) for adapter in self.encoder_adapters]
        decoder = VecConstDecoder(self, source, self.encode(source, further), tracker, embedded)
        for adapter, cache in zip(self.decoder_adapters, decoder.caches, strict=True):
            cache.encoded = [adapter(keys, values, sources.real).before(cache.encoded[0])]
        return decoder


class VecConstDecoder(TransformerDecoder):
    network: VecConst
    tracker: Tracker
    marks: Tensor

    def __init__(
        self, network: VecConst, source: Tensor, encoded: tuple[Tensor, Tensor], tracker: Tracker, embedded: Tensor
    ) -> None:
        super().__init__(network, source, *encoded)
        self.tracker = tracker
        self.gate_memory = network.gate_attention.remember(embedded, tracker.targets.real[:, None, None, :])

    def layer_marks(self) -> Tensor | None:
        return self.tracker.of_sources(self.marks) if self.network.tracks else None

    def _plug(self, states: Tensor, gated: bool) -> tuple[Tensor, Tensor]:
        """P_plug [rows, states, the constraints' subwords], a token's once; and the gate's logit."""
        network, targets, memory = self.network, self.tracker.targets, self.gate_memory
        memory = network.gate_leaning(memory, self.marks) if network.gate_leaning else memory.opened()
        gate = network.gate(torch.cat([states, network.gate_attention.read(states, memory)], dim=2)).float()
        plugged = cosines(states, network.embedding(targets.tokens)).relu()
        same = targets.tokens[:, :, None] == targets.tokens[:, None, :]
        if gated:
            boost = gate[:, :, 1:].clamp(max=_MOST_BOOST).exp() if network.tracks else 1.0
            plugged = torch.where(self.marks[..., 0] @ same.float() > 0, boost, plugged)
        return plugged * (targets.real & ~same.tril(-1).any(dim=2))[:, None], gate[:, :, 0]

    def mix_gold(self, plain: Likelihoods, states: Tensor, written: Tensor, target: Tensor) -> Likelihoods:
        real = target != self.network.pad
        plugged, gate = self._plug(states, self.network.tracks and self.network.gated_decoding)
        of_gold = (plugged * (target[:, :, None] == self.tracker.targets.tokens[:, None, :])).sum(dim=2)
        return plain._replace(
            gold=plug_in(plain.generated, of_gold[real], plugged.sum(dim=2)[real], gate[real]),
            integrity=integrity(states, self.network.embedding(target), real)[real],
        )

    def mix_step(self, generated: Tensor, states: Tensor, tokens: Tensor) -> Tensor:
        plugged, gate = self._plug(states, self.network.gated_decoding)
        spread = torch.zeros_like(generated).scatter_add_(1, self.tracker.targets.tokens, plugged[:, 0])
        return plug_in(generated, spread, spread.sum(dim=1, keepdim=True), gate)

    def select(self, rows: Tensor, same_sources: bool) -> None:
        super().select(rows, same_sources)
        if not same_sources:
            self.gate_memory = self.gate_memory.select(rows)
