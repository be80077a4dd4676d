"""ForceGen's copy mechanism (Song et al.): P = (1 − g)·P_vocabulary + g·P_copy."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

_TINY = 1e-12
_RUN_SCALE = 4.0


class Pointer(nn.Module):
    """One attention head over the source, where the target terms stand, and the gate g."""

    def __init__(self, width: int, tracks: bool = False) -> None:
        super().__init__()
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.run = nn.Linear(width, 1)
        self.gate = nn.Linear(2 * width + 1, 1)
        self.owed = nn.Linear(width, 2) if tracks else None

    def forward(
        self, states: Tensor, written: Tensor, encoded: Sequence[Tensor], mask: Tensor, unmet: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """Attention [rows, target, source] and the gate's logit [rows, target].

        `written` [rows, target] is the token before each position. `encoded` is the source, its states, and
        `self.key` of those. `unmet` [rows, target, source] marks the terms' subwords that are still to be written.
        """
        source, memory, keys = encoded
        scores = (self.query(states) @ keys.transpose(1, 2)).float() * states.shape[2] ** -0.5
        # A term of several subwords is copied as a run, so the place just after the token last written
        # gets a learned bonus. A small network takes long to find that rule unaided.
        follows = written[:, :, None] == functional.pad(source[:, None, :-1], (1, 0), value=-1)
        scores = scores + follows * (_RUN_SCALE * self.run(states).float().sigmoid())
        urge: Tensor | float = 0.0
        if self.owed and unmet is not None:
            bonus, opening = (_RUN_SCALE * self.owed(states).float().sigmoid()).chunk(2, dim=2)
            scores, urge = scores + bonus * unmet, opening * (unmet.amax(dim=2, keepdim=True) - 1 / 2)
        attention = scores.masked_fill(~mask[:, 0], -torch.inf).softmax(dim=2)
        in_run = (attention * follows).sum(dim=2, keepdim=True)
        gate = self.gate(torch.cat([states, (attention @ memory).float(), _RUN_SCALE * in_run], dim=2))
        return attention, (gate.float() + urge)[:, :, 0]


def mix(generated: Tensor, copied: Tensor, gate: Tensor) -> Tensor:
    """The mixture's log, from P_vocabulary's log, P_copy, and the gate's logit."""
    return torch.logaddexp(
        functional.logsigmoid(-gate) + generated, functional.logsigmoid(gate) + (copied + _TINY).log()
    )
