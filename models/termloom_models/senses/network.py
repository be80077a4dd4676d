"""What Stage 1's networks share: a term in its sentence and a sense become vectors of one space."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

_UNSEEN = 0.5
"""What is added to each count, so that a sense that training never showed has a chance."""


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
        self.prior = nn.Parameter(torch.tensor([float(prior)]), requires_grad=prior)

    @abstractmethod
    def read_terms(self, questions: Sequence[Question]) -> Tensor:
        """The context encoder: [questions, width]."""

    @abstractmethod
    def read_senses(self, senses: Sequence[str]) -> Tensor:
        """The constraint encoder: [senses, width]."""

    def evidence(self, questions: Sequence[Question]) -> tuple[Tensor, Tensor]:
        """[questions, senses]: the scaled cosines, with -inf past a question's last sense; and the log counts."""
        places = {sense: at for at, sense in enumerate(dict.fromkeys(s for own in questions for s in own.senses))}
        terms, senses = self.read_terms(questions), self.read_senses(list(places))
        width = max(len(own.senses) for own in questions)
        rows = [[*zip(map(places.get, q.senses), q.counts, strict=True)] for q in questions]
        table = torch.tensor([row + [(-1, 0)] * (width - len(row)) for row in rows], device=terms.device)
        cosines = functional.normalize(terms.float()) @ functional.normalize(senses.float()).T
        scaled = cosines.gather(1, table[:, :, 0].clamp(min=0)) / self.temperature
        return scaled.masked_fill(table[:, :, 0] < 0, -torch.inf), (table[:, :, 1] + _UNSEEN).log()

    def forward(self, questions: Sequence[Question]) -> Tensor:
        """Log-probabilities [questions, senses]. With the right sense first, column 0 is equation 2's."""
        cosines, counts = self.evidence(questions)
        return (cosines + self.prior * counts).log_softmax(dim=1)
