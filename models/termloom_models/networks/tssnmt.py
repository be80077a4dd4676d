"""TSSNMT (VARCO-MT section 4.1): one encoder reads the source and the terms, and a gate weighs the two."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from termloom_models.networks.layers import Attention, DecoderLayer, Memory
from termloom_models.networks.transformer import Transformer, TransformerDecoder
from termloom_models.settings import Shape


class GatedLayer(DecoderLayer):
    """g = sigmoid(W_s·c_s + W_m·c_m) and c = g·c_s + (1 − g)·c_m (Bapna and Firat). With no terms, c = c_s."""

    def __init__(self, shape: Shape, dropout: float) -> None:
        super().__init__(shape, dropout)
        self.term_attention = Attention(shape)
        self.gate = nn.Linear(2 * shape.width, shape.width, bias=False)

    def cross(self, normed: Tensor, encoded: Sequence[Memory]) -> Tensor:
        of_source = super().cross(normed, encoded)
        if len(encoded) == 1:
            return of_source
        of_terms = self.term_attention.read_if_any(normed, encoded[1])
        gate = self.gate(torch.cat([of_source, of_terms], dim=2)).sigmoid()
        return torch.where(encoded[1].mask.any(dim=3), of_terms.lerp(of_source, gate), of_source)


class Tssnmt(Transformer):
    decoder_layer = GatedLayer

    def inherit(self, baseline: Transformer) -> None:
        """The attention to the terms starts as the one to the source, which can read the encoder already."""
        super().inherit(baseline)
        for layer in self.decoder:
            layer.term_attention.load_state_dict(layer.cross_attention.state_dict())  # type: ignore[union-attr]

    def start(self, source: Tensor, terms: Tensor | None = None) -> TransformerDecoder:
        decoder = super().start(source)
        if terms is not None:
            some = (terms != self.pad).any(dim=1)
            found, _ = self.encode(terms[some])
            states = found.new_zeros(*terms.shape, self.width).index_put((some,), found)
            mask = (terms != self.pad)[:, None, None, :]
            for layer, cache in zip(self.decoder, decoder.caches, strict=True):
                cache.encoded.append(layer.term_attention.remember(states, mask))  # type: ignore[operator, union-attr]
        return decoder
