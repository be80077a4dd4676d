"""The filters: rules, language, similarity, quality and the user's test sets."""

import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import toy
from tables import table
from termloom_data.errors import InputError
from termloom_data.filters.distributions import distributions
from termloom_data.filters.excluded import exclude, read_excluded
from termloom_data.filters.funnel import require_survivors, summarise
from termloom_data.filters.langid import word_scores
from termloom_data.filters.language import LanguageScorer, accept_language
from termloom_data.filters.quality import corpus_quality
from termloom_data.filters.rules import FilterSettings, rule_parts
from termloom_data.filters.similarity import SimilarityScorer, SimilaritySettings, accept_similarity
from termloom_data.morphology import morphology_of
from termloom_data.stage import extend_parts
from termloom_data.text.languages import Languages


def apply_rules(pairs, settings):
    return pl.concat(rule_parts([pairs], settings)).sort("row")


def scored(rows, stage):
    return pl.concat(extend_parts([table(rows).with_row_index("row")], stage))


def filter_by_similarity(rows, settings):
    pairs = scored(rows, SimilarityScorer.of(settings))
    return accept_similarity(pairs, settings, corpus_quality([pairs], len(pairs)))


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


def test_the_histogram_of_length_ratios_leaves_out_untranslated_rows():
    rows = [("Open the file", "Datei öffnen"), ("This long sentence has no translation", "")]
    (ratios,) = distributions([apply_rules(table(rows), FilterSettings())], FilterSettings(), None)["scores"]
    assert sum(ratios["counts"]) == 1


def test_duplicates_caps_and_counts_go_by_source():
    first = table([("Open the file", "Datei öffnen"), ("Open  the file ", "Datei öffnen")], "first")
    second = table([("Open", "Öffnen"), ("Close the file", "Datei schließen")], "second", max_length=10)
    summary = summarise([apply_rules(pl.concat([first, second]), FilterSettings())], ["first", "second"])
    assert {
        name: {key: counts[key] for key in ("raw", "kept", "rejected")}
        for name, counts in summary["sources"].items()
    } == {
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
        ("de", "Email address", "E-Mail-Adresse", True),
        ("de", "Source", "Quelle", True),
        ("de", "Subscription", "Abonnement", True),
        ("ru", "Czech Republic", "Чехия", True),
        ("ru", "Malmö", "Мальмё", True),
        ("zh", "Cookies", "Cookie", True),
        ("de", "Settings", "Paramètres", False),
        ("de", "Email address", "Dirección de correo electrónico", False),
        ("de", "%(count)s items", "%(count)s Einträge", True),
        ("de", "It is not here", "Il est dans la rue", False),
        ("de", "Open", "Открыть", False),
        ("zh", "Call os.getcwd() on Windows", "在 Windows 上调用 os.getcwd()", True),
        ("zh", "Open the file", "ファイルを開く", False),
        ("zh", "Settings", "Einstellungen", False),
        ("zh", "Firefox Sync:", "Firefox Sync：", True),
        ("zh", "Open the file now", "Open the file now", False),
    ],
)
def test_language(tgt, source, target, kept):
    pairs = scored([(source, target)], LanguageScorer(Languages.of("en", tgt)))
    assert accept_language(pairs, FilterSettings())["reason"].to_list() == [None if kept else "language"]


def test_similarity_is_a_band(encoder):
    settings = SimilaritySettings(model=str(encoder), min=0.6, max=0.99)
    targets = ["Anna öffnet die alte Datei.", "Peter löscht grüne Karte", "Anna öffnet die neue Datei."]
    pairs = filter_by_similarity([("Anna opens the new file.", target) for target in targets], settings)
    assert pairs["reason"].to_list() == [None, "low_similarity", "high_similarity"]


def test_labse_vectors_are_cls_then_dense_tanh_then_normalised(encoder):
    import torch
    from transformers import AutoModel, AutoTokenizer

    from termloom_data.encoders.hub import find_model
    from termloom_data.encoders.sentences import SentenceEncoder

    texts = [source for source, _ in toy.pairs(5)]
    batch = AutoTokenizer.from_pretrained(encoder)(texts, padding=True, return_tensors="pt")
    first = AutoModel.from_pretrained(encoder)(**batch).last_hidden_state[:, 0]
    expected = torch.nn.functional.normalize(torch.tanh(0.5 * first))
    encoded = SentenceEncoder(find_model(str(encoder), "model")).encode(texts)
    assert torch.allclose(torch.stack([sentence.vector for sentence in encoded]), expected, atol=1e-5)


def test_keeping_nothing_names_the_worst_reason():
    pairs = apply_rules(table([("a", "b"), ("c", "d"), ("", "")]), FilterSettings())
    with pytest.raises(InputError, match=r"1 empty, 2 too_short \(the first is toy.tsv, line 1\).*min_length"):
        require_survivors([pairs])


