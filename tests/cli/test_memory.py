"""`translate` with a memory: a corpus in `--memory`, or a project's."""

import json
import shutil
import subprocess
import sys

import pytest
import yaml

import toy
from projects import edit, redone, weights
from samples import write
from termloom import InputError, Match, Translator, rebuild_project, run_project
from termloom_data.datasets.set_files import read_set
from termloom_data.files import read_json

MEMORY = [
    ("Anna opens the new file.", "Die neue Datei macht Anna auf."),
    ("Delete %d files", "%d  Dateien löschen"),
    ("Peter checks the old list.", "Peter sieht das alte Verzeichnis durch."),
]


@pytest.fixture
def memory(tmp_path):
    return write(tmp_path / "memory.jsonl", "".join(json.dumps({"en": a, "de": b}) + "\n" for a, b in MEMORY))


def test_a_corpus_answers_what_it_has_and_the_model_the_rest(cli, forcegen, memory):
    lines = ["Delete %d files", "Delete {n} files:", "Anna opens the old file.", "", "Maria"]
    done = cli("translate", forcegen, "--memory", memory, "--json", stdin="\n".join(lines))
    exact, adapted, fuzzy, empty, unrelated = map(json.loads, done.stdout.splitlines())
    assert (exact["origin"], exact["translation"], exact["passes"]) == ("memory", "%d  Dateien löschen", 0)
    assert exact["match"] == {"source": "Delete %d files", "target": "%d  Dateien löschen", "score": 1.0}
    assert (adapted["origin"], adapted["translation"]) == ("memory", "{n}  Dateien löschen:")
    assert (fuzzy["origin"], fuzzy["match"]["source"], fuzzy["match"]["score"]) == ("model", MEMORY[0][0], 0.8)
    assert fuzzy["translation"].startswith("Anna öffnet die alte ")
    assert (empty["translation"], unrelated["match"]) == ("", None)


def test_each_sentence_of_a_line_is_looked_up(forcegen, memory):
    both, mixed = Translator(forcegen, memory=memory).explain(
        [f"{MEMORY[0][0]}  {MEMORY[2][0]}", f"Maria sends the green key. {MEMORY[0][0]}"], [{}, {"key": "Taste"}]
    )
    assert (both.origin, both.translation) == ("memory", f"{MEMORY[0][1]}  {MEMORY[2][1]}")
    assert (mixed.origin, mixed.translation) == ("model", f"Maria sendet die grüne Taste. {MEMORY[0][1]}")


def test_a_match_that_breaks_the_glossary_goes_to_the_model_and_is_reported(cli, forcegen, memory, tmp_path):
    glossary = write(tmp_path / "terms.tsv", "list\tListe\nfile\tDatei\n")
    arguments = "translate", forcegen, "--memory", memory, "--glossary", glossary, "--json"
    done = cli(*arguments, stdin=f"{MEMORY[0][0]}\n{MEMORY[2][0]}\n")
    kept, broken = map(json.loads, done.stdout.splitlines())
    assert (kept["origin"], [(term["target"], term["met"]) for term in kept["terms"]]) == (
        "memory",
        [("Datei", True)],
    )
    assert (broken["origin"], broken["translation"]) == ("model", "Peter prüft die alte Liste.")
    assert (broken["match"]["score"], [fault["target"] for fault in broken["match_faults"]]) == (1.0, ["Liste"])
    assert 'line 2: the model has translated it, since in the memory "list" needs "Liste"' in done.stderr
    unforced = json.loads(cli(*arguments, "--no-force", stdin=MEMORY[2][0]).stdout)
    assert (unforced["origin"], len(unforced["unmet"])) == ("memory", 1)


def test_a_changed_file_is_indexed_again_and_its_damaged_rows_are_reported(forcegen, tmp_path, caplog):
    path = write(tmp_path / "memory.tsv", "en\tde\nOpen it\tÖffnen\nSave it\tSichern\n")
    assert Translator(forcegen, memory=path).translate(["Save it"]) == ["Sichern"]
    write(path, "en\tde\nOpen it\tÖffnen\nSave it\tSpeichern\nno target\n")
    for _ in range(2):
        assert Translator(forcegen, memory=path).translate(["Save it"]) == ["Speichern"]
    assert caplog.text.count("leaves out these rows: 1 malformed") == 2
    with pytest.raises(InputError, match=r"gone\.tmx"):
        Translator(forcegen, memory=tmp_path / "gone.tmx")


def imported_by(*arguments, stdin):
    """Run `translate` in a new process. Return its output, and which of the slow libraries it has imported."""
    script = (
        "import atexit, sys; from termloom.cli import main;"
        "atexit.register(lambda: print(*{'torch', 'transformers', 'ctranslate2', 'polars'} & sys.modules.keys()));"
        "main()"
    )
    command = [sys.executable, "-c", script, "translate", *map(str, arguments)]
    *output, modules = subprocess.run(
        command, input=stdin, capture_output=True, text=True, check=True
    ).stdout.splitlines()
    return output, set(modules.split())


