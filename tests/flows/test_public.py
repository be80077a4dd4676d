"""Public corpora, fetched by mtdata from a file server on loopback."""

import functools
import gzip
import http.server
import re
import threading

import pytest
import yaml

import toy
from termloom import InputError, init_project, run_project
from termloom_data.files import read_json

INDEX = """
from mtdata.entry import Entry

def load_all(index):
    index.add_entry(Entry(did="Team-toy-1-deu-eng", url="{url}/toy.tsv.gz"))
    index.add_entry(Entry(did="Team-titles-1-deu-eng", url="{url}/titles.tsv"))
"""


@pytest.mark.slow
def test_a_public_corpus_is_fetched_once(built, make_project, tmp_path, monkeypatch):
    from termloom_data.files import user_cache

    (cache := tmp_path / "cache" / "mtdata").mkdir(parents=True)
    project = make_project(tmp_path / "project", toy.pairs(30))
    for pipelines in user_cache().glob("spacy-*"):  # `built` has fetched them.
        (cache.parent / pipelines.name).symlink_to(pipelines)
    monkeypatch.setenv("TERMLOOM_CACHE", str(cache.parent))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    rows = [*toy.pairs(60), ("Only English", "")]
    (tmp_path / "toy.tsv.gz").write_bytes(gzip.compress("".join(f"{de}\t{en}\n" for en, de in rows).encode()))
    (tmp_path / "titles.tsv").write_text("Rechnung (Handel)\tInvoice\nNur Deutsch\t\n", encoding="utf-8")
    values = yaml.safe_load(project.read_text())
    values["terms"]["titles"] = "mtdata:Team-titles-1-deu-eng"
    project.write_text(
        yaml.safe_dump(values | {"sources": [{"name": "a", "files": ["mtdata:Team-toy-1-deu-eng"]}]})
    )
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as files:
        (cache / "mtdata_team.py").write_text(INDEX.format(url=f"http://127.0.0.1:{files.server_port}"))
        threading.Thread(target=files.serve_forever, daemon=True).start()
        run_project(project, "glossary")
        files.shutdown()
    counts = read_json(project.parent / "manifest.json")["data"]["counts"]
    assert (counts["kept"], counts["rejected"]) == (60, {"empty": 1})
    assert "Vienna\tWien" in (project.parent / "glossary.tsv").read_text()
    assert re.search("(?im)^invoice\tRechnung\t.*\ttitle\t", (project.parent / "glossary.tsv").read_text())
    assert run_project(project, "glossary").stages["fetch Team-toy-1-deu-eng"] == "Cached"

    project.write_text(project.read_text().replace("Team-toy", "Team-typo"))
    with pytest.raises(InputError, match="mtdata:Team-typo-1-deu-eng: mtdata has no such corpus"):
        run_project(project, "glossary")

    index = (next(cache.glob("mtdata.index.*.jsonl"))).read_text()
    for recipe, (src, tgt) in {"varco-mt": ("zh", "en"), "d-lcnmt": ("de", "en")}.items():
        written = init_project(tmp_path / recipe, [], src=src, tgt=tgt, preset="gpu", recipe=recipe)
        values = yaml.safe_load(written.read_text())
        names = [name for source in values["sources"] for name in source["files"]]
        names += [values["terms"]["titles"]] * (recipe == "varco-mt")
        assert len(names) >= 4
        assert all(f'"{name.removeprefix("mtdata:")}"' in index for name in names)
