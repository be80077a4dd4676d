"""Stage 1's network as the paper has it (figure 3): two encoders of two layers each, trained from scratch.

context:    [CLS] airway [SEP] The virus enters the [MASK] cells
constraint: [CLS] 呼吸道
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from termloom_data.encoders.batches import pad
from termloom_models.methods.placing import encode_span
from termloom_models.networks.layers import Dropout, EncoderLayer
from termloom_models.networks.shape import Shape
from termloom_models.networks.transformer import sinusoids
from termloom_models.senses.network import Question, SenseNetwork, adaptation
from termloom_models.senses.settings import SenseSettings
from termloom_models.vocab.subwords import Subwords
from termloom_models.vocab.vocabulary import MASK, SEPARATOR, TERM_START

_LAYERS = 2
InputParts = Sequence[Sequence[int]]
"""The subwords of one input, in parts. Positions start again in each part."""


class _TwoLayerEncoder(nn.Module):
    def __init__(self, shape: Shape, subwords: Subwords, dropout: float) -> None:
        super().__init__()
        self.width, self.pad = shape.width, subwords.pad
        self.embedding = nn.Embedding(subwords.size, shape.width)
        nn.init.normal_(self.embedding.weight, std=shape.width**-0.5)
        self.dropout = Dropout(dropout)
        self.layers = nn.ModuleList(EncoderLayer(shape, dropout) for _ in range(_LAYERS))
        self.norm = nn.LayerNorm(shape.width)
        self.adaptation = adaptation(shape.width, shape.width)

    def forward(self, inputs: Sequence[InputParts]) -> Tensor:
        device = self.embedding.weight.device
        tokens = pad([[id_ for part in parts for id_ in part] for parts in inputs], self.pad, device)
        places = pad([[place for part in parts for place in range(len(part))] for parts in inputs], 0, device)
        states = self.dropout(self.embedding(tokens) * self.width**0.5 + sinusoids(places, self.width))
        for layer in self.layers:
            states = layer(states, (tokens != self.pad)[:, None, None, :])
        return self.adaptation(self.norm(states[:, 0]))  # The state of [CLS]: [inputs, width].


class PaperNetwork(SenseNetwork):
    def __init__(self, shape: Shape, subwords: Subwords, dropout: float, settings: SenseSettings) -> None:
        super().__init__(settings)
        self.subwords = subwords
        self.context, self.constraint = (_TwoLayerEncoder(shape, subwords, dropout) for _ in range(2))

    def context_input(self, question: Question) -> InputParts:
        sentence, start, end, *_ = question
        spans = (0, start), (start, end), (end, len(sentence))
        before, term, after = (encode_span(self.subwords, sentence, *span, "source") for span in spans)
        first, separator, mask = (self.subwords.tags[tag] for tag in (TERM_START, SEPARATOR, MASK))
        return [first, *term, separator], [*before, *[mask] * len(term), *after]

    def read_terms(self, questions: Sequence[Question]) -> Tensor:
        return self.context(list(map(self.context_input, questions)))

    def read_senses(self, senses: Sequence[str]) -> Tensor:
        first = self.subwords.tags[TERM_START]
        rows = [[first, *self.subwords.encode(sense, "target")] for sense in senses]
        # The short and the long half are encoded apart, so that one long sense doesn't pad them all.
        order = torch.tensor([len(row) for row in rows]).argsort(stable=True)
        halves = [self.constraint([[rows[index]] for index in half.tolist()]) for half in order.chunk(2)]
        return torch.cat(halves)[order.argsort()]
