"""Applying a search's constraints to the log-probabilities of its next tokens."""

from collections.abc import Sequence

import torch
from torch import Tensor

from termloom_models.methods.grammar import Options

_LOWEST_LOG_PROB = -1e4
_OVERRUN_PENALTY = 100.0


def punish_overrunning(log_probs: Tensor, must_go_on: Sequence[bool], end: int) -> None:
    """Put each row that the network would end, but that must go on, behind every other."""
    if rows := [row for row, unfinished in enumerate(must_go_on) if unfinished]:
        log_probs[rows] -= _OVERRUN_PENALTY * (log_probs[rows].argmax(dim=1) == end)[:, None]


def restrict(
    log_probs: Tensor, options: Sequence[Options], no_text: Sequence[int], continuations: Tensor | None
) -> None:
    """Rule out, in `log_probs` [rows, vocabulary], what each row's options don't have."""
    rows = [row for row, allowed in enumerate(options) for _ in allowed.tags]
    tags = [tag for allowed in options for tag in allowed.tags]
    tag_log_probs = log_probs[rows, tags].clamp(min=_LOWEST_LOG_PROB)
    log_probs[:, no_text] = -torch.inf
    log_probs[[row for row, allowed in enumerate(options) if not allowed.text]] = -torch.inf
    if continuations is not None and (after := [row for row, allowed in enumerate(options) if allowed.after_term]):
        log_probs[after] = log_probs[after].index_fill(1, continuations, -torch.inf)
    for row, allowed in enumerate(options):
        if allowed.banned:
            log_probs[row, allowed.banned] = -torch.inf
    log_probs[rows, tags] = tag_log_probs
