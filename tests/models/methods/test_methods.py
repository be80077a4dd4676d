"""Each method, on a task where only the given term tells a noun's translation."""

import random
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import toy
from termloom_data.datasets.set_files import read_set
from termloom_data.glossary.term import Term
from termloom_data.matching.matcher import TermMatcher
from termloom_data.text.languages import Languages
from termloom_models.methods import METHODS
from termloom_models.methods.method import TERM
from termloom_models.metrics import chrf, term_success
from termloom_models.model import Model
from termloom_models.settings import TrainSettings
from termloom_models.training.initial_model import from_baseline, from_scratch
from termloom_models.training.loop import train
from termloom_models.vocab.settings import SubwordSettings
from termloom_models.vocab.subwords import Subwords

WITH_TERMS = [name for name, method in METHODS.items() if method.uses_terms]
SENTENCES = [
    "Anna opens the old file in Vienna.",
    "Peter sends the map.",
    "Maria checks the key and the page.",
    "Rome",
]
TERMS = [
    [Term("file", "Akte", ("Mappe",)), Term("Vienna", "Wien an der Donau")],
    [],
    [Term("page", "Blatt"), Term("key", "Schlüssel"), Term("checks", "prüft"), Term("Maria", "Marie")],
    [Term("absent", "fehlt")],
]
SETTINGS = TrainSettings(
    network=toy.SHAPE, epochs=3, tuning_epochs=7, batch_tokens=200, validations=1, dev_sentences=4
)


@pytest.fixture(scope="module")
def baseline(subwords, sets, tmp_path_factory):
    folder = tmp_path_factory.mktemp("baseline")
    model = from_scratch("baseline", subwords, SETTINGS)
    train(model, sets, SETTINGS, folder / "checkpoint")
    model.save(folder / "model")
    return folder / "model"


@pytest.mark.parametrize("method", WITH_TERMS)
def test_a_method_learns_to_copy_terms(method, baseline, sets, tmp_path, monkeypatch):
    # The toy's senses are equally likely, so a method that is shown them all could only guess.
    monkeypatch.setattr("termloom_data.datasets.inventory.Inventory.offer", lambda self, term: term)
    settings = SETTINGS.for_tuning()
    model = from_baseline(method, baseline, settings)
    train(model, sets, settings, tmp_path / "checkpoint")
    model.save(tmp_path / "model")
    test = read_set(sets, "test", 2)
    sources, terms = [example.source for example in test], [example.terms for example in test]
    outputs = Model.load(tmp_path / "model").translate(sources, terms, 2)
    assert term_success(sources, outputs, terms)[0] >= 90
    assert chrf(outputs, [example.target for example in test]) > 85
    assert term_success(sources, model.translate(sources, [[]] * len(test), 2), terms)[0] < 30


