from unittest.mock import patch

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

import toy
from tables import table
from termloom_data import spill
from termloom_data.datasets.tfidf import term_statistics
from termloom_data.filters import quality
from termloom_data.filters.rules import FilterSettings, rule_parts
from termloom_data.filters.similarity import SimilarityScorer, SimilaritySettings
from termloom_data.stage import extend_parts


def tiny_limits():
    return patch.multiple(spill, MOST_BYTES=200, PART_ROWS=7)


@settings(max_examples=30)
@given(st.lists(st.integers(0, 5) | st.integers(0, 2**64 - 1), min_size=1, max_size=80), st.integers(1, 9))
def test_regrouped_rows_come_in_order_and_few_at_a_time(keys, size):
    rows = pl.DataFrame({"key": keys}, {"key": pl.UInt64}).with_row_index()
    with tiny_limits():
        groups = list(spill.regroup(rows.iter_slices(size), pl.col("key")))
    assert pl.concat(group.sort("key", maintain_order=True) for group in groups).equals(rows.sort("key", "index"))
    assert all(group.estimated_size() <= 200 or group["key"].n_unique() == 1 for group in groups)
    assert sum(group["key"].n_unique() for group in groups) == len(set(keys))


@settings(max_examples=30)
@given(st.lists(st.text("aä中 ", max_size=4), min_size=1, max_size=60))
def test_texts_are_sorted_across_groups(texts):
    with tiny_limits():
        found = pl.concat(spill.by_text(pl.DataFrame({"text": texts}).iter_slices(5), "text"))
    assert found["text"].to_list() == sorted(texts)


def test_a_buffer_spills_where_it_is_told_and_leaves_nothing(tmp_path):
    frames = [pl.DataFrame({"n": range(start, start + 20)}) for start in range(0, 100, 20)]
    with tiny_limits(), spill.spilling_in(tmp_path):
        buffer = spill.SpillBuffer(frames)
    assert len(list(tmp_path.rglob("*.arrow"))) == 5
    assert [pl.concat(buffer)["n"].to_list() for _ in range(2)] == [list(range(100))] * 2
    del buffer
    assert not list(tmp_path.iterdir())


def test_the_first_of_many_equal_pairs_is_kept_whatever_the_borders():
    rows = toy.pairs(10) + toy.pairs(1) * 40 + toy.pairs(12)
    with tiny_limits():
        pairs = pl.concat(rule_parts(table(rows).iter_slices(9), FilterSettings())).sort("row")
    assert pairs["reason"].to_list() == [None] * 10 + ["duplicate"] * 50 + [None] * 2


def test_the_statistics_are_scikit_learns():
    features = [source.split() * 2 for source, _ in toy.pairs(60)] + [[], ["unseen", "the"]]
    pairs = pl.DataFrame({"features": features, "split": ["train"] * 61 + ["dev"]})
    with tiny_limits():
        found = dict(term_statistics(pairs.iter_slices(20)))
    reference = TfidfVectorizer(analyzer=list).fit(features[:61])
    expected = dict(zip(reference.get_feature_names_out(), reference.idf_, strict=True))
    assert dict(pl.concat(found.values()).select("stems", "idf").rows()) == pytest.approx(
        expected | {"unseen": np.log(62) + 1}
    )
    assert found[3]["stems"].to_list() == ["the", "unseen"]


def test_quality_in_parts_is_that_of_the_whole_corpus(encoder, monkeypatch):
    rows = toy.pairs(130)
    rows[39:42] = [(rows[row][0], rows[row + 1][1]) for row in range(39, 42)]
    scorer = SimilarityScorer.of(SimilaritySettings(model=str(encoder)))
    pairs = pl.concat(extend_parts([table(rows).with_row_index("row")], scorer))
    monkeypatch.setattr(quality, "_NEARBY", 10)
    whole = quality.corpus_quality([pairs], len(pairs))  # All of these pairs fit into one chunk.
    monkeypatch.setattr(quality, "_BLOCKS", 2)
    found = quality.corpus_quality(pairs.sort("id").iter_slices(17), len(pairs))
    assert found.to_list() == pytest.approx(whole.to_list(), abs=1e-6)
    assert found[40] < 0.5 < found[50]
