"""What `translate` guarantees.

A network with random weights does nothing right by itself, so what holds for that network is guaranteed.
"""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from termloom import InputError, Translator
from termloom_data.text.placeholders import protected_parts

SENTENCE = "Anna opens the old file in Vienna."
PLACEHOLDERS = [
    "%s",
    "%(name)s",
    "{count}",
    "{ $x }",
    "<b>",
    "<C>",
    "</s>",
    "<extra_id_0>",
    "https://example.org/a?b=c",
]
NOT_IN_VOCABULARY = ["Ärmel", "🎉", "北京", "™", "~"]


@pytest.fixture(scope="module")
def untuned(t5):
    return Translator(t5, src="en", tgt="de", beam=2)


def glossary(folder, *rows):
    (folder / "terms.tsv").write_text(
        "\n".join(["source\ttarget\tstatus", *rows]).replace("|", "\t"), encoding="utf-8"
    )
    return folder / "terms.tsv"


@pytest.mark.parametrize("family", ["t5", "marian", "m2m100", "nllb"])
def test_an_untuned_model_writes_every_term_as_often_as_the_source(request, family, cli, tmp_path):
    path = glossary(tmp_path, "file|Liste", "C++|Ärger™", "Anna||do-not-translate")
    arguments = "translate", request.getfixturevalue(family), "--glossary", path, "--src", "en", "--tgt", "de"
    done = cli(*arguments, "--json", stdin="Anna: file, files, C++ %s\n")
    result = json.loads(done.stdout)
    assert [result["translation"].count(text) >= 1 for text in ("Anna", "Ärger™", "%s")] == [True] * 3
    assert result["translation"].count("Liste") >= 2
    assert [(term["source"], term["start"], term["met"]) for term in result["terms"]] == [
        ("Anna", 0, True), ("file", 6, True), ("files", 12, True), ("C++", 19, True),
    ]  # fmt: skip
    assert {fault["kind"] for fault in result["unmet"]} <= {"loop"}  # These tiny models have random weights.
    assert bool(done.stderr) == bool(result["unmet"])


@settings(max_examples=12, phases=[Phase.generate])
@given(
    st.lists(
        st.sampled_from(["Anna", "opens", "file.", *PLACEHOLDERS, *NOT_IN_VOCABULARY]), min_size=1, max_size=5
    )
)
def test_nothing_is_damaged(untuned, words):
    (output,) = untuned.translate([line := " ".join(words)])
    assert sorted(protected_parts(output)) == sorted(protected_parts(line))
    assert [output.count(text) for text in NOT_IN_VOCABULARY] == [line.count(text) for text in NOT_IN_VOCABULARY]


def test_a_network_trained_from_scratch_keeps_placeholders_that_it_has_never_seen(forcegen):
    lines = [f"Anna opens the {part} file in Vienna." for part in PLACEHOLDERS]
    assert list(map(protected_parts, Translator(forcegen).translate(lines))) == [[part] for part in PLACEHOLDERS]


def test_a_paragraph_is_split_and_joined_and_keeps_its_layout(forcegen, tmp_path):
    translator, one = Translator(forcegen, glossary(tmp_path, "file|Karte")), "Anna öffnet die alte Karte in Wien."
    lines = [" ".join([SENTENCE] * 150), "", "  ", "%s", f"  <p>{SENTENCE}</p>\t{SENTENCE} 🎉"]
    assert translator.translate(lines) == [" ".join([one] * 150), *lines[1:4], f"  <p>{one}</p>\t{one} 🎉"]


def test_a_sentence_in_capitals_is_translated_as_any_other(forcegen, tmp_path):
    translator = Translator(forcegen, glossary(tmp_path, "file|Karte"))
    assert translator.translate(["ANNA OPENS THE OLD FILE."]) == ["ANNA ÖFFNET DIE ALTE KARTE."]


def test_a_sentence_longer_than_the_models_positions_loses_no_term(marian):
    translator = Translator(marian, src="en", tgt="de", beam=1)
    assert translator.translate(["the old file " * 30], [{"file": "Karte"}])[0].count("Karte") >= 30


