"""Training Stage 1, with the contrastive loss of D-LCNMT's equation 2."""

import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from termloom_data.datasets.constraint_files import read_constraints, read_inventory
from termloom_data.datasets.constraints import MOST_CONSTRAINTS, Phrase, draw_constraints
from termloom_data.datasets.inventory import Inventory
from termloom_data.datasets.set_files import read_set
from termloom_data.encoders.batches import token_batches
from termloom_data.encoders.hardware import best_device
from termloom_data.encoders.hub import find_model
from termloom_data.errors import InputError
from termloom_data.text.languages import Languages
from termloom_data.text.tokens import tokens_of
from termloom_models.model import Model
from termloom_models.senses.chooser import Chooser, ChooserCard, build_network
from termloom_models.senses.network import Question, SenseNetwork, weigh
from termloom_models.senses.pretrained import OnBaseline
from termloom_models.senses.settings import PAPER, SenseSettings
from termloom_models.settings import TrainSettings
from termloom_models.training.checkpoints import Position
from termloom_models.training.chunks import Chunks
from termloom_models.training.loop import Lesson, fit
from termloom_models.vocab.subwords import Subwords

_TUNING_RATE = 0.4
"""Of `train.learning_rate`, for an encoder that is trained already."""
_CAUTION = 5.0
"""Keeps the weights near their start when the development set is small."""
_BATCH_SHARE = 3
"""A sentence with all its phrases is so many examples that a batch needs only a part of the usual text."""


def contrast(
    batch: Sequence[tuple[str, Phrase]], inventory: Inventory, settings: SenseSettings, draw: random.Random
) -> list[Question]:
    """Each phrase with its right sense first. The batch's other senses make up for too few wrong ones."""
    questions, others = [], sorted({phrase.target for _, phrase in batch})
    for sentence, phrase in batch:
        right = phrase.target.lower()
        offered = inventory.offer(phrase.term()).senses
        rivals = [sense for sense in offered if sense.lower() != right]
        if not settings.prior:  # With a prior, the most frequent rivals are the ones that there is to learn about.
            draw.shuffle(rivals)
        own = {sense.lower() for sense in offered}
        spare = draw.sample(others, min(2 * settings.negatives, len(others)))
        wrong = [*rivals, *(sense for sense in spare if sense.lower() not in own)][: settings.negatives]
        senses = [next(sense for sense in offered if sense.lower() == right), *wrong]
        counts = inventory.counts(phrase.source, senses)
        counts[0] = max(counts[0] - 1, 0)  # A new sentence won't have been counted either.
        start = phrase.source_start
        questions.append(Question(sentence, start, start + len(phrase.source), senses, counts))
    return questions


class _Phrases:
    """The paper's network reads a sentence for each phrase, and gets a few. The others get them all."""

    def __init__(self, sets: Path, rows: range, chooser: Chooser, settings: TrainSettings) -> None:
        pairs = zip(read_set(sets, "train", 1, rows), read_constraints(sets, "train", rows), strict=True)
        self.examples = [(example.source, own.phrases) for example, own in pairs if own.phrases]
        if not self.examples:
            raise InputError("senses.chooser: the training set has no aligned phrase for Stage 1. Add text.")
        self.lengths = [len(tokens_of(sentence)) for sentence, _ in self.examples]
        self.chooser, self.settings = chooser, settings

    def batches(self, turn: int) -> list[list[tuple[str, list[Phrase], float]]]:
        """Each sentence has its phrases, and a seed for their wrong senses."""
        draw = random.Random(f"{self.settings.seed} {turn}")
        examples, lengths = self.examples, [_BATCH_SHARE * length for length in self.lengths]
        if self.chooser.card.settings.encoder == PAPER:
            examples = [(s, draw_constraints(own, draw.randint(1, MOST_CONSTRAINTS), draw)) for s, own in examples]
            lengths = [length * len(own) for length, (_, own) in zip(self.lengths, examples, strict=True)]
        order = draw.sample(range(len(examples)), len(examples))
        batches = token_batches(lengths, self.settings.batch_tokens, order)
        draw.shuffle(batches)
        return [[(*examples[at], draw.random()) for at in batch] for batch in batches]


