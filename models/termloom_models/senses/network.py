"""What Stage 1's networks share: a term in its sentence and a sense become vectors of one space."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from termloom_data.encoders.batches import pad
from termloom_models.senses.draft import Drafter

_SMOOTHING = 0.5
"""What is added to each count at first, so that a sense that training never showed has a chance."""


class Question(NamedTuple):
    sentence: str
    start: int
    end: int
    senses: Sequence[str]
    counts: Sequence[int]


def adaptation(inputs: int, width: int) -> nn.Module:
    """Equation 1: tanh(h·W1)·W2."""
    return nn.Sequential(nn.Linear(inputs, width, bias=False), nn.Tanh(), nn.Linear(width, width, bias=False))


class SenseNetwork(nn.Module, ABC):
    def __init__(self, temperature: float, prior: bool) -> None:
        super().__init__()
        self.temperature = temperature
        self.drafter: Drafter | None = None
        self.weights = nn.Parameter(torch.tensor([1.0, prior, 0, 0, math.log(_SMOOTHING)]), requires_grad=False)
        """Of each kind of evidence, and the smoothing's log. The draft's are 0 until fitted on held-out text."""

    @property
    def device(self) -> torch.device:
        return self.weights.device

    @abstractmethod
    def read_terms(self, questions: Sequence[Question]) -> Tensor:
        """The context encoder: [questions, width]."""

    @abstractmethod
    def read_senses(self, senses: Sequence[str]) -> Tensor:
        """The constraint encoder: [senses, width]."""

    def evidence(self, questions: Sequence[Question], drafting: bool) -> tuple[Tensor, Tensor]:
        """[questions, senses, 4]: the scaled cosine, the count and the draft's two; and the real senses."""
        places = {sense: at for at, sense in enumerate(dict.fromkeys(s for own in questions for s in own.senses))}
        terms, senses = self.read_terms(questions).float(), self.read_senses(list(places)).float()
        indices = pad([[places[sense] for sense in own.senses] for own in questions], -1, self.device)
        candidates = functional.embedding(indices.clamp(min=0), functional.normalize(senses))
        cosines = (candidates * functional.normalize(terms)[:, None]).sum(dim=2) / self.temperature
        counts = pad([own.counts for own in questions], 0, self.device).float()
        drafted = cosines.new_zeros(*indices.shape, 2)
        if self.drafter and drafting:
            found = self.drafter([own.sentence for own in questions], [own.senses for own in questions])
            drafted[indices >= 0] = drafted.new_tensor([pair for own in found for pair in own])
        return torch.cat([cosines[:, :, None], counts[:, :, None], drafted], dim=2), indices >= 0

    def forward(self, questions: Sequence[Question]) -> Tensor:
        """Log-probabilities [questions, senses]. With the right sense first, column 0 is equation 2's."""
        return weigh(*self.evidence(questions, bool(self.weights[2:4].any())), self.weights)


def weigh(evidence: Tensor, real: Tensor, weights: Tensor) -> Tensor:
    """A higher count never lowers a sense's score, so a sense gains nothing by being new."""
    cosines, counts, shown, chances = evidence.unbind(dim=2)
    prior = weights[1].clamp(min=0) * (counts + weights[4].exp()).log()
    scores = weights[0] * cosines + prior + weights[2] * shown + weights[3] * chances
    return scores.masked_fill(~real, -torch.inf).log_softmax(dim=1)
