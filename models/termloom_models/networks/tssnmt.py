"""TSSNMT (VARCO-MT section 4.1): one encoder reads the source and the terms, and a gate weighs the two."""

import torch
from torch import Tensor, nn

from termloom_models.networks.layers import Attention, DecoderLayer, LayerCache
from termloom_models.networks.shape import Shape
from termloom_models.networks.tracking import TermBias, Tracker
from termloom_models.networks.transformer import Transformer, TransformerDecoder


class GatedLayer(DecoderLayer):
    """A decoder layer that mixes its attention to the source, c_s, with its attention to the terms, c_m.

    g = sigmoid(W_s·c_s + W_m·c_m) and c = g·c_s + (1 − g)·c_m (Bapna and Firat). With no terms, c = c_s.
    """

    def __init__(self, shape: Shape, dropout: float, tracks: bool = False) -> None:
        super().__init__(shape, dropout)
        self.term_attention = Attention(shape)
        self.gate = nn.Linear(2 * shape.width, shape.width, bias=False)
        self.leaning = TermBias(shape.heads) if tracks else None

    def cross(self, normed: Tensor, cache: LayerCache) -> Tensor:
        of_source = super().cross(normed, cache)
        if len(cache.encoded) == 1:
            return of_source
        terms = cache.encoded[1]
        of_terms = self.term_attention(
            normed, *(self.leaning(terms, cache.marks) if self.leaning else terms.never_empty())
        )
        gate = self.gate(torch.cat([of_source, of_terms], dim=2)).sigmoid()
        return torch.where(terms.mask.any(dim=3), of_terms.lerp(of_source, gate), of_source)


class Tssnmt(Transformer):
    layer_type = GatedLayer

    def layer_marks(self, tracker: Tracker, marks: Tensor) -> Tensor:
        # A term that is met is marked on both of its sides.
        return marks + tracker.source_marks(marks) * marks.new_tensor([0, 1])

    def inherit(self, baseline: Transformer) -> None:
        super().inherit(baseline)
        # The attention to the terms starts as a copy of the one to the source, which can read the encoder already.
        for layer in self.decoder:
            layer.term_attention.load_state_dict(layer.cross_attention.state_dict())  # type: ignore[union-attr]

    def start(self, source: Tensor, terms: Tensor | None = None) -> TransformerDecoder:
        decoder = super().start(source)
        if terms is not None:
            decoder.tracker = self.tracker(terms) if self.tracks else None
            has_terms = (terms != self.pad).any(dim=1)  # [rows]
            encoded, _ = self.encode(terms[has_terms])
            states = encoded.new_zeros(*terms.shape, self.width).index_put((has_terms,), encoded)
            mask = (terms != self.pad)[:, None, None, :]
            for layer, cache in zip(self.decoder, decoder.caches, strict=True):
                cache.encoded.append(layer.term_attention.key_values(states, mask))  # type: ignore[operator, union-attr]
        return decoder
