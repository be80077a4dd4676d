"""VecConstNMT (Wang et al.; D-LCNMT section 3.2).

The constraints become keys and values of every attention to the source. At the output, a gate mixes in a plug-in
probability for their tokens.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from termloom_models.networks.layers import Attention, DecoderLayer, KeyValues, LayerCache, split_heads
from termloom_models.networks.network import Likelihoods
from termloom_models.networks.shape import Shape
from termloom_models.networks.tracking import TermBias, Tracker
from termloom_models.networks.transformer import Transformer, TransformerDecoder

_INTEGRITY_WINDOW = 5
_MOST_BOOST = 8.0
_TINY = 1e-12


def _cosines(first: Tensor, second: Tensor) -> Tensor:
    # [rows, m, width] and [rows, n, width] give [rows, m, n].
    return (functional.normalize(first, dim=2) @ functional.normalize(second, dim=2).mT).float()


def _finite_log(values: Tensor) -> Tensor:
    return torch.where(values > 0, values.clamp(min=_TINY).log(), -1e4)


def plug_in(generated: Tensor, plugged: Tensor, total: Tensor, gate: Tensor) -> Tensor:
    """Return the log of (1 − g)·P_model + g·P_plug, divided by its sum over the vocabulary.

    `generated` is the log of P_model, and `gate` is the logit of g. P_plug sums to `total`, and not to 1.
    """
    return torch.logaddexp(generated, gate + _finite_log(plugged)) - functional.softplus(gate + _finite_log(total))


def integrity(states: Tensor, embeddings: Tensor, real: Tensor) -> Tensor:
    """Return equation 5's log-probability [rows, positions], from the states and their gold tokens' embeddings."""
    places = torch.arange(real.shape[1], device=real.device)
    distance = (places[:, None] - places).abs()
    rivals = (distance <= _INTEGRITY_WINDOW) & (real[:, None, :] | (distance == 0))  # [rows, positions, positions]
    scores = _cosines(embeddings, states).masked_fill(~rivals, -torch.inf)
    return scores.log_softmax(dim=2).diagonal(dim1=1, dim2=2)


class ConstraintAdapter(nn.Module):
    """The two small networks that fit the constraints' keys and values to one layer."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads, width = shape.heads, shape.width
        self.key, self.value = (
            nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width), nn.LayerNorm(width))
            for _ in range(2)
        )

    def forward(self, keys: Tensor, values: Tensor, real: Tensor) -> KeyValues:
        return KeyValues(
            split_heads(self.key(keys), self.heads),
            split_heads(self.value(values), self.heads),
            real[:, None, None, :],
        )


class TermBiasLayer(DecoderLayer):
    def __init__(self, shape: Shape, dropout: float, tracks: bool = False) -> None:
        super().__init__(shape, dropout)
        self.leaning = TermBias(shape.heads) if tracks else None

    def cross(self, normed: Tensor, cache: LayerCache) -> Tensor:
        encoded = cache.encoded[0]
        return self.cross_attention(
            normed, *(self.leaning(encoded, cache.marks) if self.leaning and cache.marks is not None else encoded)
        )


class VecConst(Transformer):
    """VecConstNMT's network.

    The paper's gated decoding gives a term's next subword a P_plug of 1. With `tracks`, that value is learned.
    """

    layer_type = TermBiasLayer
    gated_decoding = True

    def __init__(self, shape: Shape, *arguments: Any, **options: Any) -> None:
        super().__init__(shape, *arguments, **options)
        self.aligner = Attention(shape)
        self.encoder_adapters = nn.ModuleList(ConstraintAdapter(shape) for _ in self.encoder)
        self.decoder_adapters = nn.ModuleList(ConstraintAdapter(shape) for _ in self.decoder)
        self.gate_attention = Attention(shape)
        self.gate_leaning = TermBias(shape.heads) if self.tracks else None
        self.gate = nn.Sequential(
            nn.Linear(2 * self.width, self.width), nn.Tanh(), nn.Linear(self.width, 1 + self.tracks)
        )

    def layer_marks(self, tracker: Tracker, marks: Tensor) -> Tensor | None:
        return tracker.source_marks(marks) if self.tracks else None

    def start(self, source: Tensor, terms: Tensor | None = None) -> TransformerDecoder:
        if terms is None:
            return super().start(source)
        tracker = self.tracker(terms, packed=True)
        sources, targets = tracker.sources, tracker.targets
        keys, embedded = (self.embed(side.tokens, side.place) for side in (sources, targets))
        # A source subword is a key. Its value is what it reads from the subwords of its term's translation.
        same_term = (sources.number[:, :, None] == targets.number[:, None, :])[
            :, None
        ]  # [rows, 1, sources, targets]
        values = self.aligner(keys, *self.aligner.key_values(embedded, same_term).never_empty())
        constraints = [adapter(keys, values, sources.real) for adapter in self.encoder_adapters]
        decoder = VecConstDecoder(self, source, self.encode(source, constraints), tracker, embedded)
        for adapter, cache in zip(self.decoder_adapters, decoder.caches, strict=True):
            cache.encoded = [adapter(keys, values, sources.real).followed_by(cache.encoded[0])]
        return decoder


class VecConstDecoder(TransformerDecoder):
    network: VecConst
    tracker: Tracker

    def __init__(
        self, network: VecConst, source: Tensor, encoded: tuple[Tensor, Tensor], tracker: Tracker, embedded: Tensor
    ) -> None:
        super().__init__(network, source, *encoded)
        self.tracker = tracker
        self.translations = network.gate_attention.key_values(embedded, tracker.targets.real[:, None, None, :])

    def _plug(self, states: Tensor, gated: bool) -> tuple[Tensor, Tensor]:
        """Return P_plug [rows, steps, target subwords] and the gate's logit [rows, steps].

        A token that the translations have several times gets its probability at the first place only.
        """
        network, targets, attended = self.network, self.tracker.targets, self.translations
        attended = network.gate_leaning(attended, self.marks) if network.gate_leaning else attended.never_empty()
        gate = network.gate(torch.cat([states, network.gate_attention(states, *attended)], dim=2)).float()
        plugged = _cosines(states, network.embedding(targets.tokens)).relu()
        same_token = targets.tokens[:, :, None] == targets.tokens[:, None, :]
        if gated:
            boost = gate[:, :, 1:].clamp(max=_MOST_BOOST).exp() if network.tracks else 1.0
            plugged = torch.where(self.marks[..., 0] @ same_token.float() > 0, boost, plugged)
        return plugged * (targets.real & ~same_token.tril(-1).any(dim=2))[:, None], gate[:, :, 0]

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
        # [rows, vocabulary]
        by_token = torch.zeros_like(generated).scatter_add_(1, self.tracker.targets.tokens, plugged[:, 0])
        return plug_in(generated, by_token, by_token.sum(dim=1, keepdim=True), gate)

    def select(self, rows: Tensor, same_sources: bool) -> None:
        super().select(rows, same_sources)
        if not same_sources:
            self.translations = self.translations.select(rows)
