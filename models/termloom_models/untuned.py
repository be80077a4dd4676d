"""Choosing on the development set what the base model of a tuned one translates: nothing, some text, or all."""

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from termloom_data.datasets.set_files import read_set, stream_set
from termloom_data.datasets.training_memory import write_training_memory
from termloom_data.encoders.hub import copy_model
from termloom_data.files import remove, write_json
from termloom_models.base_model import BaseModelSpec
from termloom_models.card import ADAPTER, CARD, UNTUNED, Card, read_card
from termloom_models.domain import Domain
from termloom_models.metrics import chrf
from termloom_models.settings import EvaluateSettings
from termloom_models.shipped import Product

log = logging.getLogger("termloom")
_SENTENCES = 300
_FEWEST_SENTENCES = 50
"""A smaller development set can't show a loss, so it gets the middle threshold."""
_THRESHOLDS = (0.9, 0.85, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2)
_TOLERANCE = 0.15
"""The chrF that the development set may lose, so that more of other text reaches the untuned model."""
_SLIGHT_GAIN = 1.0
"""If no threshold gains more chrF than this over the strictest, the gain isn't worth the harm to other text."""


def choose_threshold(
    likeness: Sequence[float], tuned: Sequence[str], untuned: Sequence[str], references: Sequence[str]
) -> float:
    """Return the highest threshold with which the sentences score nearly as well as with the best one."""

    def score(threshold: float) -> float:
        options = zip(likeness, tuned, untuned, strict=True)
        return chrf([inside if value >= threshold else outside for value, inside, outside in options], references)

    if len(references) < _FEWEST_SENTENCES:
        return _THRESHOLDS[len(_THRESHOLDS) // 2]
    scores = {threshold: score(threshold) for threshold in _THRESHOLDS}
    if max(scores.values()) - scores[_THRESHOLDS[0]] <= _SLIGHT_GAIN:
        return _THRESHOLDS[0]
    return next(threshold for threshold in _THRESHOLDS if scores[threshold] >= max(scores.values()) - _TOLERANCE)


def ship_the_better(model: Path, base: BaseModelSpec, sets: Path, sentences: int) -> None:
    """Take a language model's adapter away if the model does better without, and put both scores in its card."""
    card, examples = read_card(model), read_set(sets, "dev", 1, range(sentences))
    with tempfile.TemporaryDirectory(prefix="termloom-") as memory:
        write_training_memory(Path(memory), sets)
        product = Product(card.languages, None, Path(memory), EvaluateSettings())
        tuned, untuned = product.development_chrf(model, examples), product.untuned_chrf(base, examples)
    message = (
        "The %s model ships. On %d development sentences, the tuned one scores chrF %.1f and the untuned %.1f."
    )
    log.info(message, "untuned" if untuned > tuned else "tuned", len(examples), tuned, untuned)
    if untuned > tuned:
        card = Card.untuned(base, card.languages).model_copy(update={"method": card.method})
        remove(model / ADAPTER)
    write_json(model / CARD, card.model_dump() | {"development_chrf": {"tuned": tuned, "untuned": untuned}})


def keep_untuned(model: Path, base: BaseModelSpec, sets: Path, settings: EvaluateSettings) -> None:
    """Add the base model to a tuned model's folder, with the domain that says when each is used."""
    from termloom_models.networks.weights import store_in_half_precision

    card, examples = read_card(model), read_set(sets, "dev", 1, range(_SENTENCES))
    domain = Domain.learn((pair.source for pair in stream_set(sets, "train", 1)), card.languages.source)
    with tempfile.TemporaryDirectory(prefix="termloom-") as memory:
        write_training_memory(Path(memory), sets)
        product = Product(card.languages, None, Path(memory), settings)
        lines = product.translate(model, examples)
        likeness = [domain.likeness(line.source, line.match.score if line.match else 0.0) for line in lines]
        tuned, untuned = ([line.translation for line in lines] for _ in range(2))
        # Only the sentences that some threshold would give to the untuned model need its translation.
        doubtful = [index for index, value in enumerate(likeness) if value < max(_THRESHOLDS)]
        for index, text in zip(
            doubtful, product.translate_untuned(base, [examples[i] for i in doubtful]), strict=True
        ):
            untuned[index] = text
    threshold = choose_threshold(likeness, tuned, untuned, [example.target for example in examples])
    outside = sum(value < threshold for value in likeness)
    log.info(
        "The untuned model is kept for unfamiliar text: %d of %d development sentences.", outside, len(examples)
    )
    replace(domain, threshold=threshold).save(model)
    copy_model(base.folder.path, model / UNTUNED)
    store_in_half_precision(model / UNTUNED)
    write_json(model / CARD, card.model_dump() | {"keeps_untuned": True})
