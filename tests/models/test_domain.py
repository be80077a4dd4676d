"""Which sentences a tuned model leaves to its untuned one, and how it reads fuzzy matches."""

from dataclasses import replace

import pytest

import toy
from termloom import Translator
from termloom_data.datasets.set_files import MODES, Example, write_set
from termloom_data.files import json_line, write_lines
from termloom_data.text.languages import Languages
from termloom_models.domain import Domain
from termloom_models.settings import EvaluateSettings, TrainSettings
from termloom_models.training.initial_model import from_pretrained, from_scratch
from termloom_models.training.loop import train
from termloom_models.untuned import choose_threshold, keep_untuned

EN_DE = Languages.of("en", "de")
PROSE = "It was a bright cold day, and nobody knew what the government would say about it."


def test_prose_is_unlike_a_memory_unless_it_has_a_good_match(tmp_path):
    sources = [source for source, _ in toy.pairs(320)]
    replace(Domain.learn(sources[:300], "en"), threshold=0.6).save(tmp_path)
    domain = Domain.load(tmp_path)
    assert all(domain.has(source, 0) for source in sources[300:])
    assert [domain.has(PROSE, score) for score in (0.2, 0.8)] == [False, True]
    assert domain.has("Cancel", 0)


@pytest.mark.parametrize(("tuned_is_right_from", "expected"), [(0.0, 0.2), (0.65, 0.7), (2.0, 0.9)])
def test_the_threshold_is_as_high_as_the_development_set_allows(tuned_is_right_from, expected):
    likeness, references = [0.25, 0.55, 0.75, 0.87, 1.0] * 20, ["das Richtige"] * 100
    tuned = ["das Richtige" if value >= tuned_is_right_from else "falsch" for value in likeness]
    untuned = ["falsch" if value >= tuned_is_right_from else "das Richtige" for value in likeness]
    assert choose_threshold(likeness, tuned, untuned, references) == expected


@pytest.mark.parametrize(("helped", "expected"), [(1, 0.9), (10, 0.5)])
def test_a_slight_gain_doesn_t_lower_the_threshold(helped, expected):
    references = ["das Richtige"] * 200
    likeness, untuned = [0.55] * 200, ["falsch"] * helped + references[helped:]
    assert choose_threshold(likeness, references, untuned, references) == expected


def test_a_models_folder_gives_unfamiliar_text_to_the_untuned_model(t5, tmp_path):
    sets = toy.write_sets(tmp_path, lambda source, noun: toy.NOUNS[noun], count=120)
    settings = TrainSettings(pretrained=str(t5), epochs=3, dev_sentences=1)
    base, folder = settings.base_model(EN_DE), tmp_path / "model"
    model = from_pretrained("inline", base, sets, EN_DE, settings)
    train(model, sets, settings, tmp_path / "checkpoint")
    model.save(folder)
    sentences = [toy.pairs(1)[0][0], PROSE]
    tuned = Translator(folder, beam=1).translate(sentences)
    untuned = Translator(t5, src="en", tgt="de", beam=1).translate(sentences)
    assert all(map(str.__ne__, tuned, untuned))
    keep_untuned(folder, base, sets, EvaluateSettings(beam=1))
    assert Translator(folder, beam=1).translate(sentences) == [tuned[0], untuned[1]]


def test_a_pair_added_to_the_memory_steers_the_model_with_no_retraining(subwords, tmp_path):
    """Each sentence has a twin with one more word, and only the twin's translation tells the noun's."""
    nouns, rows = list(toy.NOUNS.values()), []
    *seen, new = dict.fromkeys(source.split(" in ")[0].rstrip(".") for source, _ in toy.pairs(500))

    def twins(stem, noun):
        return [(f"{stem} {stem}", noun), (f"{stem} {stem} Rome", noun)]

    for number, stem in enumerate(seen):
        rows += twins(stem, nouns[number % len(nouns)])
    for split, pairs in (("train", rows), ("dev", rows[:2])):
        for mode in MODES:
            write_set(tmp_path, split, mode, (Example("", "", *pair, []) for pair in pairs))
    settings = TrainSettings(network=toy.SHAPE, matches=1, epochs=8, batch_tokens=800, dropout=0.0, validations=1)
    model = from_scratch("inline", subwords, settings)
    train(model, tmp_path, settings, tmp_path / "checkpoint")
    model.save(tmp_path / "model")
    for noun in nouns[:3]:
        approved, (source, expected) = twins(new, noun)
        write_lines(tmp_path / "memory.jsonl", [json_line(dict(zip(("en", "de"), approved, strict=True)))])
        (translation,) = Translator(tmp_path / "model", memory=tmp_path / "memory.jsonl").translate([source])
        assert set(translation.split()) == {expected}
