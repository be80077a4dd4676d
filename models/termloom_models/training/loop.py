"""The training loop."""

import logging
import math
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from termloom_data.errors import TermloomError
from termloom_data.formats.sets import Example
from termloom_data.progress import progress
from termloom_models.metrics import chrf
from termloom_models.model import Model
from termloom_models.networks.network import Network
from termloom_models.settings import TrainSettings
from termloom_models.training.checkpoints import Position, resume, save_checkpoint, set_weights, weights_of
from termloom_models.training.examples import Encoded, TrainingSet
from termloom_models.training.loss import batch_loss
from termloom_models.training.optimisers import make_optimiser

log = logging.getLogger("termloom")
_LOSS_POINTS = 50
"""How many points the training curve gets."""


def learning_rate(settings: TrainSettings, step: int, done: float) -> float:
    """For update `step`, from 1, when the share `done` of training is behind."""
    if settings.schedule == "noam":
        return settings.learning_rate * min(step / settings.warmup_steps, math.sqrt(settings.warmup_steps / step))
    warmed = min(max(step / settings.warmup_steps, 5 * done), 1)
    return settings.learning_rate * warmed * min(1.25 * (1 - done), 1)


def descend(network: nn.Module, optimiser: torch.optim.Optimizer, loss: Tensor, rate: float) -> None:
    loss.backward()
    if not nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True).isfinite():
        raise TermloomError("Training diverged: the gradient is not finite. Lower `train.learning_rate`.")
    for group in optimiser.param_groups:
        group["lr"] = rate * group["scale"]
    optimiser.step()
    optimiser.zero_grad()


def update(
    network: Network,
    optimiser: torch.optim.Optimizer,
    batch: Sequence[Encoded],
    rate: float,
    settings: TrainSettings,
) -> tuple[float, int]:
    """One step. Returns the batch's summed cross-entropy, unsmoothed, and its target tokens."""
    network.train()
    loss, gold = batch_loss(network, batch, settings)
    descend(network, optimiser, loss, rate)
    return -gold.sum().item(), len(gold)


def _development_score(model: Model, examples: Sequence[Example]) -> float:
    outputs = model.translate([e.source for e in examples], [e.terms for e in examples], beam=1)
    return chrf(outputs, [example.target for example in examples])


def _remaining(
    data: TrainingSet, position: Position, epochs: float
) -> Iterator[tuple[list[Encoded], float, float]]:
    """Each batch still to come, with the share of training done before and after it."""
    while position.epoch < epochs:
        batches = data.batches(position.epoch)
        while position.batch < len(batches):
            before, after = ((position.epoch + (position.batch + n) / len(batches)) / epochs for n in (0, 1))
            if before >= 1:
                return
            position.batch += 1
            position.step += 1
            yield batches[position.batch - 1], before, min(after, 1)
        position.epoch, position.batch = position.epoch + 1, 0


def train(model: Model, sets: Path, settings: TrainSettings, checkpoint: Path) -> Position:
    """Train the model in place, going on from the checkpoint if there is one. It ends with its best weights."""
    network, label = model.network, f"train {model.card.method}"
    optimiser = make_optimiser(settings.optimiser, network, network.parameter_groups())
    position, best = resume(checkpoint, network, optimiser)
    data = TrainingSet(sets, model, settings)
    development = data.supply.development(settings.dev_sentences)
    started, loss, tokens = time.monotonic() - position.seconds, 0.0, 0
    total = math.ceil(len(data.examples) * settings.epochs * (1 - _last_done(position, settings)))
    with progress(label, total, "sentences") as advance:
        for batch, before, after in _remaining(data, position, settings.epochs):
            rate = learning_rate(settings, position.step, before)
            summed, count = update(network, optimiser, batch, rate, settings)
            loss, tokens = loss + summed, tokens + count
            advance(len(batch))
            point = {"step": position.step, "epoch": after * settings.epochs}
            validating = int(after * settings.validations) > int(before * settings.validations)
            if validating or int(after * _LOSS_POINTS) > int(before * _LOSS_POINTS):
                position.losses.append(point | {"loss": loss / tokens})
                loss, tokens = 0.0, 0
            if validating:
                score = _development_score(model, development)
                if all(score >= earlier["chrf"] for earlier in position.validations):
                    best = weights_of(network)
                position.validations.append(point | {"chrf": score})
                position.seconds = time.monotonic() - started
                if after < 1:
                    save_checkpoint(checkpoint, network, optimiser, best, position)
                log.info(
                    "%s: epoch %.1f, loss %.2f, development chrF %.1f",
                    label,
                    point["epoch"],
                    position.losses[-1]["loss"],
                    score,
                )
    set_weights(network, best)
    return position


def _last_done(position: Position, settings: TrainSettings) -> float:
    return position.validations[-1]["epoch"] / settings.epochs if position.validations else 0.0
