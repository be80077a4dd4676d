"""VecConstNMT's output: the plug-in probability and the integrity loss (D-LCNMT section 3.2)."""

import torch
from torch import Tensor
from torch.nn import functional

_TINY = 1e-12
INTEGRITY_WINDOW = 5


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
