import json
import shlex
import sys

import pytest

import termloom
import toy
from termloom import Term, Translator

SENTENCE = "Anna opens the old file in Vienna."


def test_translate_goes_line_for_line_and_obeys_the_glossary(cli, forcegen, tmp_path):
    (tmp_path / "terms.tsv").write_text("file\tKarte\n")
    done = cli("translate", forcegen, "--glossary", tmp_path / "terms.tsv", stdin=f"{SENTENCE}\r\n\n{SENTENCE}")
    assert done.stdout.split("\n") == ["Anna öffnet die alte Karte in Wien.", ""] * 2


def test_translate_takes_terms_for_each_line(cli, forcegen, tmp_path):
    (tmp_path / "terms.jsonl").write_text('{"file": "Liste"}\n[{"en": "file", "de": "Taste"}]\n')
    arguments = "translate", forcegen, "--terms", tmp_path / "terms.jsonl"
    outputs = cli(*arguments, stdin=f"{SENTENCE}\n" * 2).stdout.splitlines()
    assert [line.split()[4] for line in outputs] == ["Liste", "Taste"]
    done = cli(*arguments, stdin=SENTENCE)
    assert (done.returncode, done.stdout) == (2, "")
    assert "standard input has 1" in done.stderr


def test_approved_senses_beat_mined_ones_and_rejected_ones_are_unused(forcegen, tmp_path):
    rows = ["source target status", "file Akte mined", "file Datei approved", "old_file Altlast mined"]
    rows += ["Vienna Wean rejected", "Vienna Wien mined", "Vienna Vienna mined"]
    (tmp_path / "terms.tsv").write_text("\n".join(rows).replace(" ", "\t").replace("_", " "))
    terms = Translator(forcegen, tmp_path / "terms.tsv").find_terms(SENTENCE)
    assert terms == [Term("file", "Datei", start=19), Term("Vienna", "Wien", ("Vienna",), 27)]


def test_a_mined_term_steps_in_only_where_no_form_of_any_sense_appears(forcegen, tmp_path):
    def noun(*senses):
        rows = ["source\ttarget\tstatus", *(f"file\t{sense}\tmined" for sense in senses)]
        (tmp_path / "terms.tsv").write_text("\n".join(rows))
        return Translator(forcegen, tmp_path / "terms.tsv").translate(["", SENTENCE])[1].split()[4]

    unasked = noun()
    other = "Karte" if unasked != "Karte" else "Liste"
    assert noun(other) == other
    plural = unasked + ("n" if unasked.endswith("e") else "en")
    assert noun(other, unasked) == noun(other, plural) == unasked


def test_an_entity_seen_once_and_an_adjective_are_no_hints(forcegen, tmp_path):
    rows = ["source target status kind count", "OPENS AUF mined entity 1", "Vienna Wien mined entity 2"]
    rows += ["old alt mined tfidf 9", "new neu mined tfidf 9"]
    (tmp_path / "terms.tsv").write_text("\n".join(rows).replace(" ", "\t"))
    assert [term.target for term in Translator(forcegen, tmp_path / "terms.tsv").find_terms(SENTENCE)] == ["Wien"]


def test_a_baseline_obeys_unless_forcing_is_off_and_then_says_so(built, caplog):
    model = built.folder / ".termloom/current/training/baseline/model"
    assert "Akte" in Translator(model).translate([SENTENCE], [{"file": "Akte"}])[0]
    assert "ignores terms" not in caplog.text
    assert "Datei" in Translator(model, force=False).translate([SENTENCE], [{"file": "Akte"}])[0]
    assert "ignores terms" in caplog.text


def test_score(cli, tmp_path):
    files = {
        "source": "Open the old file now.\nPress the key.\n",
        "ref": "Öffne jetzt die alte Datei.\nDrücke die Taste.\n",
    }
    files |= {"hyp": files["ref"], "terms": '{"file": "Datei"}\n{"key": "Schlüssel"}\n'}
    arguments = ["score", "--src", "en", "--tgt", "de"]
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
        arguments += [f"--{name}", tmp_path / name]
    scores = json.loads(cli(*arguments, "--json").stdout)
    assert [scores[name] for name in ("bleu", "chrf", "chrf++", "term_success")] == pytest.approx(
        [100, 100, 100, 50]
    )
    assert "term_success   50.0" in cli(*arguments).stdout
    (tmp_path / "hyp").write_text("one line\n")
    assert "Unequal line counts" in cli(*arguments).stderr


def test_score_reads_wmt25_pairs_two_systems_and_runs_comet(cli, tmp_path):
    line = '{{"en": "Open the file.", "de": "Öffne die {}.", "proper": {{"file": "Datei"}}}}\n'
    (tmp_path / "test.jsonl").write_text(line.format("Datei") * 2, encoding="utf-8")
    (tmp_path / "other").write_text("Öffne die Datei.\nÖffne die Akte.\n", encoding="utf-8")
    arguments = ["score", "--src", "en", "--tgt", "de", "--against", tmp_path / "other"]
    arguments += [
        argument for flag in ("--source", "--hyp", "--ref") for argument in (flag, tmp_path / "test.jsonl")
    ]
    comet = shlex.join([sys.executable, str(toy.comet(tmp_path))])
    scores = json.loads(cli(*arguments, "--json", "--comet", comet).stdout)
    names = "term_success", "exact_match", "csr", "window2", "window3", "one_minus_term", "consistency", "comet"
    assert [scores[name] for name in names] == [100] * 8
    assert scores["bootstrap"]["comet"]["difference"] == 50
    assert "+50.0 (95%: +0.0 to +100.0)" in cli(*arguments).stdout
    failed = cli(*arguments, "--comet", shlex.join([sys.executable, "-c", "exit('no model')"]))
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "failed (no model)" in failed.stderr


def test_vdba_makes_a_baseline_obey(cli, built, tmp_path):
    (tmp_path / "terms.jsonl").write_text('{"file": "Akte"}\n')
    model = built.folder / ".termloom/current/training/baseline/model"
    done = cli("translate", model, "--terms", tmp_path / "terms.jsonl", "--vdba", "--no-force", stdin=SENTENCE)
    assert "Akte" in done.stdout
    assert "ignores terms" not in done.stderr


def test_every_exported_name_loads():
    assert [getattr(termloom, name).__name__ for name in termloom.__all__] == termloom.__all__
