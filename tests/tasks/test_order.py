"""An entry that is added to the order of the stages is run by the rebuild flow and by the commands."""

import json

import polars as pl
import pytest

import toy
from termloom import align_corpus, filter_corpus
from termloom_data.filters.rules import drop
from termloom_data.pipeline import ORDER, Filter

ROWS = toy.pairs(60)
LINES_WITH_ROME = [line for line, (source, _) in enumerate(ROWS, 1) if "Rome" in source]


class RomeScorer:
    """A per-pair stage that remembers which sources it saw."""

    name = "rome"
    version = 1
    needs = ("source",)

    def __init__(self):
        self.seen = []

    def identity(self):
        return {}

    def __call__(self, pairs):
        self.seen += pairs["source"].to_list()
        return pairs.select(has_rome=pl.col("source").str.contains("Rome"))


@pytest.fixture
def scorer(monkeypatch):
    """The scorer of a filter that now comes last among the filters."""
    scorer = RomeScorer()

    def apply(read):
        return (drop(part, pl.col("has_rome"), "rome") for part in read("has_rome"))

    def filter_by_city(plan, runner):
        runner.extend(scorer)
        runner.filter(Filter("rome filter", apply, [], scorer))

    monkeypatch.setitem(ORDER, "filter", [*ORDER["filter"], filter_by_city])
    return scorer


def dropped_lines(path):
    return [row["line"] for row in map(json.loads, path.read_text().splitlines()) if row["reason"] == "rome"]


def test_the_filter_command_runs_a_new_filter(scorer, tmp_path):
    filter_corpus(toy.write_corpus(tmp_path, ROWS), tmp_path / "out", src="en", tgt="de", similarity=False)
    assert dropped_lines(tmp_path / "out" / "rejected.jsonl") == LINES_WITH_ROME != []
    assert "Rome" not in (tmp_path / "out" / "kept.en").read_text()


def test_the_flow_runs_a_new_filter_and_caches_it(scorer, server, make_project, tmp_path):
    from termloom_flows.rebuild import rebuild

    project = make_project(tmp_path, ROWS, {"similarity.enabled": False})
    first, second = (rebuild(project, publish=False) for _ in range(2))
    assert dropped_lines(first.files["rejected.jsonl"]) == LINES_WITH_ROME
    assert (first.stages["rome"], first.stages["rome filter"]) == ("Completed", "Completed")
    assert (second.stages["rome"], second.stages["rome filter"]) == ("Cached", "Cached")
    assert len(scorer.seen) == len(ROWS)


def test_the_align_command_runs_a_new_stage_and_keeps_every_row(encoder, monkeypatch, tmp_path):
    scorer = RomeScorer()
    monkeypatch.setitem(ORDER, "align", [*ORDER["align"], lambda plan, runner: runner.extend(scorer)])
    files = toy.write_corpus(tmp_path, [("map", "Karte"), ("", ""), ("map", "Karte")])
    options = {"preset": "cpu", "model": str(encoder), "layer": 1, "pretokenized": True}
    alignments = align_corpus(files, src="en", tgt="de", **options)
    assert [alignment.pharaoh() for alignment in alignments] == ["0-0", "", "0-0"]
    assert scorer.seen == ["map", "", "map"]
