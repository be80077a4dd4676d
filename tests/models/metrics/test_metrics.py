import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from termloom_data.formats.corpora.wmt import read_side, read_test_set
from termloom_data.glossary.term import Term
from termloom_data.text.languages import Languages
from termloom_models.metrics import term_success
from termloom_models.metrics.bootstrap import intervals
from termloom_models.metrics.quality import term_edit_rate
from termloom_models.metrics.scorecard import Scorecard


def test_term_success_on_a_worked_example():
    sources = ["Open the file on the page.", "No terms here.", "Press the key."]
    outputs = ["Öffne die DATEI auf dem Blatt.", "Nichts.", "Drücke den Knopf."]
    terms = [
        [Term("file", "Datei"), Term("page", "Seite", ("Blatt",)), Term("absent", "fehlt")],
        [],
        [Term("key", "Taste"), Term("key", "Taste")],
    ]
    assert term_success(sources, outputs, terms) == (pytest.approx(200 / 3), 3)
    assert term_success(sources[1:2], outputs[1:2], [[]]) == (None, 0)


@pytest.mark.parametrize(
    ("language", "tokenizer", "output", "reference"),
    [
        ("zh", "zh", "我们今天学习中文。", "我们明天学习中文。"),
        ("de", "13a", "Wir lernen heute die deutsche Sprache.", "Wir lernen morgen die deutsche Sprache."),
    ],
)
def test_bleu_uses_the_target_languages_tokenizer(language, tokenizer, output, reference):
    scores = Scorecard.of(["source"], [output], [reference], [[]], language).summary()
    assert 0 < scores["bleu"] == sacrebleu.corpus_bleu([output], [[reference]], tokenize=tokenizer).score
    assert scores["chrf++"] == sacrebleu.corpus_chrf([output], [[reference]], word_order=2).score
    assert f"tok:{tokenizer}" in scores["signatures"]["bleu"]


def scored(output, reference, terms, source="", language="en"):
    return Scorecard.of([source], [output], [reference], [terms], language).summary()


def test_exact_match_claims_each_place_once_and_csr_ignores_the_order():
    terms = [Term("a", "dog"), Term("b", "dog"), Term("c", "red ball"), Term("d", "child"), Term("e", "art")]
    scores = scored("The Dog and the children start with a ball of red.", "", terms)
    assert (scores["surface_match"], scores["exact_match"], scores["csr"]) == (20, 40, 80)
    assert scores["by_length"]["1"] == {"exact_match": 50, "csr": 75, "occurrences": 4}
    assert scores["by_length"]["2"] == {"exact_match": 0, "csr": 100, "occurrences": 1}


def test_terms_with_marks_and_chinese_terms_are_matched_literally():
    assert scored("Use C++ (new) now", "", [Term("a", "C++ (new)"), Term("b", "U.e")])["exact_match"] == 50
    assert (
        scored("这是抽象基类。", "", [Term("a", "抽象 基类"), Term("b", "基象")], language="zh")["exact_match"]
        == 50
    )


def test_window_overlap_on_a_worked_example():
    terms = [Term("a", "fever"), Term("b", "absent")]
    scores = scored("so you got a fever , today sir", "if you have a fever today , absent", terms)
    # `fever` has a and today of {have, a, today, absent}, and you too at size 3. `absent` scores nothing.
    assert scores["window2"] == pytest.approx(100 * (2 / 4 + 0) / 2)
    assert scores["window3"] == pytest.approx(100 * (3 / 5 + 0) / 2)


@pytest.mark.parametrize(
    ("output", "edits"),
    [("a b c d e", 0), ("x b c d e", 1), ("a x c d e", 2), ("a d e", 4), ("a b c d e x", 1), ("d e a b c", 1)],
)
def test_an_edit_on_a_term_costs_two(output, edits):
    assert scored(output, "a b c d e", [Term("s", "b c")])["one_minus_term"] == pytest.approx(100 - 20 * edits)


@given(*[st.lists(st.sampled_from("abcd"), min_size=1, max_size=9)] * 2)
def test_without_terms_term_is_ter(output, reference):
    ter = sacrebleu.sentence_ter(" ".join(output), [" ".join(reference)]).score
    assert 100 * term_edit_rate(output, reference, ()) == pytest.approx(ter)


def test_consistency_reads_unlisted_translations_off_the_alignment():
    sources = ["open file"] * 4 + ["open page"] * 2
    outputs = ["öffne Akte", "öffne Akten", "öffne Mappe", "öffne Datei", "öffne Seite", "öffne Seiten"]
    terms = [[Term("file", "Datei")]] * 4 + [[Term("page", "Seite")]] * 2

    def consistency(align):
        return Scorecard.of(sources, outputs, outputs, terms, "de", align).summary()["consistency"]

    assert consistency(lambda pairs: [[(0, 0), (1, 1)]] * len(pairs)) == pytest.approx(100 * (2 / 4 + 1) / 2)
    assert consistency(None) is None


def test_ambiguous_sentences_are_also_scored_apart():
    terms = [[Term("a", "x", ("y",)), Term("a", "z")], [Term("a", "x")]]
    scores = Scorecard.of(["a"] * 2, ["y", "x"], ["x z", "x"], terms, "en").summary()
    assert (scores["exact_match"], scores["ambiguous"]["exact_match"]) == (pytest.approx(200 / 3), 50)


def test_the_bootstrap_is_paired_and_as_wide_as_theory_says():
    def card(hits):
        outputs = ["x" if index < hits else "y" for index in range(400)]
        return Scorecard.of(["a"] * 400, outputs, ["x"] * 400, [[Term("a", "x")]] * 400, "en", brief=True)

    paired = intervals(card(200), card(184), np.ones(400))["exact_match"]
    assert paired["interval"] == pytest.approx([50 - 1.96 * 2.5, 50 + 1.96 * 2.5], abs=0.6)
    assert paired["difference"] == pytest.approx(4)
    assert paired["difference_interval"] == pytest.approx([4 - 1.96 * 0.98, 4 + 1.96 * 0.98], abs=0.4)


def published(data, source, output, reference, target):
    languages = Languages.of("en", target)
    test = read_test_set([data / source, data / reference], languages)
    outputs = read_side(data / output, target, data / source)
    card = Scorecard.of(test.sources, outputs, test.references, test.terms[2], target, brief=True)
    return card.summary()


@pytest.mark.parametrize(
    ("system", "chrf", "success"), [("o3-term-guide", 71.55, 99.1), ("CurTermNLLB", 60.32, 79.0)]
)
def test_wmt25s_published_figures(data, system, chrf, success):
    scores = published(data / "wmt25", "ende.jsonl", f"{system}.ende.proper.jsonl", "ende.jsonl", "de")
    assert scores["chrf++"] == pytest.approx(chrf, abs=0.05)
    assert scores["term_success"] == pytest.approx(success, abs=1)


def test_wmt21s_published_figures(data):
    scores = published(data / "wmt21", "dev.en-fr.en.sgm", "en-fr.dev.txt.truecased.sgm", "dev.en-fr.fr.sgm", "fr")
    assert scores["bleu"] == pytest.approx(45.34, abs=0.01)
    assert scores["occurrences"] == 901
    assert scores["surface_match"] * 9.01 == pytest.approx(759, abs=3)
