"""A long text is searched, linked and repaired in other ways than a sentence is. The results must agree."""

import random

import pytest

from termloom_data.glossary.entries import Sense
from termloom_data.matching.index import GlossaryIndex
from termloom_data.matching.matcher import TermMatcher
from termloom_data.matching.renderings import renderings
from termloom_data.repair.locating import link_in_windows
from termloom_data.repair.repairer import Repairer
from termloom_data.text.languages import Languages


def same_words(source, target):
    return [(index, target.index(word), 1.0) for index, word in enumerate(source) if word in target]


def test_a_phrase_as_listed_is_found_where_the_matcher_finds_it():
    draw, pieces = random.Random(0), ["a", "A", "b", " ", " ", "-", "{a}", "文", "件", "ß"]
    for _ in range(2000):
        text, phrase = ("".join(draw.choices(pieces, k=size)) for size in (30, draw.randint(1, 4)))
        if phrase := phrase.strip():
            expected = [match[:2] for match in TermMatcher([phrase]).find(text)]
            assert [place[:2] for place in renderings(text, phrase, "de", as_listed=True)] == expected


@pytest.mark.parametrize(
    ("text", "term", "language"),
    [
        ("Alle Wörterbücher sind da.", "Buch", "de"),
        ("Er hat es geschrieben.", "schreiben", "de"),
        ("Melden Sie sich an.", "anmelden", "de"),
        ("Das Add-on fehlt.", "Addon", "de"),
        ("Die Ver- und Entschlüsselung läuft.", "Verschlüsselung", "de"),
        ("Les trousses complètes de dépistage.", "trousse de dépistage", "fr"),
    ],
)
def test_a_form_is_found_in_a_long_text_as_in_its_sentence(text, term, language):
    alone = renderings(text, term, language)
    assert alone and renderings(text + " xy" * 500, term, language) == alone


def test_windows_follow_a_translation_whose_length_drifts():
    source, target = [f"w{number}" for number in range(3000)], []
    for number, word in enumerate(source):
        target += [word, "und"] if number < 1500 and number % 6 == 0 else [word]
    links = link_in_windows(source, target, same_words)
    assert [(source[word], target[other]) for word, other, _ in links] == [(word, word) for word in source]


def test_windows_that_do_not_translate_each_other_have_no_links():
    source = [f"w{number}" for number in range(1000)]
    target = ["und" if number % 3 else word for number, word in enumerate(source)]
    assert link_in_windows(source, target, same_words) == []


def test_each_sentence_of_a_long_text_is_repaired():
    languages = Languages.of("en", "zh")
    senses = [Sense("folder", "文件夹", status="approved"), Sense("folder", "目录", status="forbidden")]
    source = "Open the folder %s. " * 300
    pair = source, "打开目录 %s。" * 300, GlossaryIndex(senses, languages).look_up(source)
    repairer = Repairer(languages)
    repairer._linked = lambda pairs: [None] * len(pairs)
    (repair,) = repairer.repair([pair])
    assert (repair.text, len(repair.changes)) == ("打开文件夹 %s。" * 300, 300)
