"""The training loop."""

import logging
import math
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from termloom_data.datasets.set_files import Example
from termloom_data.errors import TermloomError
from termloom_data.progress import progress
from termloom_models.metrics import chrf
from termloom_models.model import Model
from termloom_models.networks.pretrained import Pretrained
from termloom_models.settings import TrainSettings
from termloom_models.training.checkpoints import Position, resume, save_checkpoint, set_weights, weights_of
from termloom_models.training.distillation import Anchor
from termloom_models.training.distributed import SharedLoss, process_rank, summed, world_size
from termloom_models.training.examples import TrainingSet
from termloom_models.training.loss import batch_loss
from termloom_models.training.optimisers import make_optimiser

log = logging.getLogger("termloom")
Item = TypeVar("Item")
_LOSS_POINTS = 50
"""How many points the training curve gets."""
_CHECKPOINT_SECONDS = 300
"""A checkpoint is saved at each validation, and at a point of the curve when the last is older than this."""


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
    """A turn's, which depend on the seed and the turn alone."""
    loss: Callable[[Sequence[Item]], tuple[Tensor, Tensor]]
    """What to lower; and the log-probability of each right answer."""
    metric: str
    validate: Callable[[], float]
    turns: int = 1
    """In an epoch."""


def update(network: nn.Module, optimiser: torch.optim.Optimizer, loss: Tensor, rate: float) -> None:
    loss.backward()
    if not nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True).isfinite():
        raise TermloomError("Training diverged: the gradient is not finite. Lower `train.learning_rate`.")
    for group in optimiser.param_groups:
        group["lr"] = rate * group["scale"]
    optimiser.step()
    optimiser.zero_grad()


def _remaining(
    lesson: Lesson[Item], position: Position, settings: TrainSettings
) -> Iterator[tuple[list[list[Item]], float, float]]:
    """The batches of each update still to come, with the share of training done before and after it."""
    turns = settings.epochs * lesson.turns
    while position.epoch < turns:
        batches = lesson.batches(position.epoch)
        while position.batch < len(batches):
            own = batches[position.batch : position.batch + settings.batches_per_update]
            before, after = ((position.epoch + (position.batch + n) / len(batches)) / turns for n in (0, len(own)))
            if before >= 1:
                return
            position.batch += len(own)
            position.step += 1
            yield own, before, min(after, 1)
        position.epoch, position.batch = position.epoch + 1, 0
        del batches


def _last_loss(
    shared: SharedLoss, batches: Sequence[Sequence[Item]], seed: str | None, rights: list[Tensor]
) -> Tensor:
    """Go through this process's share of an update's batches. The last one's loss is left for `update`.

    With a seed, a batch has the same dropout whichever process gets it.
    """

    def loss_of(number: int) -> Tensor:
        if seed:
            torch.manual_seed(zlib.crc32(f"{seed} {number}".encode()))
        loss, right = shared(batches[number])
        rights.append(right)
        return loss * (world_size() / len(batches))

    if not (own := range(process_rank(), len(batches), world_size())):
        return shared(batches[0])[0] * 0  # It must take part even so.
    for number in own[:-1]:
        with shared.unshared():
            loss_of(number).backward()
    return loss_of(own[-1])


def _passes(before: float, after: float, marks: int) -> bool:
    return int(after * marks) > int(before * marks)


def fit(
    network: nn.Module,
    groups: list[dict[str, Any]],
    lesson: Lesson[Item],
    settings: TrainSettings,
    checkpoint: Path,
) -> Position:
    """Train the network in place, going on from the checkpoint if there is one. It ends with its best weights.

    In a team, only the first process validates, and ends with those weights.
    """
    optimiser = make_optimiser(settings.optimiser, network, groups)
    position, best = resume(checkpoint, network, optimiser)
    shared, saved = SharedLoss(network, lesson.loss), time.monotonic()
    started, total, count = saved - position.seconds, 0.0, 0
    done = position.losses[-1]["epoch"] / settings.epochs if position.losses else 0.0
    with progress(
        lesson.label, math.ceil(lesson.size * settings.epochs * (1 - done)), "sentences", done
    ) as advance:
        for batches, before, after in _remaining(lesson, position, settings):
            network.train()
            seed = f"{settings.seed} {position.step}" if settings.batches_per_update > 1 else None
            rights: list[Tensor] = []
            loss = _last_loss(shared, batches, seed, rights)
            update(network, optimiser, loss, learning_rate(settings, position.step, before))
            total, count = total - sum(own.sum().item() for own in rights), count + sum(map(len, rights))
            advance(sum(map(len, batches)))
            validating = _passes(before, after, settings.validations)
            if not (validating or _passes(before, after, _LOSS_POINTS)):
                continue
            point = {"step": position.step, "epoch": after * settings.epochs}
            total, tokens, overdue = summed(total, count, time.monotonic() - saved > _CHECKPOINT_SECONDS)
            position.losses.append(point | {"loss": total / tokens})
            total, count = 0.0, 0
            if validating and not process_rank():
                score = lesson.validate()
                if all(score >= earlier[lesson.metric] for earlier in position.validations):
                    best = weights_of(network)
                position.validations.append(point | {lesson.metric: score})
                told = lesson.label, point["epoch"], position.losses[-1]["loss"], lesson.metric, score
                log.info("%s: epoch %.1f, loss %.2f, development %s %.1f", *told)
            position.seconds = time.monotonic() - started
            if (validating or overdue) and after < 1:
                save_checkpoint(checkpoint, network, optimiser, best, position)
                saved = time.monotonic()
    if not process_rank():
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
    development = data.stretches.at(0).supply.development(settings.dev_sentences)
    lesson = Lesson(
        f"train {model.card.method}",
        data.size,
        data.batches,
        anchor.loss if anchor else lambda batch: batch_loss(network, batch, settings),
        "chrf",
        lambda: _development_score(model, development),
        len(data.stretches),
    )
    untuned = weights_of(network) if settings.update_share < 1 else {}
    position = fit(network, network.parameter_groups(), lesson, settings, checkpoint)
    if isinstance(network, Pretrained):
        network.draw_back(untuned, settings.update_share)
        if settings.lora_rank:
            network.merge_adapters()
    return position
