"""The training loop."""

import logging
import math
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from termloom_data.errors import TermloomError
from termloom_data.formats.sets import Example
from termloom_data.progress import progress
from termloom_models.metrics import chrf
from termloom_models.model import Model
from termloom_models.networks.pretrained import Pretrained
from termloom_models.settings import TrainSettings
from termloom_models.training.anchor import Anchor
from termloom_models.training.checkpoints import Position, resume, save_checkpoint, set_weights, weights_of
from termloom_models.training.examples import TrainingSet
from termloom_models.training.loss import batch_loss
from termloom_models.training.optimisers import make_optimiser

log = logging.getLogger("termloom")
Item = TypeVar("Item")
_LOSS_POINTS = 50
"""How many points the training curve gets."""


def learning_rate(settings: TrainSettings, step: int, done: float) -> float:
    """For update `step`, from 1, when the share `done` of training is behind."""
    if settings.schedule == "noam":
        return settings.learning_rate * min(step / settings.warmup_steps, math.sqrt(settings.warmup_steps / step))
    warmed = min(max(step / settings.warmup_steps, 5 * done), 1)
    return settings.learning_rate * warmed * min(1.25 * (1 - done), 1)


class Lesson(NamedTuple, Generic[Item]):
    """What a network is to learn."""

    label: str
    size: int
    """The sentences in an epoch."""
    batches: Callable[[int], list[list[Item]]]
    """An epoch's, which depend on the seed and the epoch alone."""
    loss: Callable[[Sequence[Item]], tuple[Tensor, Tensor]]
    """What to lower; and the log-probability of each right answer."""
    metric: str
    validate: Callable[[], float]


def update(network: nn.Module, optimiser: torch.optim.Optimizer, loss: Tensor, rate: float) -> None:
    loss.backward()
    if not nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True).isfinite():
        raise TermloomError("Training diverged: the gradient is not finite. Lower `train.learning_rate`.")
    for group in optimiser.param_groups:
        group["lr"] = rate * group["scale"]
    optimiser.step()
    optimiser.zero_grad()


def _remaining(
    lesson: Lesson[Item], position: Position, epochs: float
) -> Iterator[tuple[list[Item], float, float]]:
    """Each batch still to come, with the share of training done before and after it."""
    while position.epoch < epochs:
        batches = lesson.batches(position.epoch)
        while position.batch < len(batches):
            before, after = ((position.epoch + (position.batch + n) / len(batches)) / epochs for n in (0, 1))
            if before >= 1:
                return
            position.batch += 1
            position.step += 1
            yield batches[position.batch - 1], before, min(after, 1)
        position.epoch, position.batch = position.epoch + 1, 0


def fit(
    network: nn.Module,
    groups: list[dict[str, Any]],
    lesson: Lesson[Item],
    settings: TrainSettings,
    checkpoint: Path,
) -> Position:
    """Train the network in place, going on from the checkpoint if there is one. It ends with its best weights."""
    optimiser = make_optimiser(settings.optimiser, network, groups)
    position, best = resume(checkpoint, network, optimiser)
    started, summed, count = time.monotonic() - position.seconds, 0.0, 0
    epochs_done = position.validations[-1]["epoch"] if position.validations else 0.0
    with progress(lesson.label, math.ceil(lesson.size * (settings.epochs - epochs_done)), "sentences") as advance:
        for batch, before, after in _remaining(lesson, position, settings.epochs):
            network.train()
            loss, right = lesson.loss(batch)
            update(network, optimiser, loss, learning_rate(settings, position.step, before))
            summed, count = summed - right.sum().item(), count + len(right)
            advance(len(batch))
            point = {"step": position.step, "epoch": after * settings.epochs}
            validating = int(after * settings.validations) > int(before * settings.validations)
            if validating or int(after * _LOSS_POINTS) > int(before * _LOSS_POINTS):
                position.losses.append(point | {"loss": summed / count})
                summed, count = 0.0, 0
            if validating:
                score = lesson.validate()
                if all(score >= earlier[lesson.metric] for earlier in position.validations):
                    best = weights_of(network)
                position.validations.append(point | {lesson.metric: score})
                position.seconds = time.monotonic() - started
                if after < 1:
                    save_checkpoint(checkpoint, network, optimiser, best, position)
                told = lesson.label, point["epoch"], position.losses[-1]["loss"], lesson.metric, score
                log.info("%s: epoch %.1f, loss %.2f, development %s %.1f", *told)
    set_weights(network, best)
    return position


def _development_score(model: Model, examples: Sequence[Example]) -> float:
    outputs = model.translate([e.source for e in examples], [e.terms for e in examples], beam=1)
    return chrf(outputs, [example.target for example in examples])


def train(model: Model, sets: Path, settings: TrainSettings, checkpoint: Path) -> Position:
    """`fit` a translation model."""
    if not model.method.learns_to_obey:
        settings = settings.model_copy(update={"swap_share": 0.0, "term_weight": 1.0})
    if model.method.divided[1]:  # The untuned model can't read a target that starts with terms.
        settings = settings.model_copy(update={"anchor_share": 0.0})
    network = model.network
    anchor = Anchor(network, settings) if settings.anchor_share and isinstance(network, Pretrained) else None
    data = TrainingSet(sets, model, settings)
    development = data.supply.development(settings.dev_sentences)
    lesson = Lesson(
        f"train {model.card.method}",
        data.size,
        data.batches,
        anchor.loss if anchor else lambda batch: batch_loss(network, batch, settings),
        "chrf",
        lambda: _development_score(model, development),
    )
    untuned = weights_of(network) if settings.update_share < 1 else {}
    position = fit(network, network.parameter_groups(), lesson, settings, checkpoint)
    if isinstance(network, Pretrained):
        network.draw_back(untuned, settings.update_share)
        if settings.lora_rank:
            network.merge_adapters()
    return position
