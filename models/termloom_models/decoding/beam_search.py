"""Batched beam search, against any `Decoder`."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from termloom_models.decoding.constraints import SearchConstraints, punish_overrunning, restrict
from termloom_models.decoding.vdba import Progress, allocate
from termloom_models.methods.grammar import Options
from termloom_models.networks.network import Decoder

__all__ = ["SearchConstraints", "beam_search"]


class _Hypothesis(NamedTuple):
    goal: SearchConstraints
    written: tuple[int, ...]
    """Without the prefix."""
    progress: Progress | None
    score: float

    def options(self, position: int, end: int) -> Options:
        if position < len(self.goal.prefix):
            return Options([self.goal.prefix[position]])
        return self.goal.options(self.written, self.progress, end) if self.score > -torch.inf else Options([])

    def must_go_on(self, position: int, end: int) -> bool:
        """Whether it lacks a phrase that belongs inside the sentence."""
        after = self.progress_after(end) if self.goal.in_place and position >= len(self.goal.prefix) else None
        return bool(after and after.unmet)

    def advancing(self) -> set[int]:
        return self.goal.required.advancing(self.progress) if self.goal.required and self.progress else set()

    def progress_after(self, token: int) -> Progress | None:
        return self.goal.required.after(self.progress, token) if self.goal.required and self.progress else None


class _Candidate(NamedTuple):
    row: int
    token: int
    score: float


def _candidates(totals: Tensor, rows: Sequence[_Hypothesis], beam: int) -> list[list[_Candidate]]:
    """For each sentence, ways to go on from `totals` [rows, vocabulary], in their order of precedence."""
    size = totals.shape[1]
    # Of twice the beam's candidates at most half end, so enough go on.
    scores, choices = (own.tolist() for own in totals.view(-1, beam * size).topk(2 * beam, dim=1))
    found = [
        [_Candidate(first + choice // size, choice % size, score) for score, choice in zip(*own, strict=True)]
        for first, *own in zip(range(0, len(rows), beam), scores, choices, strict=True)
    ]
    if constrained := [row for row, own in enumerate(rows) if own.progress]:
        best = totals.argmax(dim=1).tolist()
        further = [(row, token) for row in constrained for token in sorted({best[row], *rows[row].advancing()})]
        for (row, token), score in zip(further, totals[tuple(zip(*further, strict=True))].tolist(), strict=True):
            found[row // beam].append(_Candidate(row, token, score))
    for sentence, own in enumerate(found):
        own = list(dict.fromkeys(candidate for candidate in own if candidate.score > -torch.inf))
        after = [progress for row, token, _ in own if (progress := rows[row].progress_after(token))]
        required = rows[sentence * beam].goal.required
        banks = list(map(required.bank, after)) if required else []
        order = allocate([score for *_, score in own], banks) if banks else range(len(own))
        found[sentence] = [own[index] for index in order]
    return found


def _advance(
    rows: Sequence[_Hypothesis], candidates: Sequence[_Candidate], position: int, beam: int, end: int
) -> list[tuple[int, int, _Hypothesis]]:
    """One sentence's next beam: each row's parent, token and hypothesis. It is empty when the search is over."""
    going_on: list[tuple[int, int, _Hypothesis]] = []
    for rank, (row, token, score) in enumerate(candidates):
        parent = rows[row]
        if position < len(parent.goal.prefix):
            going_on.append((row, token, parent))
        elif token == end:
            if rank < beam:
                parent.goal.finished.append((score / (len(parent.written) + 1), list(parent.written)))
        elif len(going_on) < beam:
            longer = _Hypothesis(parent.goal, (*parent.written, token), parent.progress_after(token), score)
            going_on.append((row, token, longer))
    if not going_on:
        return []
    row, token, best = max(going_on, key=lambda own: own[2].score)
    # A search ends with a beam's worth of translations, unless an open one is ahead of them all.
    # Where hypotheses that overrun are cast out, the beam may never fill.
    if (
        len(best.goal.finished) >= (1 if best.goal.in_place else beam)
        and best.score / len(best.written) <= max(best.goal.finished)[0]
    ):
        return []
    return going_on + [(row, token, best._replace(score=-torch.inf))] * (beam - len(going_on))


def beam_search(
    decoder: Decoder,
    goals: Sequence[SearchConstraints],
    beam: int,
    end: int,
    banned: Sequence[int],
    device: torch.device,
    continuations: Collection[int] = (),
) -> list[list[int]]:
    """Each sentence's best tokens by mean log-probability, without the prefix or the end mark."""
    decoder.select(torch.arange(len(goals), device=device).repeat_interleave(beam), same_sources=False)
    # A sentence's other rows would only repeat its first.
    rows = [
        _Hypothesis(goal, (), goal.required.start if goal.required else None, -torch.inf if rank else 0.0)
        for goal in goals
        for rank in range(beam)
    ]
    lengthening = torch.tensor(sorted(continuations), device=device) if continuations else None
    tokens, position = None, 0
    while True:
        log_probs = decoder.step(tokens)
        punish_overrunning(log_probs, [row.must_go_on(position, end) for row in rows], end)
        restrict(log_probs, [row.options(position, end) for row in rows], [*banned, end], lengthening)
        totals = log_probs.add_(torch.tensor([row.score for row in rows], device=device)[:, None])
        chosen = [
            new for own in _candidates(totals, rows, beam) for new in _advance(rows, own, position, beam, end)
        ]
        if not chosen:
            return [max(goal.finished, default=(0, []))[1] for goal in goals]
        parents, tokens = torch.tensor([own[:2] for own in chosen], device=device).T
        if beam > 1 or len(chosen) < len(rows):
            decoder.select(parents, same_sources=len(chosen) == len(rows))
        rows, position = [own[2] for own in chosen], position + 1
