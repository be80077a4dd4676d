"""TF-IDF, checked against plain arithmetic."""

from math import log

import polars as pl
import pytest

from termloom_data import spill
from termloom_data.datasets.selection import select_terms
from termloom_data.datasets.tfidf import SCHEMA, term_statistics, tfidf_weights
from termloom_data.mining.settings import TermSettings


def part(*pairs):
    return pl.DataFrame(pairs, {"split": pl.String, "features": pl.List(pl.String)}, orient="row")


@pytest.mark.parametrize("most_bytes", [1, 1 << 20])
def test_the_idf_and_the_weights_of_a_worked_example(monkeypatch, most_bytes):
    monkeypatch.setattr(spill, "MOST_BYTES", most_bytes)
    parts = [
        part(("train", ["file", "open", "file"]), ("dev", ["Key", "file"]), ("train", [])),
        part(),
        part(("test", ["open"]), ("train", ["file"]), ("train", ["map", "file"])),
    ]
    # Of the 4 training pairs, 3 have `file`, 1 has `open` or `map`, and none has `Key`.
    common, rare, unseen = (pytest.approx(log((1 + 4) / (1 + pairs)) + 1) for pairs in (3, 1, 0))
    statistics = dict(term_statistics(iter(parts)))
    assert {number: table.rows() for number, table in statistics.items()} == {
        0: [("Key", 0, unseen), ("file", 3, common), ("open", 1, rare)],
        2: [("file", 3, common), ("map", 1, rare), ("open", 1, rare)],
    }
    assert statistics[0].schema == SCHEMA
    assert tfidf_weights(parts[0]["features"], statistics[0]).rows() == [
        (0, "file", pytest.approx(2 * (log(5 / 4) + 1))),
        (0, "open", rare),
        (1, "Key", unseen),
        (1, "file", common),
    ]


def test_a_corpus_may_have_no_ngrams_or_no_training_pairs():
    empty = part(("train", []))
    assert not list(term_statistics([empty]))
    assert tfidf_weights(empty["features"], pl.DataFrame(schema=SCHEMA)).is_empty()
    statistics = dict(term_statistics([part(("dev", ["file", "map"]))]))[0]
    assert statistics["pairs"].to_list() == [0, 0]
    assert statistics["idf"].n_unique() == 1


def test_ngrams_compete_within_their_length_and_ties_go_by_the_alphabet():
    ngrams = ["page", "map", "key", "file", "old map", "new file"]
    pairs = part(("train", ngrams), ("train", ["file", "new file", "old map"]), ("train", ["new file"]))
    candidates = [[{"kind": "tfidf", "stems": ngram} for ngram in ngrams], [], []]
    pairs = pairs.with_columns(pl.Series("candidates", candidates))
    _, phrases = select_terms(pairs, dict(term_statistics([pairs]))[0], TermSettings(tfidf_share=0.5))
    assert phrases["stems"].to_list() == ["map", "key", "old map"]
