"""Aligning words, and the encoder below the aligner."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import toy
from termloom_data.alignment.aligner import CONTEXT_METHODS, Aligner, AlignSettings
from termloom_data.alignment.tuning import tune
from termloom_data.encoders.words import windows
from termloom_data.errors import InputError


def links(encoder, pairs, method="context"):
    aligner = Aligner.of(AlignSettings(model=str(encoder), layer=1, method=method), {})
    words = [(source.split(), target.split()) for source, target in pairs]
    linked = aligner.link(words, 0.5 if method in CONTEXT_METHODS else 0.001)
    return [[link[:2] for link in pair_links] for pair_links in linked]


@pytest.mark.parametrize("method", ["context", "shallow", "softmax", "argmax", "itermax", "match"])
def test_links_follow_meaning_and_an_empty_pair_keeps_its_place(encoder, method):
    pairs = [("Anna opens the file", "die Datei öffnet Anna"), ("", ""), ("北京 文件", "file Beijing")]
    assert links(encoder, pairs, method) == [[(0, 3), (1, 2), (2, 0), (3, 1)], [], [(0, 1), (1, 0)]]


def test_a_batch_gives_what_single_pairs_give(encoder):
    pairs = toy.pairs(20)
    assert links(encoder, pairs) == [links(encoder, [pair])[0] for pair in pairs]


def test_text_longer_than_the_model_is_not_cut(encoder):
    assert (100, 0) in links(encoder, [("the " * 100 + "file", "Datei")])[0]
    source, target = (" ".join(side).replace(".", " .") for side in zip(*toy.pairs(30), strict=True))
    linked = links(encoder, [(source, target)])[0]
    assert len(source.split()) > 200
    assert len([link for link in linked if link[0] == link[1]]) > 0.95 * max(len(source.split()), len(linked))


@given(st.integers(0, 300), st.integers(4, 60))
def test_windows_cover_every_subword_once(length, width):
    spans = windows(length, width)
    assert [subword for _, start, end in spans for subword in range(start, end)] == list(range(length))
    assert all(first <= start and end <= first + width for first, start, end in spans)
    assert all(start - first >= width // 8 for first, start, _ in spans[1:])


def test_a_repeated_word_is_linked_by_its_neighbours(encoder):
    pair = (
        "Anna opens the old file . Peter sends the new map",
        "Peter sendet die neue Karte . Anna öffnet die alte Datei",
    )
    assert [link for link in links(encoder, [pair])[0] if link[0] in (2, 8)] == [(2, 8), (8, 2)]
    assert (2, 2) in links(encoder, [pair], "softmax")[0]


def test_int8_is_near_fp32_with_outlying_channels_and_whatever_the_batch():
    import torch

    from termloom_data.encoders.int8 import quantise

    if not torch.cpu._is_avx2_supported():
        pytest.skip("int8 needs an x86 processor")
    torch.manual_seed(0)
    network, sizes = (
        torch.nn.Sequential(torch.nn.Linear(256, 64)),
        torch.ones(256).index_fill(0, torch.arange(2), 50),
    )
    network[0].weight.data /= sizes
    inputs = torch.randn(4, 9, 256) * sizes
    with torch.no_grad():
        exact = network(inputs)
        quantise(network, lambda: network(torch.randn(64, 256) * sizes))
        assert 0 < (network(inputs) - exact).norm() < 0.03 * exact.norm()
        assert torch.equal(network(inputs[:1]), network(inputs)[:1])


@pytest.mark.parametrize("precision", ["int8", "bf16"])
def test_every_precision_finds_the_links(encoder, monkeypatch, precision):
    from termloom_data.alignment.links import word_encoder

    pairs = toy.pairs(10)
    exact = links(encoder, pairs)
    monkeypatch.setenv("TERMLOOM_PRECISION", precision)
    word_encoder.cache_clear()
    try:
        assert links(encoder, pairs) == exact
    finally:
        word_encoder.cache_clear()


def test_a_tuned_aligner_is_learned_once_and_belongs_to_its_layer(encoder, tmp_path):
    path, pairs = tmp_path / "tuned.safetensors", [(a.split(), b.split()) for a, b in toy.pairs(30)]

    def aligner(layer):
        return Aligner.of(AlignSettings(model=str(encoder), layer=layer, method="context", tuned=path), {})

    plain = aligner(1)
    tuned = tune(plain, lambda: pairs, path)
    assert [link[:2] for link in tuned.link([(["file", "Anna"], ["Anna", "Datei"])], 0.5)[0]] == [(0, 1), (1, 0)]
    assert tuned.identity() == aligner(1).identity() != plain.identity()
    assert tune(plain, lambda: pairs[::-1], None).identity() == tuned.identity()
    with pytest.raises(InputError, match="tuned for layer 1"):
        aligner(2)
    path.write_text("other")
    with pytest.raises(InputError, match="not a tuned aligner"):
        aligner(1)


def test_unusable_models_name_their_setting(encoder, tmp_path):
    with pytest.raises(InputError, match=r"align\.layer: .* has 2 layers"):
        Aligner.of(AlignSettings(model=str(encoder), layer=6), {})
    for name in ("config.json", "pytorch_model.bin"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match=r"align\.model: .* no safetensors"):
        Aligner.of(AlignSettings(model=str(tmp_path)), {})
