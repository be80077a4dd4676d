"""An epoch's batches. Each sentence is shown in a mode drawn afresh."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from termloom_data.encoders.batches import token_batches
from termloom_data.errors import InputError
from termloom_data.formats.sets import read_set
from termloom_data.terms.term import Term
from termloom_models.model import Model
from termloom_models.settings import TrainSettings

log = logging.getLogger("termloom")
_PROPER_SHARE = 0.85
"""How often a sentence that has proper terms gets those, and not mode 3's."""


class Encoded(NamedTuple):
    source: Sequence[int]
    target: Sequence[int]


class TrainingSet:
    def __init__(self, sets: Path, model: Model, settings: TrainSettings) -> None:
        self.model, self.settings = model, settings
        self.examples = read_set(sets, "train", 2)
        self.phrases = [example.terms for example in read_set(sets, "train", 3)]
        self.targets = [model.vocabulary.encode(example.target, "target") for example in self.examples]

    def _terms(self, index: int, draw: random.Random) -> list[Term]:
        proper, phrases = self.examples[index].terms, self.phrases[index]
        if draw.random() < self.settings.no_terms_share:
            return []
        if not phrases or (proper and draw.random() < _PROPER_SHARE):
            return proper
        # A user gives a sentence one term as often as many, so any number of them is shown.
        chosen = draw.sample(range(len(phrases)), draw.randint(1, len(phrases)))
        return [phrases[at] for at in sorted(chosen)]

    def batches(self, epoch: int) -> list[list[Encoded]]:
        """They depend on the seed and the epoch alone, so a resumed run sees the same."""
        draw = random.Random(f"{self.settings.seed} {epoch}")
        vocabulary, limit = self.model.vocabulary, self.model.network.max_length
        with_terms = self.model.method.uses_terms and epoch + 1 > self.settings.terms_from * self.settings.epochs
        encoded = []
        for index, example in enumerate(self.examples):
            terms = self._terms(index, draw) if with_terms else []
            prompt = self.model.method.write(vocabulary, example.source, terms)
            encoded.append(Encoded(prompt.source, [*prompt.prefix, *self.targets[index], vocabulary.end]))
        lengths = [max(map(len, pair)) for pair in encoded]
        order = [index for index, length in enumerate(lengths) if not limit or length <= limit]
        if not order:
            raise InputError(f"train.pretrained: every pair is longer than the model's {limit} subwords.")
        if len(order) < len(encoded):
            log.warning(
                "%d pairs are longer than the model's %d subwords, and sit out this epoch.",
                len(encoded) - len(order),
                limit,
            )
        draw.shuffle(order)
        # Among pairs with an equally long longer side, those with a like shorter side go together.
        order.sort(key=lambda index: (len(encoded[index].source) - len(encoded[index].target)) // 3)
        batches = token_batches(lengths, self.settings.batch_tokens, order)
        draw.shuffle(batches)
        return [[encoded[index] for index in batch] for batch in batches]
