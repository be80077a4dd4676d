"""A turn's batches. Each sentence is shown with terms drawn afresh."""

import logging
import math
import random
from pathlib import Path

from termloom_data.datasets.set_files import read_set
from termloom_data.encoders.batches import token_batches
from termloom_data.errors import InputError
from termloom_data.glossary.term import Term
from termloom_data.text.placeholders import protected_spans
from termloom_data.text.tokens import words_of
from termloom_models.methods.method import Encoded
from termloom_models.model import Model
from termloom_models.settings import TrainSettings
from termloom_models.training.chunks import Chunks
from termloom_models.training.distillation import anchored
from termloom_models.training.terms import term_supply
from termloom_models.vocab.masking import MaskedText

log = logging.getLogger("termloom")
_SHORT_WORDS = 6


class _Stretch:
    def __init__(self, sets: Path, rows: range, model: Model, settings: TrainSettings) -> None:
        self.model, self.settings = model, settings
        self.examples = read_set(sets, "train", 1, rows)
        self.supply = term_supply(sets, model.method, settings, model.card.languages, rows)
        self._plain: dict[int, Encoded] = {}
        self._short = {at for at, own in enumerate(self.examples) if len(words_of(own.source)) < _SHORT_WORDS}
        self._shorts_shown = math.ceil(settings.short_share * len(self._short))
        self.size = len(self.examples) - len(self._short) + self._shorts_shown
        """The sentences in a turn."""

    def _shown(self, draw: random.Random) -> list[int]:
        left_out = set(draw.sample(sorted(self._short), len(self._short) - self._shorts_shown))
        return [index for index in range(len(self.examples)) if index not in left_out]

    def _example(self, source: str, target: str, terms: list[Term]) -> Encoded:
        """A model that will see stand-ins is trained on them, where the two sides have the same."""
        if self.model.needs_masking:
            shield = MaskedText.over(source, protected_spans(source), self.model.cannot_copy, terms)
            if shield.stand_ins and (covered := shield.cover(target)):
                source, target, terms = shield.text, covered, list(shield.terms)
        example = self.model.method.example(self.model.vocabulary, source, target, terms)
        return anchored(self.model, example, source, target, terms) if self.settings.anchor_share else example

    def _encode(self, index: int, with_terms: bool, draw: random.Random) -> Encoded:
        example = self.examples[index]
        if (
            with_terms
            and draw.random() >= self.settings.no_terms_share
            and (terms := self.supply.draw(index, draw))
        ):
            return self._example(*self.supply.show(example, terms, self.settings.swap_share, draw))
        if index not in self._plain:
            self._plain[index] = self._example(example.source, example.target, [])
        return self._plain[index]

    def batches(self, draw: random.Random, with_terms: bool) -> list[list[Encoded]]:
        limit = self.model.network.max_length
        encoded = [self._encode(index, with_terms, draw) for index in self._shown(draw)]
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


class TrainingSet:
    def __init__(self, sets: Path, model: Model, settings: TrainSettings) -> None:
        self.model, self.settings = model, settings
        self.stretches = Chunks(sets, settings.seed, lambda rows: _Stretch(sets, rows, model, settings))
        self.size = self.stretches.at(0).size * len(self.stretches)
        """About as many sentences as an epoch has."""

    def batches(self, turn: int) -> list[list[Encoded]]:
        """They depend on the seed and the turn alone, so a resumed run sees the same."""
        own = self.settings
        with_terms = (
            self.model.method.uses_terms and (turn + 1) / len(self.stretches) > own.terms_from * own.epochs
        )
        return self.stretches.at(turn).batches(random.Random(f"{own.seed} {turn}"), with_terms)
