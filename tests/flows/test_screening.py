"""A screened build scores only the pairs in doubt, and finds what a full build finds."""

import json

import polars as pl

import tiny
import toy
from projects import encoded
from termloom import run_project
from termloom_data.filters.screening import linked_share

STRAYS = [
    ("Anna opens the new file in Munich.", "Peter löscht die alte Karte."),
    ("Maria sends the green map in Rome.", "Maria sendet"),
]
OTHER_NUMBER = ("Peter checks the old list 12.", "Peter prüft die alte Liste 47.")


def test_the_linked_share_is_the_less_linked_sides_and_ignores_punctuation():
    pair = (["open", "file", "!"], ["Datei"])
    assert linked_share(pair, [(1, 0, 0.5), (1, 0, 1.0)]) == 0.5
    assert linked_share((["!"], []), []) == 0


def test_a_screened_build_drops_the_strays_and_has_the_full_builds_terms(make_project, server, tmp_path):
    encoder, rows = str(tiny.labse(tmp_path / "deep", layers=3)), [*toy.pairs(200), *STRAYS, OTHER_NUMBER]
    settings = {"similarity.model": encoder, "similarity.min_quality": 0.5, "train.methods": []}
    settings |= {"align.model": encoder, "align.layer": 3, "align.method": "context"}
    terms, rejected = {}, {}
    for screen in (False, True):
        project = make_project(tmp_path / str(screen), rows, settings | {"similarity.screen": screen})
        run_project(project, "glossary")
        lines = (project.parent / "glossary.tsv").read_text().splitlines()
        terms[screen] = {tuple(line.split("\t")[:2]) for line in lines}
        rejected[screen] = {json.loads(line)["line"] for line in (project.parent / "rejected.jsonl").open()}
    assert ("invoice", "Rechnung") in terms[True] == terms[False]
    assert rejected[True] == rejected[False] == {201, 202}
    stored = pl.read_parquet(project.parent / ".termloom/cache/pairs/similarity/*/*.parquet")
    assert stored["doubted"].sum() == 3 < stored["similarity"].count() < 20
    assert stored["links"].list.len().sum() > 1000

    toy.write_corpus(project.parent, [*rows, toy.pairs(201)[-1]])
    run_project(project, "glossary")
    assert encoded(project.parent, "similarity") == len(rows) + 1