def test_lines_that_the_memory_answers_load_no_model(built):
    source, target = toy.pairs(1)[0]
    assert imported_by(built.folder / "termloom.yaml", stdin=source) == ([target], set())


def test_a_converted_model_is_kept_and_then_needs_no_torch(t5):
    first = Translator(t5, src="en", tgt="de").translate(["Anna opens the file."])
    assert imported_by(t5, "--src", "en", "--tgt", "de", stdin="Anna opens the file.") == (first, {"ctranslate2"})


def test_a_project_brings_its_model_glossary_and_memory(built):
    held_out = read_set(built.folder / ".termloom/current/data/sets", "test", 1)[0]
    sentences = [held_out.source, "Peter sends the map.", "Maria sends the small invoice in Rome now."]
    served, rejected, new = Translator(built.folder / "termloom.yaml").explain(sentences)
    assert (served.origin, served.match) == ("memory", Match(held_out.source, held_out.target, 1.0))
    assert (rejected.origin, [fault.kind for fault in rejected.unmet]) == ("memory", ["doubtful"])
    assert [term.target for term in new.terms if term.required] == ["Rechnung"]
    assert Translator(built.folder / "model").explain(sentences[:1])[0].origin == "model"


def test_no_test_sentence_finds_itself_when_the_product_is_scored(built):
    shipped = read_json(built.folder / "scores.json")["shipped"]
    assert shipped["from_memory"] == 0
    assert sum(band["sentences"] for band in shipped["bands"].values()) == shipped["sentences"] > 0
    assert shipped["chrf"]["match"] < min(shipped["chrf"]["product"], 95)


def test_a_rebuild_serves_what_was_added_with_the_filters_doubts_and_no_test_set(copy):
    wrong = ("Peter sends the map.", "Maria löscht grüne Taste")
    added = {
        "Y": "J",
        "12 %": "12\xa0%",
        "A": "Das ist ein ganz anderer und viel längerer Satz",
        "Anna opens": "Anna opens",
    }
    (repeated, translation), (tested, reference) = toy.pairs(402)[400:]
    toy.write_corpus(
        copy, [*toy.pairs(400), wrong, wrong, *added.items(), (repeated, translation), (repeated, translation)]
    )
    toy.write_corpus(copy, [(tested, reference)], "exam")
    values = yaml.safe_load((copy / "termloom.yaml").read_text())
    values["sources"].append({"name": "exam", "files": ["exam.en", "exam.de"], "role": "test"})
    (copy / "termloom.yaml").write_text(yaml.safe_dump(values))
    edit(copy, "rebuild", retrain_share=1)
    before = weights(copy)
    assert "memory" in redone(rebuild_project(copy))
    lines = Translator(copy).explain([repeated, *added, wrong[0], tested])
    served = [line.translation if line.origin == "memory" else None for line in lines]
    assert served == [translation, *added.values(), wrong[1], None]
    doubts = [" ".join(fault.message for fault in line.unmet if fault.kind == "doubtful") for line in lines]
    assert list(map(bool, doubts)) == [False, False, False, True, True, True, False]
    assert ("differ much in length" in doubts[3], "copy" in doubts[4]) == (True, True)
    assert weights(copy) == before


def test_a_project_with_no_model_or_no_memory_says_so(copy, tmp_path, caplog):
    shutil.rmtree(copy / ".termloom/current/data/memory")
    assert Translator(copy).explain([toy.pairs(1)[0][0]])[0].origin == "model"
    assert "its build has no memory yet" in caplog.text
    with pytest.raises(InputError, match="has no model yet"):
        Translator(write(tmp_path / "new" / "termloom.yaml", "languages: {source: en, target: de}"))


def test_a_model_that_tuning_has_made_worse_is_not_published_in_silence(copy, t5, caplog, monkeypatch):
    from termloom_models import shipped

    def untuned(self, base, examples, lines):
        return {name: [example.target for example in examples] for name in ("untuned", "untuned_shipped")}

    monkeypatch.setattr(shipped.Product, "_untuned", untuned)  # The tiny T5 is random, and could beat nothing.
    values = yaml.safe_load((copy / "termloom.yaml").read_text())
    values["train"] = {"pretrained": str(t5), "epochs": 0.1, "dev_sentences": 2}
    values["evaluate"]["beam"] = 1
    (copy / "termloom.yaml").write_text(yaml.safe_dump(values))
    run_project(copy)
    assert "Tuning made the model worse" in caplog.text
    assert "Tuning made the model worse" in (copy / "report.html").read_text()
    assert (copy / "model" / "untuned" / "model.safetensors").exists()
