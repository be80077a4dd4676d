"""The interface that the training loop and the search need of a network, and the likelihoods that it gives."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self

import torch
from torch import Tensor, nn
from torch.nn.attention import sdpa_kernel

from termloom_data.encoders.hardware import ATTENTION_KERNELS, best_dtype


class _GoldAndMean(torch.autograd.Function):
    """The log-probability of each row's gold token, and each row's mean log-probability.

    Autograd would make five tensors of [tokens, vocabulary] in the backward pass. This makes none.
    """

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


class Likelihoods(NamedTuple):
    """The log-probabilities that a loss needs. Each is [tokens], for the target tokens that are not padding."""

    gold: Tensor
    generated: Tensor
    """The gold token's log-probability without any copying."""
    mean: Tensor
    """The mean over the vocabulary, for label smoothing."""
    integrity: Tensor | None = None
    """VecConstNMT's log-probability that the gold token belongs to its position, and not to one nearby."""

    @classmethod
    def from_logits(cls, logits: Tensor, gold: Tensor) -> Self:
        generated, mean = _GoldAndMean.apply(logits, gold)  # From [tokens, vocabulary] and [tokens].
        return cls(generated, generated, mean)


class Decoder(Protocol):
    """A batch of translations that are being written, with a row for each hypothesis."""

    def step(self, tokens: Tensor | None) -> Tensor:
        """Return log-probabilities [rows, vocabulary] of what follows `tokens` [rows]. The first step has None."""

    def select(self, rows: Tensor, same_sources: bool) -> None:
        """Go on with these rows. With `same_sources`, each row still belongs to the source that it had."""


class Network(nn.Module, ABC):
    pad: int
    max_length: int | None = None
    """The most subwords that a source or a target may have, if the network has a fixed number of positions."""

    @abstractmethod
    def score(self, source: Tensor, target: Tensor, terms: Tensor | None = None) -> Likelihoods:
        """Score a padded batch [sentences, subwords]. `terms` is for a network that reads them apart."""

    @abstractmethod
    def start(self, source: Tensor, terms: Tensor | None = None) -> Decoder:
        """Encode a padded batch [sentences, subwords], and return the decoder that translates it."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    def parameter_groups(self) -> list[dict[str, Any]]:
        """Return the optimiser's parameter groups. `scale` multiplies a group's learning rate."""
        return [{"params": list(self.parameters()), "scale": 1.0}]

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @contextmanager
    def mixed_precision(self) -> Iterator[None]:
        """Compute products in bf16 within this context, where the hardware has it. Weights stay in fp32."""
        in_bf16 = best_dtype(self.device) == torch.bfloat16
        with torch.autocast(self.device.type, torch.bfloat16, enabled=in_bf16), sdpa_kernel(ATTENTION_KERNELS):
            yield
