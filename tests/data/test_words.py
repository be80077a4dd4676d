"""Tokenising and aligning."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import toy
from termloom_data.alignment.aligner import Aligner, AlignSettings
from termloom_data.alignment.links import link_words
from termloom_data.annotation.annotator import AnnotateSettings, find_analyser, find_tokenizer
from termloom_data.encoders.hub import find_model
from termloom_data.errors import InputError
from termloom_data.presets import PRESETS
from termloom_data.text import tidy


def tokenizer(language, name="spacy"):
    return find_tokenizer(language, AnnotateSettings(tokenizer=name, **PRESETS["cpu"]["annotate"]))


def links(encoder, pairs, method="softmax"):
    found = link_words(
        [(a.split(), b.split()) for a, b in pairs], find_model(str(encoder), "model"), 1, method, 0.001
    )
    return [[link[:2] for link in own] for own in found]


@pytest.mark.parametrize(("language", "name"), [("en", "spacy"), ("en", "moses"), ("zh", "spacy")])
@given(st.text("ab C.'-&<1中文的。\u00a0", max_size=20).map(tidy))
def test_words_stand_where_they_are_said_to(language, name, text):
    words, starts = tokenizer(language, name).tokenize(text)
    assert [text[start : start + len(word)] for word, start in zip(words, starts, strict=True)] == words
    assert "".join(words) == "".join(text.split())


def test_the_tokenizers_differ_as_they_should():
    assert tokenizer("en").tokenize("Don't go.")[0] == ["Do", "n't", "go", "."]
    assert tokenizer("en", "moses").tokenize("Don't go.")[0] == ["Don", "'t", "go", "."]
    assert tokenizer("zh").tokenize("我们学习Python。")[0] == ["我们", "学习", "Python", "。"]


def test_a_language_without_a_pipeline_gets_a_warning_and_stems(caplog):
    (analysis,) = find_analyser("nl", AnnotateSettings()).analyse(["Wij openen de bestanden in Amsterdam."])
    assert analysis["lemmas"][3] == "bestand"
    assert [(entity["start"], entity["end"]) for entity in analysis["entities"]][-1] == (5, 6)
    assert "No spaCy pipeline is named for nl" in caplog.text


def test_a_pipeline_for_another_language_is_refused():
    with pytest.raises(InputError, match=r"annotate\.pipelines\.de: en_core_web_sm is a pipeline for en"):
        find_analyser("de", AnnotateSettings(pipelines={"de": "en_core_web_sm"}))


@pytest.mark.parametrize("method", ["softmax", "argmax", "itermax", "match"])
def test_links_follow_meaning_and_an_empty_pair_keeps_its_place(encoder, method):
    pairs = [("Anna opens the file", "die Datei öffnet Anna"), ("", ""), ("北京 文件", "file Beijing")]
    assert links(encoder, pairs, method) == [[(0, 3), (1, 2), (2, 0), (3, 1)], [], [(0, 1), (1, 0)]]


def test_a_batch_gives_what_single_pairs_give(encoder):
    pairs = toy.pairs(20)
    assert links(encoder, pairs) == [links(encoder, [pair])[0] for pair in pairs]


def test_text_longer_than_the_model_is_not_cut(encoder):
    assert (100, 0) in links(encoder, [("the " * 100 + "file", "Datei")])[0]


def test_unusable_models_name_their_setting(encoder, tmp_path):
    with pytest.raises(InputError, match=r"align\.layer: .* has 2 layers"):
        Aligner.of(AlignSettings(model=str(encoder), layer=6), {})
    for name in ("config.json", "pytorch_model.bin"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match=r"align\.model: .* no safetensors"):
        Aligner.of(AlignSettings(model=str(tmp_path)), {})
