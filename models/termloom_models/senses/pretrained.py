"""Stage 1 on a pretrained encoder, which reads a sentence once, unmasked, for all of its terms."""

from abc import abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from termloom_data.encoders.batches import pad
from termloom_data.encoders.hub import ModelFolder, encoder_layers
from termloom_data.encoders.states import Encoder
from termloom_data.text.spans import Span, overlaps
from termloom_models.networks.layers import Dropout
from termloom_models.networks.shape import Shape
from termloom_models.networks.transformer import Transformer
from termloom_models.senses.draft import Drafter
from termloom_models.senses.network import Question, SenseNetwork, adaptation
from termloom_models.senses.settings import SenseSettings
from termloom_models.vocab.subwords import Subwords

_WIDEST = 384


def _pool(states: Tensor, rows: Sequence[int], spans: Sequence[Span]) -> Tensor:
    """Join the first, the last and the mean state of each span of subwords: [spans, 3 * width].

    `states` is [texts, subwords, width], and `rows` says which text each span is in.
    """
    row, (first, stop) = torch.tensor(rows, device=states.device), torch.tensor(spans, device=states.device).T
    sums = nn.functional.pad(states.float().cumsum(dim=1), (0, 0, 1, 0))
    mean = (sums[row, stop] - sums[row, first]) / (stop - first)[:, None]
    return torch.cat([states[row, first], states[row, stop - 1], mean], dim=1)


def _subword_span(offsets: Sequence[Span], start: int, end: int) -> Span:
    """Return the span of the subwords that overlap these characters, or of all subwords if none does."""
    indices = [index for index, offset in enumerate(offsets) if overlaps(offset, [(start, end)])]
    return (indices[0], indices[-1] + 1) if indices else (0, len(offsets))


class _PoolingNetwork(SenseNetwork):
    def __init__(self, width: int, dropout: float, settings: SenseSettings) -> None:
        super().__init__(settings)
        self.dropout = Dropout(dropout)
        self.context, self.constraint = (adaptation(3 * width, min(2 * width, _WIDEST)) for _ in range(2))

    @abstractmethod
    def _encode(self, texts: Sequence[str]) -> tuple[Tensor, Sequence[Sequence[Span]]]:
        """Return the states [texts, subwords, width], and the span of characters that each subword covers."""

    def read_terms(self, questions: Sequence[Question]) -> Tensor:
        sentences = [question.sentence for question in questions]
        rows = {sentence: row for row, sentence in enumerate(dict.fromkeys(sentences))}
        states, offsets = self._encode(list(rows))
        spans = [_subword_span(offsets[rows[sentence]], start, end) for sentence, start, end, *_ in questions]
        return self.context(self.dropout(_pool(states, [rows[sentence] for sentence in sentences], spans)))


class OnBaseline(_PoolingNetwork):
    """Stage 1 on the trained baseline, whose encoder is tuned further and whose embeddings read the senses."""

    def __init__(self, shape: Shape, subwords: Subwords, dropout: float, settings: SenseSettings) -> None:
        super().__init__(shape.width, dropout, settings)
        self.subwords = subwords
        self.translator = Transformer(shape, subwords, dropout)
        del self.translator.decoder, self.translator.decoder_norm
        self.drafter = Drafter(shape, subwords) if settings.draft else None

    def _encode(self, texts: Sequence[str]) -> tuple[Tensor, Sequence[Sequence[Span]]]:
        rows = [self.subwords.encode(text, "source") for text in texts]
        tokens = pad(list(map(self.subwords.frame, rows)), self.subwords.pad, self.device)
        return self.translator.encode(tokens)[0], list(map(self.subwords.offsets, texts, rows))

    def read_senses(self, senses: Sequence[str]) -> Tensor:
        rows = [self.subwords.encode(sense, "target") or [self.subwords.end] for sense in senses]
        embedded = self.translator.embedding(pad(rows, self.subwords.pad, self.device))
        pooled = _pool(embedded, range(len(rows)), [(0, len(row)) for row in rows])
        return self.constraint(self.dropout(nn.functional.layer_norm(pooled, pooled.shape[1:])))


class OnHubModel(_PoolingNetwork):
    """Stage 1 on a frozen multilingual encoder, up to its middle layer. Only the adaptation layers learn."""

    def __init__(self, model: ModelFolder, dropout: float, settings: SenseSettings) -> None:
        encoder = Encoder(model, (encoder_layers(model) + 1) // 2)
        super().__init__(encoder.width, dropout, settings)
        self.encoder = encoder
        self._pooled_senses: dict[str, Tensor] = {}

    def _encode(self, texts: Sequence[str]) -> tuple[Tensor, Sequence[Sequence[Span]]]:
        splits = self.encoder.split(texts, self.encoder.max_length)
        rows = [tuple(split.ids) for split in splits]
        by_row = self.encoder.states(rows, [self.encoder.layers])
        states = nn.utils.rnn.pad_sequence([by_row[row][0].clone() for row in rows], batch_first=True)
        return states.to(self.device), [split.offsets for split in splits]

    def read_senses(self, senses: Sequence[str]) -> Tensor:
        if new := [sense for sense in senses if sense not in self._pooled_senses]:
            states, offsets = self._encode(new)
            spans = [_subword_span(offsets[row], 0, len(sense)) for row, sense in enumerate(new)]
            self._pooled_senses.update(zip(new, _pool(states, range(len(new)), spans).half().cpu(), strict=True))
        pooled = torch.stack([self._pooled_senses[sense] for sense in senses]).to(self.device, torch.float32)
        return self.constraint(self.dropout(pooled))
