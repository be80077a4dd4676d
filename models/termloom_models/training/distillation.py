"""Tuning that stays near the pretrained model (Khayrallah et al.).

Each target token is learned as a mixture of the reference's and of what the untuned model would write. The untuned
model sees no terms, so a term's own tokens are learned from the reference alone, as are the characters
that it lacks.
"""

import copy
from collections.abc import Sequence
from contextlib import nullcontext

import torch
from torch import Tensor

from termloom_data.encoders.batches import pad
from termloom_data.glossary.term import Term
from termloom_data.matching.renderings import renderings
from termloom_data.text.spans import overlaps
from termloom_models.methods.method import FREE, TERM, Encoded
from termloom_models.model import Model
from termloom_models.networks.pretrained import Pretrained
from termloom_models.settings import TrainSettings


def anchored(model: Model, example: Encoded, source: str, target: str, terms: Sequence[Term]) -> Encoded:
    """With the source that the untuned model reads, and roles that mark each term and the word before it."""
    spans = [
        (target.rfind(" ", 0, max(start - 1, 0)) + 1, end)
        for term in terms
        for start, end, _ in renderings(target, term.target, model.card.languages.target)
    ]
    ends = [len(model.vocabulary.decode(example.target[:at])) for at in range(len(example.target) + 1)]
    added = model.vocabulary.size - len(model.card.added_characters)
    roles = [
        TERM if id_ >= added or overlaps((ends[at], ends[at + 1] + 1), spans) else FREE
        for at, id_ in enumerate(example.target)
    ]
    return example._replace(roles=roles, plain=model.prompt(source, []).source)


class Anchor:
    def __init__(self, network: Pretrained, settings: TrainSettings) -> None:
        """The network must be as yet untrained. With LoRA it is its own untuned twin, once the updates are off."""
        self._network, self._settings = network, settings
        self._untuned = network if settings.lora_rank else copy.deepcopy(network).eval()

    @torch.no_grad()
    def _untuned_probabilities(self, source: Tensor, target: Tensor) -> Tensor:
        with self._network.model.disable_adapter() if self._settings.lora_rank else nullcontext():
            return self._untuned.logits(source, target).softmax(dim=1, dtype=torch.float32)

    def loss(self, batch: Sequence[Encoded]) -> tuple[Tensor, Tensor]:
        """What training lowers; and the log-probability of each target token."""
        network, settings = self._network, self._settings
        sides = [own.source for own in batch], [own.plain for own in batch], [own.target for own in batch]
        source, plain, target = (pad(side, network.pad, network.device) for side in sides)
        with network.mixed_precision():
            wanted = self._untuned_probabilities(plain, target)
            log_probs = network.logits(source, target).log_softmax(dim=1, dtype=torch.float32)
        is_term = torch.tensor([role == TERM for own in batch for role in own.roles], device=network.device)
        shares, gold = settings.anchor_share * ~is_term, target[target != network.pad][:, None]
        wanted.mul_(shares[:, None]).scatter_add_(1, gold, 1 - shares[:, None])
        if smoothing := settings.label_smoothing:
            wanted.mul_(1 - smoothing).add_(smoothing / wanted.shape[1])
        weights = torch.where(is_term, settings.term_weight, 1.0)
        loss = -torch.dot(wanted.mul_(weights[:, None]).flatten(), log_probs.flatten()) / weights.sum()
        return loss, log_probs.detach().gather(1, gold)[:, 0]