@given(st.lists(st.text("abcdeéüß中文я", min_size=1, max_size=12), min_size=1, max_size=6))
def test_words_are_scored_as_langid_scores_them(words):
    from py3langid import langid

    model = langid._get_identifier()
    for word, scores in zip(words, word_scores(pl.Series(words)), strict=True):
        counts = (
            langid.visit_counts(model.tk_nextmove, model._rowbase, model.tk_output, f" {word} ".encode()) or {}
        )
        expected = sum(count * model.nb_ptc[feature].astype(float) for feature, count in counts.items())
        assert np.allclose(scores, expected, rtol=1e-4)


@pytest.mark.parametrize("language", ["de", "fr", "pl", "tr", "ru"])
def test_no_word_of_the_language_is_dropped_by_itself(language):
    listed = [word for word in morphology_of(language).frequencies if word.isalpha()]
    words = random.Random(0).sample([word for word in listed if language != "ru" or min(word) >= "а"], 300)
    pairs = scored([("Open", word) for word in words], LanguageScorer(Languages.of("en", language)))
    assert accept_language(pairs, FilterSettings())["reason"].null_count() == len(words)


def test_a_pairs_language_doubt_does_not_depend_on_other_pairs():
    rows = [*toy.pairs(5), ("It is not here", "Il est dans la rue"), ("%s", "%s"), ("Tabs", "Tabs")]
    scorer = LanguageScorer(Languages.of("en", "de"))
    alone = [scorer(table([row]))["language_doubt"].item() for row in rows]
    assert scorer(table(rows))["language_doubt"].to_list() == pytest.approx(alone, abs=1e-5)


def test_a_short_copy_stays_unless_the_corpus_translates_its_words():
    others = [("Save the file", "Datei speichern"), ("Show the status", "Status anzeigen")]
    copies = ["Status", "Firefox Sync", "Save", "Nobody has seen this text before"]
    pairs = table([*others, *((text, text) for text in copies)])
    assert apply_rules(pairs, FilterSettings())["reason"].to_list()[2:] == [None, None, "copy", "copy"]
    assert apply_rules(pairs, FilterSettings(copies=False))["reason"].null_count() == 6
    assert apply_rules(pairs.tail(4), FilterSettings())["reason"].to_list() == [None, None, None, "copy"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("test.de", "andere\nDATEI  öffnen!\n"),
        ("test.txt", "Open the file ||| anders\n"),
        ("test.tsv", "de\ten\nDatei Ã¶ffnen\tother\n"),
        ("test.jsonl", '{"en": "open the file.", "de": "anders"}\n'),
    ],
)
def test_a_test_sets_sentences_are_dropped_from_either_side(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    keys = read_excluded([tmp_path / name], Languages.of("en", "de"))
    pairs = exclude(table([("Open the file", "Datei öffnen"), ("Open the files", "Dateien öffnen")]), keys)
    assert pairs["reason"].to_list() == ["test_set", None]


@pytest.mark.parametrize(("name", "message"), [("test.en", "no sentences"), ("test.sgm", "can't be read")])
def test_a_test_set_that_would_exclude_nothing_is_refused(tmp_path, name, message):
    (tmp_path / name).write_text("\n")
    with pytest.raises(InputError, match=message):
        read_excluded([tmp_path / name], Languages.of("en", "de"))


@pytest.mark.parametrize(
    "spoiled",
    [
        "Anna öffnet 30 neue Datei in %s.",
        "Anna öffnet 1.200 neue Datei in %d.",
        "Anna öffnet",
    ],
)
def test_quality_sees_what_the_cosine_misses(encoder, spoiled):
    settings = SimilaritySettings(model=str(encoder))

    def quality(target):
        return filter_by_similarity([("Anna opens 1,200 new file in %s.", target)], settings)["quality"].item()

    assert quality(spoiled) < quality("Anna öffnet 1.200 neue Datei in %1$s.") - 0.05


def test_a_pair_loses_when_a_nearby_line_suits_it_better(encoder):
    settings = SimilaritySettings(model=str(encoder), min=0, min_quality=0.8)
    shifted = ("Anna opens the old file in Rome.", "Anna öffnet die neue Karte in Rom.")
    partner = ("Anna opens the new map in Rome.", shifted[1])

    def reasons(rows):
        return filter_by_similarity(rows, settings)["reason"].to_list()

    assert reasons([shifted]) == [None]
    assert reasons([shifted, partner]) == ["low_quality", None]


@pytest.mark.parametrize(
    ("stem", "tgt"),
    [
        ("mozilla/mozilla.en-de", "de"),
        ("mozilla/mozilla.en-zh", "zh"),
        ("postgresql/pg.en-de", "de"),
        ("postgresql/pg.en-zh", "zh"),
        ("tico19/tico19", "zh"),
        ("multi30k/train", "de"),
    ],
)
def test_clean_corpora_are_kept(data, tmp_path, stem, tgt):
    from termloom import filter_corpus

    counts = filter_corpus(
        [data / f"{stem}.en", data / f"{stem}.{tgt}"], tmp_path, src="en", tgt=tgt, similarity=False
    )
    assert counts["kept"] >= 0.97 * (counts["raw"] - counts["rejected"].get("duplicate", 0))
