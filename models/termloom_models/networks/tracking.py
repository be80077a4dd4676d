"""Tracking the terms while a translation is written: which are under way, and which are met (written whole)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from termloom_models.networks.layers import KeyValues


class TermSide(NamedTuple):
    """The source side or the target side of a batch's terms. Each tensor is [rows, subwords]."""

    tokens: Tensor
    number: Tensor
    """Which of its sentence's terms a subword belongs to. Anything else has -1."""
    place: Tensor
    """The subword's position in its term."""

    @property
    def real(self) -> Tensor:
        return self.number >= 0

    def packed(self) -> "TermSide":
        """Move each row's terms to its start, with nothing between them."""
        order = (~self.real).byte().argsort(dim=1, stable=True)[:, : max(int(self.real.sum(dim=1).max()), 1)]
        return TermSide(*(tensor.gather(1, order) for tensor in self))

    def select(self, rows: Tensor) -> "TermSide":
        return TermSide(*(tensor[rows] for tensor in self))


def split_sides(terms: Tensor, pad: int, opening: int, closing: int) -> list[TermSide]:
    """Split rows of `source <C> target </C> …` into sources and targets. Each subword keeps its column."""
    opens, closes = terms == opening, terms == closing
    number, indices = closes.cumsum(dim=1), torch.arange(terms.shape[1], device=terms.device)
    place = indices - ((opens | closes) * (indices + 1)).cummax(dim=1).values  # Counted from the last tag.
    text, in_target = ~(opens | closes) & (terms != pad), opens.cumsum(dim=1) > number
    return [
        TermSide(terms.where(in_side, pad), number.where(in_side, -1), place.where(in_side, 0))
        for in_side in (text & ~in_target, text & in_target)
    ]


class Tracker:
    """The state of gated decoding (D-LCNMT appendix A.1). A term that is broken off starts again."""

    def __init__(self, sources: TermSide, targets: TermSide, divider: int) -> None:
        self.sources, self.targets, self.divider = sources, targets, divider
        self.due, self.met = torch.zeros(2, *targets.tokens.shape, dtype=torch.bool, device=targets.tokens.device)

    def follow(self, written: Tensor) -> Tensor:
        """Read some tokens [rows, steps], and return the marks after each: [rows, steps, target subwords, 2].

        The first mark says that the subword is due next in a term under way. The second says that its term is met.
        """
        targets, marks = self.targets, []
        first, goes_on = targets.real & (targets.place == 0), functional.pad(targets.place[:, 1:] > 0, (0, 1))
        for tokens in written[:, :, None].unbind(dim=1):
            hit = (targets.tokens == tokens) & (self.due | first) & ~self.met  # [rows, target subwords]
            # One place in the output meets one term at most, and a forced prefix meets none.
            ended = torch.where(hit & ~goes_on, targets.number, targets.number.shape[1]).amin(dim=1, keepdim=True)
            self.met = (self.met | (targets.number == ended)) & (tokens != self.divider)
            self.due = functional.pad((hit & goes_on)[:, :-1], (1, 0)) & ~self.met
            marks.append(torch.stack([self.due, self.met], dim=2))
        return torch.stack(marks, dim=1).float()

    def source_marks(self, marks: Tensor) -> Tensor:
        """Give each source subword the marks of its translation's subwords: [rows, steps, source subwords, 2]."""
        same_term = (self.sources.number[:, :, None] == self.targets.number[:, None, :]).float()
        return torch.einsum("rst,rqtm->rqsm", same_term, marks).float().clamp(max=1)

    def select(self, rows: Tensor, same_sources: bool) -> None:
        self.due, self.met = self.due[rows], self.met[rows]
        if not same_sources:
            self.sources, self.targets = self.sources.select(rows), self.targets.select(rows)


class TermBias(nn.Module):
    """Each attention head's learned bonus for a term under way, and its penalty for one that is met.

    Stored weights know this module by the name `leaning`.
    """

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.tensor([[3.0], [-4.0]]).repeat(1, heads))

    def forward(self, attended: KeyValues, marks: Tensor) -> KeyValues:
        """Turn the mask into a bias [rows, heads, steps, positions]. The marks belong to the first positions."""
        bias = functional.pad(
            (marks @ self.weights).permute(0, 3, 1, 2), (0, attended.mask.shape[3] - marks.shape[2])
        )
        return attended._replace(mask=bias.masked_fill(~attended.never_empty().mask, -torch.inf))
