"""One pass of an encoder gives what the similarity stage and the aligner give apart."""

import re

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import toy
from termloom_data.alignment.aligner import Aligner, AlignSettings
from termloom_data.alignment.links import word_encoder
from termloom_data.encoders.sentences import sentence_encoder
from termloom_data.filters.one_pass import OnePass
from termloom_data.filters.similarity import SimilarityScorer, SimilaritySettings
from termloom_data.presets import LABSE, PRESETS

PAIRS = [
    *toy.pairs(5),
    ("You don't have 1,200 files in %s.", "Sie haben keine 1.200 Dateien in %s."),
    ("I cannot open the e-mail.", "我无法打开 Firefox 的邮件。"),
    ("Anna opens the new file. " * 100, "Anna öffnet die neue Datei. " * 100),
    ("\u200b", "Datei"),
]


def assert_one_pass_is_two(align):
    def analysis(text):
        return {"words": re.findall(r"\w+(?=n't)|n't|can(?=not)|[\w,%]+|\S", text)}

    rows = [(*pair, *map(analysis, pair)) for pair in PAIRS]
    pairs = pl.DataFrame(rows, OnePass.needs, orient="row")
    scorer, aligner = SimilarityScorer.of(SimilaritySettings(model=align.model)), Aligner.of(align, {})
    one, two = OnePass(scorer, aligner)(pairs), scorer(pairs).hstack(aligner(pairs))
    assert_frame_equal(one.select("similarity", "matched"), two.select("similarity", "matched"), abs_tol=1e-4)
    links = [table["links"].explode().struct.unnest() for table in (one, two)]
    assert len(links[0]) > 100
    assert_frame_equal(*links, abs_tol=1e-3)


@pytest.mark.parametrize(("layer", "method"), [(1, "context"), (2, "context"), (1, "softmax")])
def test_on_a_tiny_model(encoder, layer, method):
    assert_one_pass_is_two(AlignSettings(model=str(encoder), layer=layer, method=method))


@pytest.mark.slow
@pytest.mark.parametrize("precision", ["fp32", "auto"])
def test_on_labse(monkeypatch, request, precision):
    monkeypatch.setenv("TERMLOOM_PRECISION", precision)
    request.addfinalizer(word_encoder.cache_clear)
    request.addfinalizer(sentence_encoder.cache_clear)
    assert PRESETS["cpu"]["align"]["model"] == LABSE
    assert_one_pass_is_two(AlignSettings(**PRESETS["cpu"]["align"]))
