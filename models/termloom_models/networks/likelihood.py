"""The two numbers that a label-smoothed loss needs from each row of logits."""

from typing import Any

import torch
from torch import Tensor


class _GoldAndMean(torch.autograd.Function):
    """Autograd would make five tensors of [tokens, vocabulary] on the way back. This makes none."""

    @staticmethod
    def forward(context: Any, logits: Tensor, gold: Tensor) -> tuple[Tensor, Tensor]:
        log_probs = logits.log_softmax(dim=1, dtype=torch.promote_types(logits.dtype, torch.float32))
        context.save_for_backward(log_probs, gold)
        return log_probs.gather(1, gold[:, None])[:, 0], log_probs.mean(dim=1)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        log_probs, gold = context.saved_tensors
        of_gold, of_mean = (gradient[:, None] for gradient in gradients)
        gradient = log_probs.exp_().mul_(-(of_gold + of_mean)).add_(of_mean / log_probs.shape[1])
        return gradient.scatter_add_(1, gold[:, None], of_gold), None


def gold_and_mean(logits: Tensor, gold: Tensor) -> tuple[Tensor, Tensor]:
    """From logits [tokens, vocabulary]: each gold token's log-probability, and each row's mean one."""
    return _GoldAndMean.apply(logits, gold)
