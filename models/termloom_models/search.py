"""Batched beam search, against any `Decoder`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from termloom_models.networks.network import Decoder


@dataclass
class Goal:
    """One sentence's search."""

    prefix: Sequence[int]
    """Forced before the translation. It counts toward neither the score nor the length."""
    max_length: int
    """The most tokens after the prefix, without the end mark."""
    finished: list[tuple[float, list[int]]] = field(default_factory=list)

    def forced(self, position: int, end: int) -> int | None:
        if position < len(self.prefix):
            return self.prefix[position]
        return end if position >= len(self.prefix) + self.max_length else None


def _restrict(log_probs: Tensor, goals: Sequence[Goal], position: int, end: int, banned: Sequence[int]) -> None:
    """Rule out, in `log_probs` [sentences, beam, vocabulary], what can't come at this position."""
    log_probs[:, :, banned] = -torch.inf
    for own, goal in zip(log_probs, goals, strict=True):
        if (token := goal.forced(position, end)) is not None:
            price = 0.0 if position < len(goal.prefix) else own[:, token].clamp(min=-1e4)
            own.fill_(-torch.inf)[:, token] = price
        elif position == len(goal.prefix):
            own[:, end] = -torch.inf  # A sentence is never translated as nothing.


def beam_search(
    decoder: Decoder, goals: Sequence[Goal], beam: int, end: int, banned: Sequence[int], device: torch.device
) -> list[list[int]]:
    """Each sentence's best tokens by mean log-probability, without the prefix or the end mark."""
    active = list(goals)
    decoder.select(torch.arange(len(goals), device=device).repeat_interleave(beam), same_sources=False)
    scores = torch.full((len(goals), beam), -torch.inf, device=device)
    scores[:, 0] = 0  # The other rows would only repeat the first.
    written = torch.empty(len(goals) * beam, 0, dtype=torch.long, device=device)
    while True:
        position = written.shape[1]
        log_probs = decoder.step(written[:, -1] if position else None).unflatten(0, (len(active), beam))
        _restrict(log_probs, active, position, end, banned)
        size = log_probs.shape[2]
        # Of twice the beam's candidates at most half end, so enough go on.
        totals, choices = log_probs.add_(scores[:, :, None]).flatten(1).topk(2 * beam, dim=1)
        rows = choices // size + torch.arange(len(active), device=device)[:, None] * beam
        tokens = choices % size
        ending = tokens == end
        for sentence, rank in (ending & totals.isfinite())[:, :beam].nonzero().tolist():
            translation = written[rows[sentence, rank], len(active[sentence].prefix) :].tolist()
            active[sentence].finished.append((totals[sentence, rank].item() / (len(translation) + 1), translation))

        scores, ranks = totals.masked_fill(ending, -torch.inf).topk(beam, dim=1)
        going_on = [
            index
            for index, (goal, best) in enumerate(zip(active, scores[:, 0].tolist(), strict=True))
            if _may_improve(goal, best, position, beam)
        ]
        if not going_on:
            return [max(goal.finished, default=(0, []))[1] for goal in goals]
        rows, tokens = (values.gather(1, ranks)[going_on].flatten() for values in (rows, tokens))
        if beam > 1 or len(going_on) < len(active):
            decoder.select(rows, same_sources=len(going_on) == len(active))
        written = torch.cat([written[rows], tokens[:, None]], dim=1)
        scores, active = scores[going_on], [active[index] for index in going_on]


def _may_improve(goal: Goal, best_open: float, position: int, beam: int) -> bool:
    """A search ends with a beam's worth of translations, unless an open one is ahead of them all."""
    if best_open == -torch.inf:
        return False
    if len(goal.finished) < beam:
        return True
    return best_open / (position + 1 - len(goal.prefix)) > max(goal.finished)[0]
