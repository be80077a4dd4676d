import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import toy
from projects import edit, encoded, redone
from termloom import InputError, TermloomError, run_project
from termloom_data import spill
from termloom_data.datasets.set_files import read_set
from termloom_data.files import checksum, read_json
from termloom_data.mining import glossary


def test_a_run_leaves_a_glossary_a_model_and_scores(built):
    rows = [line.split("\t") for line in (built.folder / "glossary.tsv").read_text().splitlines()]
    assert rows[0][:3] == ["source", "target", "status"]
    assert rows[1][:3] == ["invoice", "Rechnung", "approved"]
    entries = {tuple(row[:4]) for row in rows}
    assert {
        ("Munich", "München", "mined", "entity"),
        ("old file", "alte Datei", "mined", "noun_phrase"),
    } <= entries
    assert read_json(built.folder / "model" / "termloom.json")["method"] == "forcegen"
    assert built.scores == read_json(built.folder / "scores.json")
    baseline, forcegen = (built.scores["methods"][name]["mode2"] for name in ("baseline", "forcegen"))
    assert forcegen["terms"] > 10
    assert forcegen["term_success"] > 90
    assert forcegen["chrf"] >= baseline["chrf"] > 40


def test_every_row_is_kept_or_has_a_reason(built):
    counts = read_json(built.folder / "manifest.json")["data"]["counts"]
    rejected = [json.loads(line) for line in (built.folder / "rejected.jsonl").read_text().splitlines()]
    assert [(row["line"], row["reason"]) for row in rejected] == [(401, "empty"), (402, "low_similarity")]
    assert (counts["raw"], counts["kept"], sum(counts["splits"].values())) == (402, 400, 400)


def test_the_manifest_names_inputs_and_models(built, encoder):
    data = read_json(built.folder / "manifest.json")["data"]
    assert data["inputs"]["sources"]["toy"]["files"]["toy.de"] == checksum(built.folder / "toy.de")
    assert data["inputs"]["lists"] == {
        "glossary": checksum(built.folder / "termbase.tsv"),
        "review": checksum(built.folder / "review.tsv"),
    }
    assert data["models"]["align"]["name"] == str(encoder)


def test_a_moved_project_is_all_cached_and_prefect_shows_it(copy, monkeypatch):
    from prefect import get_client
    from prefect.client.schemas.filters import FlowRunFilter

    # A cached run must not need it, as its dictionaries take seconds to load.
    monkeypatch.delattr("termloom_data.morphology.plain.Morphology.sense_key")
    folder = copy.rename(copy.with_name("all-cached"))  # Its runs get this name, which no other test's have.
    assert redone(run_project(folder)) == set()
    with get_client(sync_client=True) as client:
        artifacts = client.read_artifacts(flow_run_filter=FlowRunFilter(name={"like_": folder.name}))
    keys = {artifact.key for artifact in artifacts}
    assert keys >= {"filter-funnel", "glossary", "training-curve", "scores"}


def test_only_changed_pairs_reach_the_encoders_and_the_result_equals_a_cold_build(copy, make_project, tmp_path):
    before = encoded(copy, "align")
    rows = toy.pairs(405)[::-1]
    del rows[100:110]
    toy.write_corpus(copy, rows)
    run_project(copy, "glossary")
    assert encoded(copy, "align") == before + 5
    cold = make_project(tmp_path / "cold", rows, {"execution.shard_size": 150}, glossary=copy / "termbase.tsv")
    run_project(cold, "glossary")
    assert (copy / "glossary.tsv").read_text() == (cold.parent / "glossary.tsv").read_text()
    warm_sets, cold_sets = (folder / ".termloom/current/data/sets" for folder in (copy, cold.parent))
    assert read_set(warm_sets, "train", 3) == read_set(cold_sets, "train", 3)
    # The model stays until a whole run replaces it, and the report says that it is behind.
    assert (copy / "model" / "model.safetensors").exists()
    assert "earlier state of the corpus" in (copy / "report.html").read_text()
    assert not (cold.parent / "model").is_symlink()


