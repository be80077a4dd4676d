"""A batch's loss."""

from collections.abc import Sequence

import torch
from torch import Tensor

from termloom_data.encoders.batches import pad
from termloom_models.methods.method import FREE, GIVEN, TERM, Encoded
from termloom_models.networks.network import Network
from termloom_models.settings import TrainSettings


def batch_loss(network: Network, batch: Sequence[Encoded], settings: TrainSettings) -> tuple[Tensor, Tensor]:
    """What training lowers; and the log-probability of each target token that it learns from."""
    sources, targets, terms, *_ = zip(*batch, strict=True)
    source, target = (pad(side, network.pad, network.device) for side in (sources, targets))
    with network.mixed_precision():
        found = network.score(source, target, pad(terms, network.pad, network.device) if any(terms) else None)
    roles = torch.tensor(
        [role for own in batch for role in (*own.roles, *[FREE] * (len(own.target) - len(own.roles)))],
        device=network.device,
    )
    weights = torch.where(roles == TERM, settings.term_weight, 1.0) * (roles != GIVEN)
    # A network that can copy must also generate every token unaided, or copied ones would teach it nothing.
    smoothing = settings.label_smoothing
    losses = -(1 - smoothing) * (found.gold + found.generated) / 2 - smoothing * found.mean
    total = (weights * losses).sum()
    if found.integrity is not None:
        total = total - settings.integrity_weight * found.integrity[roles == TERM].sum()
    return total / weights.sum(), found.gold.detach()[roles != GIVEN]
