"""An epoch's batches. Each sentence is shown with terms drawn afresh."""

import logging
import random
from pathlib import Path

from termloom_data.encoders.batches import token_batches
from termloom_data.errors import InputError
from termloom_data.formats.sets import read_set
from termloom_models.methods.method import Encoded
from termloom_models.model import Model
from termloom_models.settings import TrainSettings
from termloom_models.training.terms import swap, term_supply

log = logging.getLogger("termloom")


class TrainingSet:
    def __init__(self, sets: Path, model: Model, settings: TrainSettings) -> None:
        self.model, self.settings = model, settings
        self.examples = read_set(sets, "train", 1)
        self.supply = term_supply(sets, model.method, settings)
        self._plain: dict[int, Encoded] = {}

    def _encode(self, index: int, with_terms: bool, draw: random.Random) -> Encoded:
        method, vocabulary, example = self.model.method, self.model.vocabulary, self.examples[index]
        if (
            with_terms
            and draw.random() >= self.settings.no_terms_share
            and (terms := self.supply.draw(index, draw))
        ):
            target = example.target
            if self.settings.swap_share:
                target, terms = swap(example, terms, self.supply, self.settings.swap_share, draw)
            return method.example(vocabulary, example.source, target, terms)
        if index not in self._plain:
            self._plain[index] = method.example(vocabulary, example.source, example.target, [])
        return self._plain[index]

    def batches(self, epoch: int) -> list[list[Encoded]]:
        """They depend on the seed and the epoch alone, so a resumed run sees the same."""
        draw = random.Random(f"{self.settings.seed} {epoch}")
        limit = self.model.network.max_length
        with_terms = self.model.method.uses_terms and epoch + 1 > self.settings.terms_from * self.settings.epochs
        encoded = [self._encode(index, with_terms, draw) for index in range(len(self.examples))]
        lengths = [max(len(example.source), len(example.target)) for example in encoded]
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
        # Among pairs with an equally long longer side, those with like terms and a like shorter side go together.
        order.sort(
            key=lambda at: (len(encoded[at].terms) // 8, (len(encoded[at].source) - len(encoded[at].target)) // 3)
        )
        batches = token_batches(lengths, self.settings.batch_tokens, order)
        draw.shuffle(batches)
        return [[encoded[index] for index in batch] for batch in batches]
