"""A repair that would harm its sentence is left for a person."""

import pytest

from termloom import Sense
from termloom_data.matching.index import GlossaryIndex
from termloom_data.morphology.lexicons import GERMAN_NOUNS
from termloom_data.repair.repairer import Repairer
from termloom_data.text.languages import Languages


def repaired(languages, term, new, old, draft):
    """Return a draft after `old`, which is forbidden and so needs no links, has been replaced."""
    senses = [
        Sense(term, new, status="approved", pos="verb" if new.startswith("se ") else ""),
        Sense(term, old, status="forbidden"),
    ]
    languages = Languages.of(*languages.split())
    (repair,) = Repairer(languages).repair([(term, draft, GlossaryIndex(senses, languages).look_up(term))])
    return repair.text, repair.reasons.get(term)


@pytest.mark.parametrize(
    ("languages", "term", "new", "old", "draft"),
    [
        ("de en", "Sonderzone", "Special Economic Zone", "area", "They govern the area SEZ."),
        ("de en", "Abgaben", "duties and other fees", "levy", "It covers the levy, taxes, and other fees."),
        ("en fr", "log in", "se connecter", "identifier", "Vous devez vous identifier ici."),
    ],
)
def test_nothing_is_written_twice(languages, term, new, old, draft):
    assert repaired(languages, term, new, old, draft) == (draft, "repeat")


def test_a_phrase_that_repeats_nothing_is_put_in():
    done = repaired("de en", "Abgaben", "duties and other fees", "levy", "It covers levy in the EU.")
    assert done == ("It covers duties and other fees in the EU.", None)


def test_without_the_lexicon_no_gender_is_guessed(monkeypatch):
    monkeypatch.setitem(vars(GERMAN_NOUNS), "_words", None)
    draft = "Es liegt in der neuen Mappe."
    assert repaired("en de", "folder", "Krumpf", "Mappe", draft) == (draft, "form")
