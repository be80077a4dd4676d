"""What one sentence's search must keep to, and the masks that hold it to that."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from termloom_models.decoding.vdba import Progress, Required, Tokens
from termloom_models.methods.grammar import Grammar, Options

_LOWEST = -1e4
_OVERRUN = 100.0


@dataclass
class SearchConstraints:
    """One sentence's search."""

    prefix: Sequence[int]
    """Forced before the translation. It counts toward neither the score nor the length."""
    max_length: int
    """The most tokens after the prefix, but for the end mark and what the grammar and the phrases still need."""
    finished: list[tuple[float, list[int]]] = field(default_factory=list)
    grammar: Grammar | None = None
    required: Required | None = None
    banned: Sequence[Tokens] = ()
    in_place: bool = False
    """Whether a required phrase must not be added to a translation that the network holds to be over."""

    def options(self, written: Sequence[int], progress: Progress | None, end: int) -> Options:
        """What may follow the tokens after the prefix."""
        completing = {own[-1] for own in self.banned if own[:-1] == tuple(written[len(written) - len(own) + 1 :])}
        if completing and self.required and progress:
            completing -= self.required.advancing(progress)  # A required phrase may start with a banned one.
        return self._options(written, progress, end)._replace(banned=sorted(completing))

    def _options(self, written: Sequence[int], progress: Progress | None, end: int) -> Options:
        # A sentence is never translated as nothing.
        options = self.grammar.options(written) if self.grammar else Options([end] if written else [], text=True)
        out_of_room = len(written) >= self.max_length
        if self.required and progress and options.text and self.required.after(progress, end).unmet:
            if out_of_room:
                return Options(sorted(self.required.advancing(progress)))
            return options._replace(tags=[tag for tag in options.tags if tag != end])
        return Options(options.tags) if out_of_room and options.tags else options


def punish_overrunning(log_probs: Tensor, must_go_on: Sequence[bool], end: int) -> None:
    """A row that the network would end, but that must go on, falls behind every other."""
    if rows := [row for row, own in enumerate(must_go_on) if own]:
        log_probs[rows] -= _OVERRUN * (log_probs[rows].argmax(dim=1) == end)[:, None]


def restrict(
    log_probs: Tensor, options: Sequence[Options], no_text: Sequence[int], continuations: Tensor | None
) -> None:
    """Rule out, in `log_probs` [rows, vocabulary], what each row's options don't have."""
    rows = [row for row, own in enumerate(options) for _ in own.tags]
    tags = [tag for own in options for tag in own.tags]
    prices = log_probs[rows, tags].clamp(min=_LOWEST)
    log_probs[:, no_text] = -torch.inf
    log_probs[[row for row, own in enumerate(options) if not own.text]] = -torch.inf
    if continuations is not None and (after := [row for row, own in enumerate(options) if own.after_term]):
        log_probs[after] = log_probs[after].index_fill(1, continuations, -torch.inf)
    for row, own in enumerate(options):
        if own.banned:
            log_probs[row, own.banned] = -torch.inf
    log_probs[rows, tags] = prices