def test_new_thresholds_encode_nothing(copy):
    before = [encoded(copy, stage) for stage in ("similarity", "align")]
    edit(copy, "similarity", min=0.85)
    edit(copy, "align", confidence=0.6)
    assert {"similarity filter", "candidates"} <= redone(run_project(copy, "glossary"))
    assert [encoded(copy, stage) for stage in ("similarity", "align")] == before


def test_selecting_a_domain_encodes_nothing_and_accounts_for_every_pair(copy):
    (copy / "sample.txt").write_text("Thomas deletes the green column in Cologne.\n")
    edit(copy, "domain", keep=0.25, like=["sample.txt"])
    before = encoded(copy, "align")
    run_project(copy, "glossary")
    counts = read_json(copy / "manifest.json")["data"]["counts"]
    assert (counts["kept"], counts["rejected"]) == (101, {"empty": 1, "out_of_domain": 300})
    assert encoded(copy, "align") == before
    kept = read_set(copy / ".termloom/current/data/sets", "train", 1)
    assert all({"Thomas", "deletes", "green", "column", "Cologne"} & {*e.source[:-1].split()} for e in kept)


def test_one_model_for_both_encodes_each_pair_once(copy, encoder):
    glossary = [line.split("\t")[:3] for line in (copy / "glossary.tsv").read_text().splitlines()]
    before = {stage: encoded(copy, stage) for stage in ("similarity", "align")}
    edit(copy, "similarity", model=str(encoder))
    assert {"similarity", "align"} <= redone(run_project(copy, "glossary"))
    assert {stage: encoded(copy, stage) - count for stage, count in before.items()} == {
        "similarity": 401,
        "align": 0,
    }
    assert [line.split("\t")[:3] for line in (copy / "glossary.tsv").read_text().splitlines()] == glossary
    assert "low_similarity" in (copy / "rejected.jsonl").read_text()


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_tuned_aligner_stays_as_the_corpus_changes(copy, workers):
    edit(copy, "execution", workers=workers, shard_size=250)
    edit(copy, "align", tuned="aligner.safetensors")
    assert {"tune aligner", "align"} <= redone(run_project(copy, "glossary"))
    learned, before = checksum(copy / "aligner.safetensors"), encoded(copy, "align")
    toy.write_corpus(copy, toy.pairs(403))
    assert "tune aligner" not in redone(run_project(copy, "glossary"))
    assert (checksum(copy / "aligner.safetensors"), encoded(copy, "align")) == (learned, before + 3)


def test_verdicts_survive_rebuilds_and_each_says_what_changed(copy, caplog):
    def rows(name):
        return [tuple(line.split("\t")[:3]) for line in (copy / name).read_text().splitlines()[1:]]

    caplog.set_level("INFO", "termloom")
    with (copy / "review.tsv").open("a") as review:
        review.write("map\tKarte\tapproved\npage\tSeite\trejected\nkey\tTaste\t\tSchlüssel\n")
    assert not {"align", "candidates", "sightings"} & redone(run_project(copy, "glossary"))
    changed = [("translation", "key", "Taste"), ("status", "map", "Karte (mined)"), ("removed", "page", "Seite")]
    assert rows("glossary-changes.tsv") == changed
    assert "1 removed, 1 with another best translation" in caplog.text
    assert 'id="changes"' in (copy / "report.html").read_text()

    (copy / "test.en").write_text(toy.pairs(1)[0][0].upper())
    edit(copy, "filter", exclude=["test.en"])
    toy.write_corpus(copy, toy.pairs(420))
    run_project(copy, "glossary")
    reviewed = [row for row in rows("glossary.tsv") if row[0] in ("map", "page", "key")]
    assert reviewed == [("map", "Karte", "approved"), ("key", "Schlüssel", "approved")]
    assert read_json(copy / "manifest.json")["data"]["counts"]["rejected"] == {"test_set": 1}


