import polars as pl
import pytest

import toy
from tables import table
from termloom_data.errors import InputError
from termloom_data.filters.funnel import require_survivors, summarise
from termloom_data.filters.language import LanguageScorer, accept_language
from termloom_data.filters.rules import FilterSettings, apply_rules
from termloom_data.filters.similarity import SimilarityScorer, SimilaritySettings, accept_similarity
from termloom_data.languages import Languages
from termloom_data.stage import extend


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        ("Open the file", " ", "empty"),
        ("--- 12 ---", "--- 12 ---", "symbols_only"),
        ("a", "ein", "too_short"),
        ("word " * 400, "Wort " * 400, "too_long"),
        ("Open the file", "Öffnen Sie die Datei, und speichern Sie sie danach", "length_ratio"),
        ("OK", "Einverstanden", None),
        ("图书馆明天不开门。", "The library will not be open tomorrow.", None),
        ("好。", "The library will not be open tomorrow.", "length_ratio"),
    ],
)
def test_rules(source, target, reason):
    assert apply_rules(table([(source, target)]), FilterSettings())["reason"].to_list() == [reason]


def test_duplicates_caps_and_counts_go_by_source():
    first = table([("Open the file", "Datei öffnen"), ("Open  the file ", "Datei öffnen")], "first")
    second = table([("Open", "Öffnen"), ("Close the file", "Datei schließen")], "second", max_length=10)
    summary = summarise(apply_rules(pl.concat([first, second]), FilterSettings()), ["first", "second"])
    assert summary["sources"] == {
        "first": {"raw": 2, "kept": 1, "rejected": {"duplicate": 1}},
        "second": {"raw": 2, "kept": 1, "rejected": {"too_long": 1}},
    }


def test_a_named_test_set_is_not_filtered():
    pairs = apply_rules(table([("a", "ein"), ("a", "ein")], role="test"), FilterSettings())
    assert pairs["reason"].to_list() == [None, None]


@pytest.mark.parametrize(
    ("tgt", "source", "target", "kept"),
    [
        (
            "de",
            "The server could not save your changes.",
            "Der Server konnte Ihre Änderungen nicht speichern.",
            True,
        ),
        (
            "de",
            "The server could not save your changes.",
            "Le serveur n'a pas pu enregistrer vos modifications.",
            False,
        ),
        ("de", "Tabs", "Tabs", True),
        ("de", "%(count)s items", "%(count)s Einträge", True),
        ("de", "It is not here", "Il est dans la rue", False),
        ("de", "Open", "Открыть", False),
        ("zh", "Call os.getcwd() on Windows", "在 Windows 上调用 os.getcwd()", True),
        ("zh", "Open the file", "ファイルを開く", False),
        ("zh", "Open the file now", "Open the file now", False),
    ],
)
def test_language(tgt, source, target, kept):
    pairs = extend(table([(source, target)]), LanguageScorer(Languages.of("en", tgt)))
    assert accept_language(pairs, FilterSettings())["reason"].to_list() == [None if kept else "language"]


def test_similarity_is_a_band(encoder):
    settings = SimilaritySettings(model=str(encoder), min=0.6, max=0.99)
    targets = ["Anna öffnet die alte Datei.", "Peter löscht grüne Karte", "Anna öffnet die neue Datei."]
    pairs = extend(table([("Anna opens the new file.", t) for t in targets]), SimilarityScorer.of(settings))
    assert accept_similarity(pairs, settings)["reason"].to_list() == [None, "low_similarity", "high_similarity"]


def test_labse_vectors_are_cls_then_dense_tanh_then_normalised(encoder):
    import torch
    from transformers import AutoModel, AutoTokenizer

    from termloom_data.encoders.hub import find_model
    from termloom_data.encoders.sentences import SentenceEncoder

    texts = [source for source, _ in toy.pairs(5)]
    batch = AutoTokenizer.from_pretrained(encoder)(texts, padding=True, return_tensors="pt")
    first = AutoModel.from_pretrained(encoder)(**batch).last_hidden_state[:, 0]
    expected = torch.nn.functional.normalize(torch.tanh(0.5 * first))
    assert torch.allclose(SentenceEncoder(find_model(str(encoder), "model")).encode(texts), expected, atol=1e-5)


def test_keeping_nothing_names_the_worst_reason():
    pairs = apply_rules(table([("a", "b"), ("c", "d"), ("", "")]), FilterSettings())
    with pytest.raises(InputError, match=r"1 empty, 2 too_short \(the first is toy.tsv, line 1\).*min_length"):
        require_survivors(pairs)
