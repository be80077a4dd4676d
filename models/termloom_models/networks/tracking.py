"""Following the terms while a translation is written: which are under way, and which are met."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from termloom_models.networks.layers import Memory


class Phrases(NamedTuple):
    """One side of a batch's terms, each tensor [rows, subwords]."""

    tokens: Tensor
    number: Tensor
    """Which of its sentence's terms a subword belongs to. Anything else has -1."""
    place: Tensor
    """Its position in that term."""

    @property
    def real(self) -> Tensor:
        return self.number >= 0

    def packed(self) -> "Phrases":
        """With nothing between the phrases."""
        first = (~self.real).byte().argsort(dim=1, stable=True)[:, : max(int(self.real.sum(dim=1).max()), 1)]
        return Phrases(*(tensor.gather(1, first) for tensor in self))

    def select(self, rows: Tensor) -> "Phrases":
        return Phrases(*(tensor[rows] for tensor in self))


def sides(terms: Tensor, pad: int, opening: int, closing: int) -> tuple[Phrases, Phrases]:
    """The source phrases and the target phrases, where they stand in rows of `source <C> target </C> …`."""
    opens, closes = terms == opening, terms == closing
    number, indices = closes.cumsum(dim=1), torch.arange(terms.shape[1], device=terms.device)
    place = indices - ((opens | closes) * (indices + 1)).cummax(dim=1).values
    text, in_target = ~(opens | closes) & (terms != pad), opens.cumsum(dim=1) > number
    source, target = (
        Phrases(terms.where(own, pad), number.where(own, -1), place.where(own, 0))
        for own in (text & ~in_target, text & in_target)
    )
    return source, target


class Tracker:
    """Gated decoding's record (D-LCNMT appendix A.1). A term that is broken off starts again."""

    def __init__(self, sources: Phrases, targets: Phrases, divider: int) -> None:
        self.sources, self.targets, self.divider = sources, targets, divider
        self.due, self.met = torch.zeros(2, *targets.tokens.shape, dtype=torch.bool, device=targets.tokens.device)

    def follow(self, written: Tensor) -> Tensor:
        """After each of some tokens [rows, steps], two marks [rows, steps, target subwords, 2].

        They say that the subword would go on with a term under way, and that its term has been written whole.
        """
        own, marks = self.targets, []
        first, goes_on = own.real & (own.place == 0), functional.pad(own.place[:, 1:] > 0, (0, 1))
        for tokens in written[:, :, None].unbind(dim=1):
            hit = (own.tokens == tokens) & (self.due | first) & ~self.met
            ended = torch.where(hit & ~goes_on, own.number, own.number.shape[1]).amin(dim=1, keepdim=True)
            # One place meets one term, and a forced prefix meets none.
            self.met = (self.met | (own.number == ended)) & (tokens != self.divider)
            self.due = functional.pad((hit & goes_on)[:, :-1], (1, 0)) & ~self.met
            marks.append(torch.stack([self.due, self.met], dim=2))
        return torch.stack(marks, dim=1).float()

    def of_sources(self, marks: Tensor) -> Tensor:
        """For each source subword, the marks that any subword of its translation has."""
        same = (self.sources.number[:, :, None] == self.targets.number[:, None, :]).float()
        return torch.einsum("rst,rqtm->rqsm", same, marks).float().clamp(max=1)

    def select(self, rows: Tensor, same_sources: bool) -> None:
        self.due, self.met = self.due[rows], self.met[rows]
        if not same_sources:
            self.sources, self.targets = self.sources.select(rows), self.targets.select(rows)


class Leaning(nn.Module):
    """Each attention head's learned bonus for a term under way, and its penalty for one that is met."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.tensor([[3.0], [-4.0]]).repeat(1, heads))

    def forward(self, memory: Memory, marks: Tensor) -> Memory:
        """The marks are of the memory's first positions."""
        bias = functional.pad(
            (marks @ self.weights).permute(0, 3, 1, 2), (0, memory.mask.shape[3] - marks.shape[2])
        )
        return memory._replace(mask=bias.masked_fill(~memory.seen(), -torch.inf))
