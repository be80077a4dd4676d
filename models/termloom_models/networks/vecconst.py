"""VecConstNMT (Wang et al.): constraints become keys and values of every attention to the source."""

import torch
from torch import Tensor, nn

from termloom_models.networks.layers import Attention, Memory
from termloom_models.networks.network import Likelihoods
from termloom_models.networks.plug import Phrases, Progress, cosines, integrity, plug_in
from termloom_models.networks.transformer import Transformer, TransformerDecoder
from termloom_models.settings import Shape
from termloom_models.vocabulary import OPENING, Vocabulary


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


class VecConst(Transformer):
    gated_decoding = True

    def __init__(self, shape: Shape, vocabulary: Vocabulary, dropout: float = 0.0) -> None:
        super().__init__(shape, vocabulary, False, dropout)
        self.aligner = Attention(shape)
        self.encoder_adapters = nn.ModuleList(Adapter(shape) for _ in self.encoder)
        self.decoder_adapters = nn.ModuleList(Adapter(shape) for _ in self.decoder)
        self.gate_attention = Attention(shape)
        self.gate = nn.Sequential(nn.Linear(2 * shape.width, shape.width), nn.Tanh(), nn.Linear(shape.width, 1))

    def _sides(self, terms: Tensor) -> tuple[Phrases, Phrases]:
        """The source phrases and the target phrases, from rows of `source <C> target </C>` and so on."""
        opens, closes = terms == self.tags[OPENING], terms == self.divider
        number = closes.cumsum(dim=1)
        indices = torch.arange(terms.shape[1], device=terms.device)
        place = indices - ((opens | closes) * (indices + 1)).cummax(dim=1).values
        text, in_target = ~(opens | closes) & (terms != self.pad), opens.cumsum(dim=1) > number

        def side(own: Tensor) -> Phrases:
            first = (~own).byte().argsort(dim=1, stable=True)[:, : max(int(own.sum(dim=1).max()), 1)]
            filled = terms.where(own, self.pad), number.where(own, -1), place.where(own, 0)
            return Phrases(*(tensor.gather(1, first) for tensor in filled))

        return side(text & ~in_target), side(text & in_target)

    def start(self, source: Tensor, terms: Tensor | None = None) -> TransformerDecoder:
        if terms is None:
            return super().start(source)
        sources, targets = self._sides(terms)
        keys, embedded = (self.embed(side.tokens, side.place) for side in (sources, targets))
        own = (sources.number[:, :, None] == targets.number[:, None, :])[:, None]
        values = self.aligner.read_if_any(keys, self.aligner.remember(embedded, own))
        further = [adapter(keys, values, sources.real) for adapter in self.encoder_adapters]
        decoder = VecConstDecoder(self, source, self.encode(source, further), targets, embedded)
        for adapter, cache in zip(self.decoder_adapters, decoder.caches, strict=True):
            cache.encoded = [adapter(keys, values, sources.real).before(cache.encoded[0])]
        return decoder


class VecConstDecoder(TransformerDecoder):
    network: VecConst

    def __init__(
        self, network: VecConst, source: Tensor, encoded: tuple[Tensor, Tensor], targets: Phrases, embedded: Tensor
    ) -> None:
        super().__init__(network, source, *encoded)
        self.targets = targets
        self.gate_memory = network.gate_attention.remember(embedded, targets.real[:, None, None, :])
        self.progress = Progress(*torch.zeros(2, *targets.tokens.shape, dtype=torch.bool, device=source.device))

    def _plug(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """P_plug [rows, states, the constraints' subwords], a token's once; and the gate's logit."""
        network = self.network
        plugged = cosines(states, network.embedding(self.targets.tokens)).relu() * self.targets.distinct()[:, None]
        seen = network.gate_attention.read_if_any(states, self.gate_memory)
        return plugged, network.gate(torch.cat([states, seen], dim=2))[:, :, 0].float()

    def mix_gold(self, plain: Likelihoods, states: Tensor, written: Tensor, target: Tensor) -> Likelihoods:
        real = target != self.network.pad
        plugged, gate = self._plug(states)
        of_gold = (plugged * (target[:, :, None] == self.targets.tokens[:, None, :])).sum(dim=2)
        return plain._replace(
            gold=plug_in(plain.generated, of_gold[real], plugged.sum(dim=2)[real], gate[real]),
            integrity=integrity(states, self.network.embedding(target), real)[real],
        )

    def mix_step(self, generated: Tensor, states: Tensor, tokens: Tensor) -> Tensor:
        plugged, gate = self._plug(states)
        own = plugged[:, 0]
        if self.network.gated_decoding:
            self.progress = self.progress.after(tokens, self.targets)
            own = own.masked_fill(self.progress.due, 1)
        spread = torch.zeros_like(generated).scatter_reduce_(1, self.targets.tokens, own, "amax")
        return plug_in(generated, spread, spread.sum(dim=1, keepdim=True), gate)

    def select(self, rows: Tensor, same_sources: bool) -> None:
        super().select(rows, same_sources)
        self.progress = Progress(*(tensor[rows] for tensor in self.progress))
        if not same_sources:
            self.targets, self.gate_memory = self.targets.select(rows), self.gate_memory.select(rows)
