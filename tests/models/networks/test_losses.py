"""The papers' equations, against small examples worked out with plain arithmetic."""

import math

import pytest
import torch

from termloom_data.encoders.batches import pad
from termloom_data.glossary.term import Term
from termloom_models.methods import METHODS
from termloom_models.methods.method import TERM
from termloom_models.networks.building import build_network
from termloom_models.networks.layers import KeyValues, LayerCache
from termloom_models.networks.shape import Shape
from termloom_models.networks.tracking import Tracker, split_sides
from termloom_models.networks.tssnmt import GatedLayer
from termloom_models.networks.vecconst import integrity, plug_in
from termloom_models.senses.network import Question, SenseNetwork
from termloom_models.senses.settings import SenseSettings
from termloom_models.settings import TrainSettings
from termloom_models.training.loss import batch_loss
from termloom_models.training.optimisers import orthogonalise

SHAPE = Shape(width=8, heads=2, feed_forward=8, encoder_layers=1, decoder_layers=1)


def at_angles(degrees):
    return torch.tensor(
        [[(n + 1) * f(math.radians(d)) for f in (math.cos, math.sin)] for n, d in enumerate(degrees)]
    )


def test_the_integrity_loss_contrasts_five_states_on_each_side():
    angles = [0, 20, 40, 60, 80, 100, 120, 140, 160]
    real = torch.tensor([[True] * 8 + [False]])
    log_probs = integrity(at_angles(angles)[None], at_angles([30] * 9)[None], real)[0]
    likeness = [math.exp(math.cos(math.radians(angle - 30))) for angle in angles]
    assert log_probs[1] == pytest.approx(math.log(likeness[1] / sum(likeness[:7])), abs=1e-5)
    assert log_probs[7] == pytest.approx(math.log(likeness[7] / sum(likeness[2:8])), abs=1e-5)


def test_the_plug_in_mixture_is_a_distribution():
    model, gate = torch.tensor([0.5, 0.3, 0.2]), torch.tensor(math.log(0.25 / 0.75))
    mixed = plug_in(model.log(), torch.tensor([0.0, 0.8, 0.6]), torch.tensor(1.4), gate).exp()
    assert mixed.tolist() == pytest.approx([0.375 / 1.1, 0.425 / 1.1, 0.3 / 1.1])
    assert plug_in(model.log(), torch.zeros(3), torch.tensor(0.0), gate).exp().tolist() == pytest.approx(
        model.tolist()
    )


def test_gated_decoding_follows_each_constraint_until_it_is_met():
    terms = torch.tensor([[20, 3, 7, 8, 9, 4, 21, 22, 3, 5, 6, 4, 0]])
    tracker = Tracker(*split_sides(terms, 0, 3, 4), divider=4)
    marks = tracker.follow(torch.tensor([[8, 7, 8, 5, 6, 5, 7, 8, 9, 7, 4]]))
    due = [terms[0, step.bool()].tolist() for step in marks[0, :, :, 0]]
    assert due == [[], [8], [9], [6], [], [], [8], [9], [], [], []]
    met = [terms[0, step.bool()].tolist() for step in tracker.source_marks(marks)[0, :, :, 1]]
    assert met == [[]] * 4 + [[21, 22]] * 4 + [[20, 21, 22]] * 2 + [[]]


@torch.no_grad()
def test_gated_decoding_gives_a_terms_next_subword_a_plug_in_probability_of_one(subwords):
    network = build_network(METHODS["vecconst"], SHAPE, subwords).eval()
    network.gate[2].weight.zero_()
    network.gate[2].bias.zero_()
    network.embedding.weight[[400, 401]] = 0  # So that their cosines add nothing.

    def after_the_first_subword(gated):
        network.gated_decoding = gated
        decoder = network.start(torch.tensor([[410, 2]]), torch.tensor([[410, 3, 400, 401, 4]]))
        decoder.step(None)
        return decoder.step(torch.tensor([400]))[0, 401].exp().item()

    assert after_the_first_subword(True) == pytest.approx(0.5 * after_the_first_subword(False) + 0.5)


@torch.no_grad()
def test_tssnmts_gate():
    layer = GatedLayer(SHAPE, 0.0)
    for attention, value in ((layer.cross_attention, 2.0), (layer.term_attention, -1.0)):
        attention.output.weight.zero_()
        attention.output.bias.fill_(value)
    layer.gate.weight.copy_(torch.cat([0.5 * torch.eye(8), 3 * torch.eye(8)], dim=1))
    source = KeyValues(*torch.randn(2, 2, 2, 1, 4), torch.ones(2, 1, 1, 1, dtype=torch.bool))
    terms = source._replace(mask=torch.tensor([True, False]).view(2, 1, 1, 1))
    gate = 1 / (1 + math.exp(-(0.5 * 2 - 3)))
    assert layer.cross(torch.randn(2, 1, 8), LayerCache([source, terms]))[:, 0, 0].tolist() == pytest.approx(
        [2 * gate - (1 - gate), 2]
    )


class Fixed(SenseNetwork):
    def read_terms(self, questions):
        return at_angles([0] * len(questions))

    def read_senses(self, senses):
        return at_angles(map(int, senses))


def test_the_contrastive_loss_and_the_prior():
    questions = [Question("", 0, 0, ["60", "90", "180"], [0, 4, 1]), Question("", 0, 0, ["0", "60"], [1, 1])]
    paper = Fixed(SenseSettings(temperature=1.0, prior=False))(questions)[:, 0].exp().tolist()
    e = math.exp
    assert paper == pytest.approx([e(0.5) / (e(0.5) + e(0) + e(-1)), e(1) / (e(1) + e(0.5))])
    ours = Fixed(SenseSettings(temperature=0.5, prior=True))(questions)[0, 0].exp().item()
    assert ours == pytest.approx(0.5 * e(1) / (0.5 * e(1) + 4.5 * e(0) + 1.5 * e(-2)))


@torch.no_grad()
def test_a_batchs_loss_weighs_term_tokens_and_adds_the_integrity_loss(subwords):
    network = build_network(METHODS["vecconst"], SHAPE, subwords).eval()
    example = METHODS["vecconst"].example(subwords, "the file", "die Datei", [Term("file", "Datei")])
    assert list(example.roles) == [0, TERM]
    scored = network.score(*(pad([ids], 0) for ids in example[:3]))
    losses = (-0.9 * (scored.gold + scored.generated) / 2 - 0.1 * scored.mean).tolist()
    for weight in (0, 1.5):
        loss, _ = batch_loss(network, [example], TrainSettings(term_weight=3, integrity_weight=weight))
        assert loss == pytest.approx(
            (losses[0] + 3 * losses[1] + losses[2] - weight * scored.integrity[1].item()) / 5
        )


def test_muon_keeps_directions_and_evens_their_sizes():
    torch.manual_seed(0)
    matrix = torch.randn(1, 8, 24) * torch.logspace(0, -1, 8)[:, None]
    left, _, right = torch.linalg.svd(matrix[0], full_matrices=False)
    sizes = left.T @ orthogonalise(matrix)[0] @ right.T
    torch.testing.assert_close(sizes, sizes.diag().diag(), atol=1e-3, rtol=0)
    assert 0.6 < sizes.diag().min() < sizes.diag().max() < 1.3