@pytest.mark.parametrize("vdba", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_a_batch_gives_what_its_sentences_give_alone(method, vdba, baseline):
    model = from_baseline(method, baseline, SETTINGS)
    alone = [
        model.translate([sentence], [terms], 3, vdba=vdba)[0]
        for sentence, terms in zip(SENTENCES, TERMS, strict=True)
    ]
    assert model.translate(SENTENCES, TERMS, 3, vdba=vdba) == alone


@pytest.mark.parametrize("beam", [1, 4])
@pytest.mark.parametrize("method", METHODS)
def test_vdba_and_templates_have_every_term_even_untrained(method, beam, subwords):
    model = from_scratch(method, subwords, SETTINGS)
    for output, terms in zip(
        model.translate(SENTENCES, TERMS, beam, vdba=method != "template"), TERMS, strict=True
    ):
        assert all(any(TermMatcher([term.target]).every(output)) for term in terms), output


@pytest.mark.parametrize("method", ["copy", "tssnmt", "vecconst"])
@torch.no_grad()
def test_a_beam_of_one_is_greedy_decoding_with_no_cache(method, baseline):
    model = from_baseline(method, baseline, SETTINGS)
    network, vocabulary = model.network.eval(), model.vocabulary
    prompt, written = model.method.write(vocabulary, SENTENCES[0], TERMS[0]), []
    network.gated_decoding = False
    choices = [id_ for id_ in range(vocabulary.size) if id_ not in vocabulary.unspeakable]
    for _ in range(3):
        source, terms = (
            torch.tensor([ids] * len(choices)) if ids else None for ids in (prompt.source, prompt.terms)
        )
        gold = network.score(source, torch.tensor([[*written, id_] for id_ in choices]), terms).gold
        written.append(choices[gold.view(len(choices), -1)[:, -1].argmax()])
    output = model.translate(SENTENCES[:1], TERMS[:1], 1, gated_decoding=False)[0]
    assert output.startswith(vocabulary.decode(written))


def spelled(subwords, ids):
    """Decode the ids, with each tag as its number."""
    return "".join(
        f" <{id_ - 3}>" if id_ in subwords.tags else subwords._bytes(id_).decode() for id_ in ids
    ).strip()


@pytest.mark.parametrize(
    ("method", "source", "apart"),
    [
        ("code_switch", "Anna opens the Datei <2> Liste.", ""),
        ("termmind", "Anna opens the <3> <4> <0> Datei <2> Liste <1>.", ""),
        ("copy", "file <0> Datei <1> Anna opens the file.", ""),
        ("tssnmt", "Anna opens the file.", "file <0> Datei <1>"),
        ("ambiguous_vecconst", "Anna opens the file.", "file <0> Datei <1> file <0> Liste <1>"),
    ],
)
def test_what_a_method_reads(subwords, method, source, apart):
    prompt = METHODS[method].write(subwords, "Anna opens the file.", [Term("file", "Datei", ("Liste",))])
    assert [spelled(subwords, ids) for ids in prompt[:3]] == [source, "", apart]


def test_a_templates_three_fields(subwords):
    terms = [Term("file", "Datei"), Term("Anna", "Maria")]
    example = METHODS["template"].example(subwords, "Anna opens the file.", "Die Datei öffnet Maria.", terms)
    assert spelled(subwords, example.source) == (
        "<5> Anna <6> file <2> <24> <5> <25> <6> <26> <1> <24> <25> opens the <26>."
    )
    assert spelled(subwords, example.target) == (
        "<5> Maria <6> Datei <2> <44> <6> <45> <5> <46> <1> <44> Die <45> öffnet <46>."
    )


@pytest.fixture(scope="module")
def chinese():
    return Subwords.learn(
        [(b, a) for a, b in toy.CHINESE.items()] * 3, Languages.of("en", "zh"), SubwordSettings(size=400)
    )


@given(st.integers(0, 10_000), st.integers(1, 4), st.booleans())
def test_a_training_target_reads_back_as_it_was(subwords, chinese, seed, slots, unspaced):
    draw, vocabulary = random.Random(seed), chinese if unspaced else subwords
    translations = {b: a for a, b in toy.CHINESE.items()} if unspaced else toy.NOUNS
    words = draw.choices(list(translations), k=draw.randint(1, 5))
    parts = [
        draw.choice(["{}", "{},", "({})", '"{}"']).format(translations[word])
        for word in draw.sample(words, len(words))
    ]
    source, target = " ".join(words), ("" if unspaced else " ").join(parts)
    terms = [Term(word, translations[word]) for word in dict.fromkeys(words) if draw.random() < 0.7]

    template = replace(METHODS["template"], slots=slots)
    prompt, example = (
        template.write(vocabulary, source, terms),
        template.example(vocabulary, source, target, terms),
    )
    written, grammar = example.target[len(prompt.prefix) :], template.grammar(vocabulary, prompt)
    assert template.read(vocabulary, prompt, written[:-1]) == target
    for index, token in enumerate(written):
        options = grammar.options(written[:index])
        assert token in options.tags or (options.text and token not in vocabulary.unspeakable)

    plain = METHODS["vecconst"].example(vocabulary, source, target, terms)
    assert vocabulary.decode(plain.target) == target
    marked = vocabulary.decode([id_ for id_, role in zip(plain.target, plain.roles, strict=False) if role == TERM])
    assert sorted(marked.replace(" ", "")) == sorted("".join(term.target for term in terms))