def _loss(chooser: Chooser, batch: Sequence[tuple[str, list[Phrase], float]]) -> tuple[Tensor, Tensor]:
    phrases = [(sentence, phrase) for sentence, own, _ in batch for phrase in own]
    assert chooser.network
    questions = contrast(phrases, chooser.inventory, chooser.card.settings, random.Random(batch[0][2]))
    right = chooser.network(questions)[:, 0]
    return -right.mean(), right.detach()


def _development(sets: Path, chooser: Chooser, count: int) -> tuple[list[Question], list[int]]:
    """Every ambiguous phrase of the development sentences, and its right sense."""
    questions, answers = [], []
    for example, own in zip(
        read_set(sets, "dev", 1, range(count)), read_constraints(sets, "dev", range(count)), strict=True
    ):
        for phrase in own.phrases:
            if (term := chooser.inventory.offer(phrase.term())).alternatives:
                questions.append(chooser.question(example.source, term))
                answers.append([sense.lower() for sense in term.senses].index(phrase.target.lower()))
    return questions, answers


def _fit_weights(
    chooser: Chooser, network: SenseNetwork, questions: Sequence[Question], right: Sequence[int]
) -> None:
    """The networks know their training sentences better than new ones, so evidence is weighed on held-out text."""
    network.eval()
    with torch.no_grad():
        batches = [
            (network.evidence([questions[at] for at in batch], drafting=True), [right[at] for at in batch])
            for batch in chooser.batches(questions)
        ]
    start = network.weights.detach().clone()
    free = start.new_tensor([1, chooser.card.settings.prior, 1, 1, 1])
    change = torch.zeros_like(start, requires_grad=True)
    optimiser = torch.optim.LBFGS([change], max_iter=50, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        total = _CAUTION * change.square().sum()
        for evidence, answers in batches:
            total = total - weigh(*evidence, start + free * change)[range(len(answers)), answers].sum()
        total.backward()
        return total

    optimiser.step(loss)
    network.weights.copy_(start + free * change.detach())


def untrained(
    sets: Path,
    languages: Languages,
    senses: SenseSettings,
    settings: TrainSettings,
    start: Model | Subwords | None,
) -> Chooser:
    """`start` is the baseline for its encoder, and the subwords for the paper's network."""
    subwords = start.vocabulary if isinstance(start, Model) else start
    card = ChooserCard(settings=senses, languages=languages)
    if senses.chooser != "stage1":
        return Chooser(card, read_inventory(sets))
    if isinstance(subwords, Subwords):
        card = card.model_copy(update={"shape": settings.shape, "segment_chinese": subwords.segment})
    else:
        subwords, revision = None, find_model(senses.encoder, "senses.encoder").revision
        card = card.model_copy(update={"encoder_revision": revision})
    torch.manual_seed(settings.seed)
    network = build_network(card, subwords, settings.dropout)
    if isinstance(network, OnBaseline) and isinstance(start, Model):
        network.translator.load_state_dict(start.network.state_dict(), strict=False)
        if network.drafter:
            network.drafter.translator.load_state_dict(start.network.state_dict())
    return Chooser(card, read_inventory(sets), network.to(best_device()), subwords)


def train_stage1(chooser: Chooser, sets: Path, settings: TrainSettings, checkpoint: Path) -> Position:
    """Train the chooser's network in place. The last validation is of the chooser as it ends."""
    network, senses = chooser.network, chooser.card.settings
    assert network
    rate = settings.learning_rate * (_TUNING_RATE if isinstance(network, OnBaseline) else 1)
    settings = settings.model_copy(update={"epochs": senses.epochs, "learning_rate": rate})
    data = Chunks(sets, settings.seed, lambda rows: _Phrases(sets, rows, chooser, settings))
    questions, right = _development(sets, chooser, settings.dev_sentences)

    def accuracy() -> float:
        return 100 * sum(map(int.__eq__, chooser.answer(questions), right)) / max(len(right), 1)

    groups = [{"params": [own for own in network.parameters() if own.requires_grad], "scale": 1.0}]
    lesson = Lesson(
        "train stage1",
        len(data.at(0).examples) * len(data),
        lambda turn: data.at(turn).batches(turn),
        partial(_loss, chooser),
        "accuracy",
        accuracy,
        len(data),
    )
    position = fit(network, groups, lesson, settings, checkpoint)
    if senses.prior or network.drafter:
        _fit_weights(chooser, network, questions, right)
    position.validations.append(position.validations[-1] | {"accuracy": accuracy() if right else None})
    return position
