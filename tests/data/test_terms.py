"""Term extraction on real spaCy analyses, with the links given, so that no aligner's error enters."""

import polars as pl
import pytest

from tables import table
from termloom_data.alignment.aligner import LINKS
from termloom_data.annotation.annotator import AnnotateSettings, Annotator
from termloom_data.formats.glossary import Sense
from termloom_data.formats.sets import read_set
from termloom_data.glossary import build_glossary
from termloom_data.languages import Languages
from termloom_data.presets import PRESETS
from termloom_data.sets import write_sets
from termloom_data.stage import extend
from termloom_data.terms.candidates import CandidateFinder
from termloom_data.terms.idioms import jieba_idioms
from termloom_data.terms.lexicon import LexiconFiles
from termloom_data.terms.settings import TermSettings
from termloom_data.terms.statistics import term_statistics

ZH_EN, EN_DE = Languages.of("zh", "en"), Languages.of("en", "de")


def links_between(row, linked):
    """Links for the words that overlap each pair of texts in `linked`."""

    def words(side, text):
        start, analysis = row[side].index(text), row[f"{side}_analysis"]
        places = enumerate(zip(analysis["starts"], analysis["words"], strict=True))
        return [n for n, (at, word) in places if at < start + len(text) and start < at + len(word)]

    return [
        {"source": i, "target": j, "strength": 1.0}
        for source, target in linked
        for i in words("source", source)
        for j in words("target", target)
    ]


def mined(rows, languages, **settings):
    terms = TermSettings(**settings)
    annotator = Annotator.of(languages, AnnotateSettings(**PRESETS["cpu"]["annotate"]))
    pairs = extend(table([row[:2] for row in rows]), annotator)
    links = [links_between(pair, row[2]) for pair, row in zip(pairs.iter_rows(named=True), rows, strict=True)]
    finder = CandidateFinder(languages, LexiconFiles.of(terms), terms.mining_side(languages), 4, 0.1, {})
    return extend(pairs.with_columns(pl.Series("links", links, LINKS)), finder)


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
    assert "画蛇添足" in jieba_idioms()
    assert "错误处理" not in jieba_idioms()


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


@pytest.fixture(scope="module")
def keys():
    senses = ["Taste", "Taste", "Tasten", "Schlüssel", "Schlüssel", "Legende"]
    return mined(
        [(f"I see the key {n}.", f"Ich sehe die {s} {n}.", [("key", s)]) for n, s in enumerate(senses)], EN_DE
    )


def test_the_glossary_counts_senses_and_joins_inflected_forms(keys):
    senses = build_glossary(keys, term_statistics(keys), [], EN_DE, TermSettings())
    assert [(s.source, s.target, s.count, s.status) for s in senses] == [
        ("key", "Taste", 3, "mined"),
        ("key", "Schlüssel", 2, "mined"),
    ]
    assert "Schlüssel" in senses[1].example_target


def test_the_users_verdicts_beat_the_counts(keys):
    own = [Sense("key", "Schlüssel"), Sense("key", "Taste", "rejected"), Sense("lock", "Schloss")]
    senses = build_glossary(keys, term_statistics(keys), own, EN_DE, TermSettings())
    assert [(s.target, s.count, s.status) for s in senses] == [
        ("Schlüssel", 2, "approved"),
        ("Schloss", 0, "approved"),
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
        write_sets(tmp_path, pairs, term_statistics(pairs), EN_DE, TermSettings(**settings))
        return [term.source for term in read_set(tmp_path, "train", 3)[0].terms]

    assert len(drawn()) == 10
    assert drawn() == drawn() != drawn(seed=2)
    assert not any(source.endswith("s") for source in drawn(form="stem"))


def test_held_out_sets_lose_stop_words_and_keep_their_sentences(tmp_path):
    (tmp_path / "own.tsv").write_text("the\tdie\nkey\tTaste\n")
    pairs = mined([("I see the key.", "Ich sehe die Taste.", [])], EN_DE, glossary=tmp_path / "own.tsv")
    pairs = pl.concat(pairs.with_columns(split=pl.lit(name)) for name in ("train", "dev"))
    write_sets(tmp_path, pairs, term_statistics(pairs), EN_DE, TermSettings())
    assert [term.source for term in read_set(tmp_path, "train", 2)[0].terms] == ["the", "key"]
    development = [read_set(tmp_path, "dev", mode)[0] for mode in (1, 2, 3)]
    assert [[term.source for term in example.terms] for example in development] == [[], ["key"], []]
    assert len({example.source for example in development}) == 1
