"""Stage 1 on a pretrained encoder. A sentence is read once, unmasked, and a term is its own subwords' states."""

from abc import abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from termloom_data.encoders.batches import pad
from termloom_data.encoders.hub import ModelFolder
from termloom_data.encoders.states import Encoder
from termloom_models.networks.layers import Dropout
from termloom_models.networks.shape import Shape
from termloom_models.networks.transformer import Transformer
from termloom_models.senses.network import Question, SenseNetwork, adaptation
from termloom_models.vocab.subwords import Subwords

_WIDEST = 384
Spans = Sequence[tuple[int, int]]


def _pool(states: Tensor, rows: Sequence[int], spans: Spans) -> Tensor:
    """From [texts, subwords, width], for spans in given rows: the first state, the last and the mean."""
    row, (first, stop) = torch.tensor(rows, device=states.device), torch.tensor(spans, device=states.device).T
    sums = nn.functional.pad(states.float().cumsum(dim=1), (0, 0, 1, 0))
    mean = (sums[row, stop] - sums[row, first]) / (stop - first)[:, None]
    return torch.cat([states[row, first], states[row, stop - 1], mean], dim=1)


def _covering(offsets: Spans, start: int, end: int) -> tuple[int, int]:
    """The subwords that overlap some characters, or all of them if none does."""
    own = [at for at, (first, stop) in enumerate(offsets) if first < end and start < stop]
    return (own[0], own[-1] + 1) if own else (0, len(offsets))


class _Pooled(SenseNetwork):
    def __init__(self, width: int, dropout: float, temperature: float, prior: bool) -> None:
        super().__init__(temperature, prior)
        self.dropout = Dropout(dropout)
        self.context, self.constraint = (adaptation(3 * width, min(2 * width, _WIDEST)) for _ in range(2))

    @abstractmethod
    def _sentences(self, texts: Sequence[str]) -> tuple[Tensor, Sequence[Spans]]:
        """States [texts, subwords, width], and each subword's characters."""

    def read_terms(self, questions: Sequence[Question]) -> Tensor:
        places = {text: at for at, text in enumerate(dict.fromkeys(own.sentence for own in questions))}
        states, offsets = self._sentences(list(places))
        spans = [_covering(offsets[places[own.sentence]], own.start, own.end) for own in questions]
        return self.context(self.dropout(_pool(states, [places[own.sentence] for own in questions], spans)))


class OnBaseline(_Pooled):
    """The context encoder is the translation model's, tuned further. A sense is read from its embeddings."""

    def __init__(self, shape: Shape, subwords: Subwords, dropout: float, temperature: float, prior: bool) -> None:
        super().__init__(shape.width, dropout, temperature, prior)
        self.subwords = subwords
        self.translator = Transformer(shape, subwords, False, dropout)
        del self.translator.decoder, self.translator.decoder_norm

    def _sentences(self, texts: Sequence[str]) -> tuple[Tensor, Sequence[Spans]]:
        rows = [self.subwords.encode(text, "source") for text in texts]
        tokens = pad(list(map(self.subwords.frame, rows)), self.subwords.pad, self.device)
        return self.translator.encode(tokens)[0], list(map(self.subwords.offsets, texts, rows))

    def read_senses(self, senses: Sequence[str]) -> Tensor:
        rows = [self.subwords.encode(sense, "target") or [self.subwords.end] for sense in senses]
        embedded = self.translator.embedding(pad(rows, self.subwords.pad, self.device))
        pooled = _pool(embedded, range(len(rows)), [(0, len(row)) for row in rows])
        return self.constraint(self.dropout(nn.functional.layer_norm(pooled, pooled.shape[1:])))


class OnHubModel(_Pooled):
    """A frozen multilingual encoder reads both sides, up to its middle layer. Only the adaptation layers learn."""

    def __init__(self, model: ModelFolder, layer: int, dropout: float, temperature: float, prior: bool) -> None:
        encoder = Encoder(model, layer)
        super().__init__(encoder.network.config.hidden_size, dropout, temperature, prior)
        self.encoder = encoder
        self._known: dict[str, Tensor] = {}

    def _sentences(self, texts: Sequence[str]) -> tuple[Tensor, Sequence[Spans]]:
        encoder = self.encoder
        split = encoder.tokenizer(
            list(texts), truncation=True, max_length=encoder.max_length, return_offsets_mapping=True
        )
        found = dict(encoder.states(split["input_ids"], [encoder.layers]))
        states = nn.utils.rnn.pad_sequence([found[at][0].clone() for at in range(len(texts))], batch_first=True)
        return states.to(self.device), split["offset_mapping"]

    def read_senses(self, senses: Sequence[str]) -> Tensor:
        if new := [sense for sense in senses if sense not in self._known]:
            states, offsets = self._sentences(new)
            spans = [_covering(own, 0, len(sense)) for own, sense in zip(offsets, new, strict=True)]
            self._known.update(zip(new, _pool(states, range(len(new)), spans).half().cpu(), strict=True))
        pooled = torch.stack([self._known[sense] for sense in senses]).to(self.device, torch.float32)
        return self.constraint(self.dropout(pooled))