def test_a_failed_run_leaves_the_previous_build(copy):
    before = {name: checksum(copy / name) for name in ("glossary.tsv", "scores.json", "model/model.safetensors")}
    toy.write_corpus(copy, toy.pairs(300))
    edit(copy, "train", learning_rate=1e30)
    with pytest.raises(TermloomError, match="diverged"):
        run_project(copy)
    assert {name: checksum(copy / name) for name in before} == before


def test_a_filter_that_keeps_nothing_names_the_setting(copy):
    edit(copy, "filter", max_length=3)
    with pytest.raises(InputError, match=r"kept none of the 402 pairs.*filter\.max_length"):
        run_project(copy)


def test_edits_and_files_in_the_way_are_kept(copy):
    mined = (copy / "glossary.tsv").read_text()
    (copy / "glossary.tsv").write_text(mined + "cat\tKatze\n")
    (copy / "report.html").unlink()
    (copy / "report.html").write_text("mine")
    run_project(copy, "glossary")
    assert (copy / "glossary.tsv").read_text() == mined
    assert (copy / "glossary.saved-1.tsv").read_text() == mined + "cat\tKatze\n"
    assert (copy / "report.saved-1.html").read_text() == "mine"


def test_a_copy_that_followed_the_links_works_too(built, tmp_path):
    copy = shutil.copytree(built.folder, tmp_path / "flat")
    run_project(copy, "glossary")
    assert (copy / ".termloom/current").readlink() == (built.folder / ".termloom/current").readlink()
    assert (copy / "model" / "termloom.json").exists()
    assert not list(copy.glob("*.saved-*"))


def test_a_termbase_is_never_overwritten(copy):
    edit(copy, "terms", glossary="glossary.tsv")
    with pytest.raises(InputError, match="this is an input"):
        run_project(copy)


def test_the_flows_run_alone_on_the_current_build(copy, t5):
    from termloom_flows.evaluate import evaluate
    from termloom_flows.train import train

    edit(copy, "train", pretrained=str(t5), epochs=1)
    train(copy / "termloom.yaml")
    assert read_json(copy / "model" / "termloom.json")["method"] == "inline"
    assert not (copy / "scores.json").exists()
    evaluate(copy / "termloom.yaml")
    assert list(read_json(copy / "scores.json")["methods"]) == ["inline"]


def test_a_build_that_spills_equals_one_in_memory(copy, monkeypatch):
    before = (copy / ".termloom/current/data").resolve()
    shutil.rmtree(copy / ".termloom/cache/steps")
    monkeypatch.setattr(spill, "MOST_BYTES", 30_000)
    monkeypatch.setattr(spill, "PART_ROWS", 90)
    assert {"rules", "glossary", "sets"} <= redone(run_project(copy, "glossary"))
    assert len(list(copy.glob(".termloom/cache/steps/split/*/*.parquet"))) == 5
    after = copy / ".termloom/current/data"
    for path in before.rglob("*.*"):
        read = pq.read_table if path.suffix == ".parquet" else Path.read_bytes
        assert read(path) == read(after / path.relative_to(before)), path.name
    assert not list(copy.glob(".termloom/cache/work/spill/*"))


def test_frequent_terms_are_judged_by_a_sample_and_rare_ones_give_way(copy, monkeypatch, caplog):
    def counts():
        rows = (line.split("\t") for line in (copy / "glossary.tsv").read_text().splitlines()[1:])
        return {(row[0], row[1]): int(row[4] or 0) for row in rows}

    before = counts()
    monkeypatch.setattr(glossary, "MOST_SIGHTINGS", 20)
    edit(copy, "terms", max_terms=12)
    run_project(copy, "glossary")
    assert "the 12 most frequent are mined" in caplog.text
    after = counts()
    assert ("old file", "alte Datei") not in after
    assert 0 < len(after) <= 13
    assert after == pytest.approx({sense: before[sense] for sense in after}, rel=0.1)
    assert max(after.values()) > 60
