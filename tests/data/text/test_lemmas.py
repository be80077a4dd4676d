"""The dictionaries on disk answer as simplemma's own do."""

import random

import simplemma
from simplemma.strategies import DefaultDictionaryFactory

from termloom_data.text.lemmas import lemma_dictionary


def test_known_and_made_up_words_get_simplemmas_lemmas():
    forms = random.Random(0).sample(sorted(DefaultDictionaryFactory().get_dictionary("en")), 300)
    words = [changed for form in forms for changed in (form, form.upper(), f"re{form}s")]
    dictionary = lemma_dictionary("en")
    assert list(map(dictionary.guessed, words)) == [simplemma.lemmatize(word, "en") for word in words]
    assert (dictionary.known("Mice"), dictionary.known("qzxmice")) == ("mouse", None)


def test_a_search_by_prefix_takes_wildcards_as_text():
    assert {"toolbar", "toolbars"} <= set(lemma_dictionary("en").starting_with("toolb"))
    assert lemma_dictionary("en").starting_with("tool%") == []


def test_a_language_that_simplemma_lacks_has_no_dictionary():
    assert lemma_dictionary("zh") is None
