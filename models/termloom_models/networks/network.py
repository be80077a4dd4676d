"""What the training loop and the search need of a network."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor, nn

from termloom_data.encoders.hardware import best_dtype


class Likelihoods(NamedTuple):
    """Log-probabilities, for each target token but padding."""

    gold: Tensor
    generated: Tensor
    """Of the gold token, without any copying."""
    mean: Tensor
    """The mean over the vocabulary, for label smoothing."""
    integrity: Tensor | None = None
    """VecConstNMT's: that the gold token belongs to its position, and not to one nearby."""


class Decoder(Protocol):
    """A batch of translations under way, a row for each hypothesis."""

    def step(self, tokens: Tensor | None) -> Tensor:
        """Log-probabilities [rows, vocabulary] of what follows `tokens` [rows]; None at the start."""

    def select(self, rows: Tensor, same_sources: bool) -> None:
        """Go on with these rows. With `same_sources`, each row still belongs to the source it had."""


class Network(nn.Module, ABC):
    pad: int
    max_length: int | None = None
    """The most subwords a side that it has positions for."""

    @abstractmethod
    def score(self, source: Tensor, target: Tensor, terms: Tensor | None = None) -> Likelihoods:
        """For padded batches [sentences, subwords]. `terms` is for a network that reads them apart."""

    @abstractmethod
    def start(self, source: Tensor, terms: Tensor | None = None) -> Decoder:
        """Encode a padded batch [sentences, subwords]."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    def parameter_groups(self) -> list[dict[str, Any]]:
        """The optimiser's groups. `scale` multiplies a group's learning rate."""
        return [{"params": list(self.parameters()), "scale": 1.0}]

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def mixed_precision(self) -> torch.autocast:
        """Weights stay in fp32; products are in bf16 where the hardware has it."""
        enabled = best_dtype(self.device) == torch.bfloat16
        return torch.autocast(self.device.type, torch.bfloat16, enabled=enabled)