def test_only_a_line_that_lacks_a_term_is_decoded_again(forcegen):
    terms = [{"file": "Karte"}, {"file": "Zyx"}, {"nowhere": "Qwv"}]
    easy, hard, unplaced = Translator(forcegen).explain([SENTENCE] * 3, terms)
    assert [(result.passes, result.terms[0].forced) for result in (easy, hard)] == [(1, False), (2, True)]
    assert (hard.translation.count("Zyx"), unplaced.translation.count("Qwv")) == (1, 1)
    assert hard.translation.startswith("Anna öffnet die alte Zyx")
    _, free, _ = Translator(forcegen, force=False).explain([SENTENCE] * 3, terms)
    assert ("Zyx" in free.translation, free.passes, [finding.kind for finding in free.unmet]) == (
        False,
        1,
        ["missing"],
    )


def test_a_mined_term_is_forced_only_on_request(forcegen, tmp_path):
    path = glossary(tmp_path, "file|Zyx|mined")
    outputs = [Translator(forcegen, path, force_mined=asked).translate([SENTENCE])[0] for asked in (False, True)]
    assert ["Zyx" in output for output in outputs] == [False, True]


def test_a_forbidden_translation_is_avoided_and_the_glossary_can_change(forcegen, tmp_path):
    translator = Translator(forcegen)
    assert "Wien" in translator.translate([SENTENCE])[0]
    translator.use_glossary(glossary(tmp_path, "Vienna|Wien|forbidden"))
    (result,) = translator.explain([SENTENCE])
    assert ("Wien" in result.translation, result.unmet) == (False, ())


def test_without_stage1_the_model_chooses_the_sense(forcegen, tmp_path):
    path = glossary(tmp_path, "Vienna|Köln", "Vienna|Wien")
    for first_sense, expected in [(False, "Wien"), (True, "Köln")]:
        (result,) = Translator(forcegen, path, first_sense=first_sense).explain([SENTENCE])
        assert (result.terms[0].target, result.terms[0].senses) == (expected, ("Köln", "Wien"))
        assert expected in result.translation


def test_what_cannot_be_met_is_reported(cli, forcegen, tmp_path):
    (tmp_path / "terms.jsonl").write_text('{}\n{"file": "Akte"}\n')
    done = cli("translate", forcegen, "--terms", tmp_path / "terms.jsonl", "--json", stdin=f"{SENTENCE}\n\n")
    assert [len(json.loads(line)["unmet"]) for line in done.stdout.splitlines()] == [0, 1]
    assert "line 2: 'Akte' is missing" in done.stderr


def test_a_line_is_answered_while_the_input_is_still_open(forcegen, tmp_path, monkeypatch):
    monkeypatch.setenv("TERMLOOM_PRECISION", "auto")
    command = [
        sys.executable,
        "-m",
        "termloom",
        "translate",
        forcegen,
        "--glossary",
        glossary(tmp_path, "file|Karte"),
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for _ in range(2):
            process.stdin.write(f"{SENTENCE}\n".encode())
            process.stdin.flush()
            assert process.stdout.readline().decode() == "Anna öffnet die alte Karte in Wien.\n"
        rest, _ = process.communicate(b"\n\xff\n")
    assert (rest, process.returncode) == (b"\n", 2)


def test_a_wrong_model_or_language_is_explained(forcegen, t5):
    for model, options, message in [
        (t5, {}, "add --src and --tgt"),
        (forcegen, {"tgt": "fr"}, "translates en to de"),
    ]:
        with pytest.raises(InputError, match=message):
            Translator(model, **options)


@pytest.mark.parametrize("method", ["tssnmt", "vecconst", "template"])
def test_the_guarantee_holds_for_every_network(method):
    translator = Translator(Path(__file__).parents[1] / "stored" / "2" / method, beam=2)
    terms = {"Anna": "Zyx", "opens": "prüft", "old": "Qwv", "file": ["Liste", "Karte"], "Vienna": "Rom"}
    (result,) = translator.explain(["Anna opens the old file %s in Vienna."], [terms])
    assert [result.translation.count(text) for text in ("Zyx", "Qwv", "%s", "Rom")] == [1] * 4
    assert {fault.kind for fault in result.unmet} <= {"loop"}
