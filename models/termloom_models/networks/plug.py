"""VecConstNMT's output: the plug-in probability, the integrity loss and gated decoding (D-LCNMT section 3.2)."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

_TINY = 1e-12
INTEGRITY_WINDOW = 5


class Phrases(NamedTuple):
    """One side of a batch's constraints, each tensor [rows, subwords]."""

    tokens: Tensor
    number: Tensor
    """Which of its sentence's constraints a subword belongs to. Padding has -1."""
    place: Tensor
    """Its position in that constraint."""

    @property
    def real(self) -> Tensor:
        return self.number >= 0

    def distinct(self) -> Tensor:
        """True at each token's first place in its row."""
        earlier = (self.tokens[:, :, None] == self.tokens[:, None, :]).tril(-1).any(dim=2)
        return self.real & ~earlier

    def select(self, rows: Tensor) -> "Phrases":
        return Phrases(*(tensor[rows] for tensor in self))


def cosines(states: Tensor, embeddings: Tensor) -> Tensor:
    """[rows, states, embeddings]."""
    return (functional.normalize(states, dim=2) @ functional.normalize(embeddings, dim=2).mT).float()


def plug_in(generated: Tensor, plugged: Tensor, total: Tensor, gate: Tensor) -> Tensor:
    """The log of (1 − g)·P_model + g·P_plug, divided by its sum, since P_plug sums to `total` and not to 1.

    `generated` is P_model's log, and `gate` g's logit.
    """
    return torch.logaddexp(generated, gate + _log(plugged)) - functional.softplus(gate + _log(total))


def _log(values: Tensor) -> Tensor:
    return torch.where(values > 0, values.clamp(min=_TINY).log(), -1e4)


def integrity(states: Tensor, embeddings: Tensor, real: Tensor) -> Tensor:
    """Equation 5's log-probability [rows, positions], from the states and their gold tokens' embeddings."""
    places = torch.arange(real.shape[1], device=real.device)
    distance = (places[:, None] - places).abs()
    rivals = (distance <= INTEGRITY_WINDOW) & (real[:, None, :] | (distance == 0))
    scores = cosines(embeddings, states).masked_fill(~rivals, -torch.inf)
    return scores.log_softmax(dim=2).diagonal(dim1=1, dim2=2)


class Progress(NamedTuple):
    """Gated decoding's record (appendix A.1), each tensor [rows, subwords of the target constraints]."""

    due: Tensor
    """The subwords that would go on with a constraint under way."""
    done: Tensor
    """The subwords of the constraints that have been written whole."""

    def after(self, tokens: Tensor, phrases: Phrases) -> "Progress":
        """Once `tokens` [rows] are written. A constraint that is broken off starts again."""
        hit = (phrases.tokens == tokens[:, None]) & (self.due | (phrases.place == 0)) & phrases.real & ~self.done
        goes_on = functional.pad(phrases.place[:, 1:] > 0, (0, 1))
        ended = hit & ~goes_on
        ended &= ended.cumsum(dim=1) == 1  # One place meets one constraint.
        same = phrases.number[:, :, None] == phrases.number[:, None, :]
        done = self.done | (same & ended[:, None, :]).any(dim=2)
        return Progress(functional.pad((hit & goes_on)[:, :-1], (1, 0)) & ~done, done)
