import pytest
import sacrebleu

from termloom_data.terms.term import Term
from termloom_models.metrics import score_translations, term_success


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
    scores = score_translations(["source"], [output], [reference], [[]], language)
    assert 0 < scores["bleu"] == sacrebleu.corpus_bleu([output], [[reference]], tokenize=tokenizer).score
    assert scores["chrf++"] == sacrebleu.corpus_chrf([output], [[reference]], word_order=2).score
    assert f"tok:{tokenizer}" in scores["signatures"]["bleu"]
