"""Term extraction on real spaCy analyses, with the links given, so that no aligner's error enters."""

import polars as pl

from annotated import mined
from termloom_data.datasets.set_files import read_set
from termloom_data.datasets.sets import write_sets
from termloom_data.datasets.tfidf import term_statistics
from termloom_data.mining.settings import TermSettings
from termloom_data.morphology import morphology_of
from termloom_data.text.languages import Languages

ZH_EN, EN_DE = Languages.of("zh", "en"), Languages.of("en", "de")


def found(row, languages, kind, **settings):
    candidates = mined([row], languages, **settings)["candidates"][0]
    return {(c["source"], c["target"]) for c in candidates if c["kind"] == kind}


def test_entities_leave_out_times_and_numbers():
    links = [("昨天", "yesterday"), ("三", "Three"), ("学生", "students"), ("北京", "Beijing")]
    row = ("昨天三名学生去了北京。", "Three students went to Beijing yesterday.", links)
    assert found(row, ZH_EN, "entity") == {("北京", "Beijing")}


def test_an_entity_is_matched_strictly():
    row = (
        "学生去了北京。",
        "The students went to Beijing.",
        [("北京", "Beijing"), ("北京", "students"), ("去", "went")],
    )
    assert found(row, ZH_EN, "entity") == set()


def test_an_idiom_runs_from_its_first_link_to_its_last(tmp_path):
    row = ("他想一石二鸟。", "He wants to kill two birds with one stone.", [("一石", "kill"), ("二鸟", "stone")])
    (tmp_path / "idioms.txt").write_text("一石二鸟\t54\n", encoding="utf-8")
    idioms = found(row, ZH_EN, "idiom", idioms=tmp_path / "idioms.txt")
    assert idioms == {("一石二鸟", "kill two birds with one stone")}


def test_jiebas_idioms_are_narrowed():
    assert "画蛇添足" in morphology_of("zh").idioms()
    assert "错误处理" not in morphology_of("zh").idioms()


def test_listed_pairs_must_stand_on_both_sides(tmp_path):
    (tmp_path / "titles.tsv").write_text("水稻\tRice (crop)\n小麦\tWheat\n", encoding="utf-8")
    row = ("我们种水稻和小麦。", "We grow rice and corn.", [])
    assert found(row, ZH_EN, "title", titles=tmp_path / "titles.tsv") == {("水稻", "rice")}


def test_phrases_hold_no_placeholder_and_end_in_no_stop_word():
    links = [
        ("Delete", "Lösche"),
        ("the", "die"),
        ("old", "alten"),
        ("files", "Dateien"),
        ("%(name)s", "%(name)s"),
    ]
    row = ("Delete the old files of %(name)s", "Lösche die alten Dateien von %(name)s", links)
    candidates = {c["source"]: c for c in mined([row], EN_DE)["candidates"][0] if c["stems"]}
    assert candidates.keys() == {"Delete", "old", "files", "old files", "Delete the old", "Delete the old files"}
    assert [candidates["old files"][key] for key in ("target", "kind", "stems")] == [
        "alten Dateien",
        "noun_phrase",
        "old file",
    ]


def test_mode_3_is_a_seeded_draw_of_at_most_ten(tmp_path):
    nouns = [
        "apples",
        "pears",
        "plums",
        "beans",
        "nuts",
        "figs",
        "eggs",
        "cakes",
        "limes",
        "dates",
        "onions",
        "melons",
        "lemons",
    ]
    words = [f"Wort{letter}" for letter in "abcdefghijklm"]
    row = (f"We buy {', '.join(nouns)}.", f"Wir kaufen {', '.join(words)}.", list(zip(nouns, words, strict=True)))
    pairs = mined([row], EN_DE).with_columns(split=pl.lit("train"))

    def drawn(**settings):
        write_sets(tmp_path, [(pairs, dict(term_statistics([pairs]))[0])], EN_DE, TermSettings(**settings))
        return [term.source for term in read_set(tmp_path, "train", 3)[0].terms]

    assert len(drawn()) == 10
    assert drawn() == drawn() != drawn(seed=2)
    assert not any(source.endswith("s") for source in drawn(form="stem"))


def test_held_out_sets_lose_stop_words_and_keep_their_sentences(tmp_path):
    (tmp_path / "terms.tsv").write_text("the\tdie\nkey\tTaste\n")
    pairs = mined([("I see the key.", "Ich sehe die Taste.", [])], EN_DE, glossary=tmp_path / "terms.tsv")
    pairs = pl.concat(pairs.with_columns(split=pl.lit(name)) for name in ("train", "dev"))
    write_sets(tmp_path, [(pairs, dict(term_statistics([pairs]))[0])], EN_DE, TermSettings())
    assert [term.source for term in read_set(tmp_path, "train", 2)[0].terms] == ["the", "key"]
    development = [read_set(tmp_path, "dev", mode)[0] for mode in (1, 2, 3)]
    assert [[term.source for term in example.terms] for example in development] == [[], ["key"], []]
    assert len({example.source for example in development}) == 1


def test_a_rejected_sense_is_no_training_term(tmp_path):
    pairs = mined([("I see the keys.", "Ich sehe die Tasten.", [("keys", "Tasten")])], EN_DE)
    pairs = pairs.with_columns(split=pl.lit("train"))

    def given(verdict):
        (tmp_path / "review.tsv").write_text(f"key\tTaste\t{verdict}\n")
        write_sets(
            tmp_path,
            [(pairs, dict(term_statistics([pairs]))[0])],
            EN_DE,
            TermSettings(review=tmp_path / "review.tsv"),
        )
        return [term.target for term in read_set(tmp_path, "train", 3)[0].terms]

    assert (given("approved"), given("rejected")) == (["Tasten"], [])
