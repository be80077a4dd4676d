"""ForceGen's copy mechanism (Song et al.): P = (1 − g)·P_vocabulary + g·P_copy."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

_TINY = 1e-12
_MOST_BONUS = 4.0


class Pointer(nn.Module):
    """The gate g, and one attention head over the source, in which the terms' translations stand."""

    def __init__(self, width: int, tracks: bool = False) -> None:
        super().__init__()
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.run = nn.Linear(width, 1)
        self.gate = nn.Linear(2 * width + 1, 1)
        self.owed = nn.Linear(width, 2) if tracks else None  # Two bonuses for the terms that are still unmet.

    def forward(
        self, states: Tensor, written: Tensor, encoded: Sequence[Tensor], mask: Tensor, unmet: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """Return the attention [rows, target, source] and the gate's logit [rows, target].

        `written` [rows, target] is the token before each position. `encoded` is the source, its states, and
        `self.key` of those. `unmet` [rows, target, source] marks the terms' subwords that are still to be written.
        """
        source, source_states, keys = encoded
        scores = (self.query(states) @ keys.transpose(1, 2)).float() * states.shape[2] ** -0.5
        # A term of several subwords is copied as a run, so the place just after the token last written
        # gets a learned bonus. A small network takes long to find that rule without help.
        follows = written[:, :, None] == functional.pad(source[:, None, :-1], (1, 0), value=-1)
        scores = scores + follows * (_MOST_BONUS * self.run(states).float().sigmoid())
        gate_bias: Tensor | float = 0.0
        if self.owed and unmet is not None:
            bonus, gate_bonus = (_MOST_BONUS * self.owed(states).float().sigmoid()).chunk(2, dim=2)
            scores, gate_bias = scores + bonus * unmet, gate_bonus * (unmet.amax(dim=2, keepdim=True) - 1 / 2)
        attention = scores.masked_fill(~mask[:, 0], -torch.inf).softmax(dim=2)
        in_run = (attention * follows).sum(dim=2, keepdim=True)  # [rows, target, 1]
        gate = self.gate(torch.cat([states, (attention @ source_states).float(), _MOST_BONUS * in_run], dim=2))
        return attention, (gate.float() + gate_bias)[:, :, 0]


def mix(generated: Tensor, copied: Tensor, gate: Tensor) -> Tensor:
    """Return the log of P, from the log of P_vocabulary, from P_copy, and from the gate's logit."""
    return torch.logaddexp(
        functional.logsigmoid(-gate) + generated, functional.logsigmoid(gate) + (copied + _TINY).log()
    )
