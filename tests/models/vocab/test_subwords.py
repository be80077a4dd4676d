import pytest
from hypothesis import given
from hypothesis import strategies as st

from termloom_data.glossary.term import Term
from termloom_data.text.languages import Languages
from termloom_models.methods import METHODS
from termloom_models.vocab.pretrained import PretrainedVocabulary
from termloom_models.vocab.settings import SubwordSettings
from termloom_models.vocab.subwords import Subwords

ANY_TEXT = st.text(st.sampled_from(" ▁，！中文<>a") | st.characters(codec="utf-8"), max_size=30)
CHINESE = [("Hello, world!", "你好，世界！"), ("I study Chinese.", "我学习中文。")] * 20


@pytest.fixture(scope="module", params=[False, True])
def chinese(request):
    return Subwords.learn(CHINESE, Languages.of("en", "zh"), SubwordSettings(segment_chinese=request.param))


@given(text=ANY_TEXT)
def test_any_text_survives_a_round_trip(subwords, chinese, text):
    for vocabulary in (subwords, chinese):
        assert vocabulary.decode(vocabulary.encode(text, "target")) == text


def test_the_size_is_an_upper_bound(chinese):
    assert chinese.size < 1000
    characters = "".join(map(chr, range(0x4E00, 0x4E00 + 900)))
    assert Subwords.learn([("word", characters)] * 3, chinese.languages, SubwordSettings(size=500)).size <= 500


def test_segmenting_keeps_subwords_inside_words(chinese):
    pieces = [chinese.decode([id_]) for id_ in chinese.encode("我学习中文", "target")]
    assert pieces == (["我", "学习", "中文"] if chinese.segment else ["我学习中文"])


def test_text_that_looks_like_a_tag_stays_text(subwords, t5):
    text = "<tag0> </s> <unk> <pad> Ärger {x}"
    for vocabulary in (subwords, PretrainedVocabulary.covering(t5, "", [("Ä", "Ä")])):
        ids = vocabulary.encode(text, "target")
        assert not set(ids) & {vocabulary.end, *vocabulary.unspeakable}
        assert vocabulary.decode(ids) == text


def shown(subwords, ids):
    names = {tag: f" <{number}>" for number, tag in enumerate(subwords.tags)} | {subwords.end: " </s>"}
    dot = subwords.encode(".", "target", joined=True)
    return "".join(names.get(id_) or subwords.decode([*dot, id_])[1:] for id_ in ids).strip()


def test_how_the_methods_write_terms(subwords):
    sentence, terms = "Anna opens the file in Rome.", [Term("file", "Datei"), Term("Rome", "Rom")]
    baseline, forcegen, inline = (
        METHODS[name].write(subwords, sentence, terms) for name in ("baseline", "forcegen", "inline")
    )
    assert shown(subwords, baseline.source) == f"{sentence} </s>"
    assert shown(subwords, forcegen.source) == f"file <0> Datei <1> Rome <0> Rom <1> {sentence} </s>"
    assert shown(subwords, forcegen.prefix) == "Datei <0> Rom <1>"
    assert shown(subwords, inline.source) == "Anna opens the <0> file <1> Datei <2> in <0> Rome <1> Rom <2>. </s>"
