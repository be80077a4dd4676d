"""Fine-tuning with distillation, which keeps a model near its base model (Khayrallah et al.).

The teacher is the base model before tuning. Each target token is learned as a mixture of the reference's token and
the teacher's prediction. The teacher sees no terms, so a term's tokens are learned from the reference alone. So
are the characters that were added to the vocabulary.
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
from termloom_models.methods.method import FREE, TERM, EncodedExample
from termloom_models.model import Model
from termloom_models.networks.pretrained import Pretrained
from termloom_models.settings import TrainSettings


def add_teacher_input(
    model: Model, example: EncodedExample, source: str, target: str, terms: Sequence[Term]
) -> EncodedExample:
    """Add the teacher's source to an example, and mark each term and the word before it with the role `TERM`."""
    spans = [
        (target.rfind(" ", 0, max(start - 1, 0)) + 1, end)
        for term in terms
        for start, end, _ in renderings(target, term.target, model.card.languages.target)
    ]
    offsets = [len(model.vocabulary.decode(example.target[:count])) for count in range(len(example.target) + 1)]
    first_added = model.vocabulary.size - len(model.card.added_characters)
    roles = [
        TERM if token >= first_added or overlaps((offsets[index], offsets[index + 1] + 1), spans) else FREE
        for index, token in enumerate(example.target)
    ]
    return example._replace(roles=roles, plain=model.prompt(source, []).source)


class Distillation:
    """The distillation loss of a network, which must not have been tuned yet.

    With LoRA the teacher needs no copy: it is the same network with its adapters switched off.
    """

    def __init__(self, network: Pretrained, settings: TrainSettings) -> None:
        self._network, self._settings = network, settings
        self._teacher = network if settings.lora_rank else copy.deepcopy(network)

    @torch.no_grad()
    def _teacher_probabilities(self, source: Tensor, target: Tensor) -> Tensor:
        """Return the untuned model's prediction [tokens, size] of each target token, with no dropout."""
        training = self._network.training
        self._teacher.eval()
        with self._teacher.model.disable_adapter() if self._settings.lora_rank else nullcontext():
            logits = self._teacher.logits(source, target)
        self._network.train(training)
        return logits.softmax(dim=1, dtype=torch.float32)

    def loss(self, batch: Sequence[EncodedExample]) -> tuple[Tensor, Tensor]:
        """Return the loss, and the log-probability of each target token."""
        network, settings = self._network, self._settings
        sides = zip(*((example.source, example.plain, example.target) for example in batch), strict=True)
        source, plain, target = (pad(side, network.pad, network.device) for side in sides)
        with network.mixed_precision():
            labels = self._teacher_probabilities(plain, target)
            log_probs = network.logits(source, target).log_softmax(dim=1, dtype=torch.float32)  # [tokens, size]
        is_term = torch.tensor(
            [role == TERM for example in batch for role in example.roles], device=network.device
        )
        teacher_share, gold = settings.anchor_share * ~is_term, target[target != network.pad][:, None]
        labels.mul_(teacher_share[:, None]).scatter_add_(1, gold, 1 - teacher_share[:, None])
        if smoothing := settings.label_smoothing:
            labels.mul_(1 - smoothing).add_(smoothing / labels.shape[1])
        weights = torch.where(is_term, settings.term_weight, 1.0)
        loss = -torch.dot(labels.mul_(weights[:, None]).flatten(), log_probs.flatten()) / weights.sum()
        return loss, log_probs.detach().gather(1, gold)[:, 0]
