"""Simulated constraints, their inventory, and selection by domain."""

import random
from itertools import combinations

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

import toy
from termloom_data.datasets.constraints import Phrase, draw_constraints
from termloom_data.datasets.phrase_pairs import phrase_pairs
from termloom_data.filters.domain import DomainSettings, select_in_domain
from termloom_data.glossary.term import Term
from termloom_data.mining.spans import AlignedPair
from termloom_data.text.languages import Languages

LANGUAGES = Languages.of("de", "en")


def aligned(source, target, links):
    def analysis(text):
        words = text.split()
        starts = [len(" ".join([*words[:number], ""])) for number in range(len(words))]
        return {"words": words, "starts": starts, "tags": ["X"] * len(words), "entities": []}

    row = {
        "source": source,
        "target": target,
        "source_analysis": analysis(source),
        "target_analysis": analysis(target),
    }
    return AlignedPair(
        row | {"links": [{"source": i, "target": j, "strength": 1} for i, j in links]}, LANGUAGES, 0.5
    )


def test_the_phrases_of_a_worked_example():
    links = [(0, 0), (1, 1), (1, 2), (2, 3), (3, 3), (4, 4)]
    pair = aligned("Der Feuerwehrmann holt ab .", "The fire fighter fetches .", links)
    assert {(phrase.source, phrase.target) for phrase in phrase_pairs(pair)} == {
        ("Der Feuerwehrmann", "The fire fighter"),
        ("Feuerwehrmann", "fire fighter"),
        ("Feuerwehrmann holt ab", "fire fighter fetches"),
        ("holt ab", "fetches"),
    }


@given(st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=9), st.integers(0, 999))
def test_drawn_constraints_are_closed_under_the_links_and_never_overlap(links, seed):
    pair = aligned(" ".join(f"s{n}" for n in range(7)), " ".join(f"t{n}" for n in range(7)), links)
    drawn = draw_constraints(list(phrase_pairs(pair)), 3, random.Random(seed))
    spans = [[{int(word[1]) for word in text.split()} for text in phrase[:2]] for phrase in drawn]
    assert len(drawn) <= 3
    for source, target in spans:
        assert len(source) <= 3
        assert all((i in source) == (j in target) for i, j in links)
        assert {min(target), max(target)} <= {j for _, j in links}
    assert not any(a[side] & b[side] for a, b in combinations(spans, 2) for side in (0, 1))


def test_the_inventory_folds_case_and_offers_every_sense():
    seen = [("Hund", "Dog", 0), ("Hund", "Dog", 0), ("hund", "dog", 4), ("Hund", "hound", 4), ("Ball", "ball", 4)]
    inventory = toy.inventory([Phrase(source, target, 0, start, 1) for source, target, start in seen])
    assert list(inventory.rows()) == [("ball", "ball", 1), ("hund", "dog", 3), ("hund", "hound", 1)]
    assert inventory.offer(Term("Hund", "puppy", start=4)).senses == ("dog", "hound", "puppy")
    assert inventory.offer(Term("Hund", "hound", start=0)).senses == ("Dog", "Hound")
    assert inventory.offer(Term("Ball", "ball")).alternatives == ()
    assert inventory.counts("HUND", ["puppy", "Dog"]) == [0, 3]


def test_selection_keeps_the_pairs_that_share_the_samples_rarer_ngrams(tmp_path):
    rows = [
        ("das Virus befällt die Lunge", "the virus attacks the lung", "train"),
        ("das ist die Frage", "that is the question", "train"),
        ("ein Impfstoff hilft", "a vaccine helps", "train"),
        ("das ist die Stadt", "that is the city", "train"),
        ("das ist der Impfstoff gegen das Virus", "that is the vaccine against the virus", "dev"),
    ]
    rows += [(f"das ist die {n} von der Liste", f"that is the {n} of the list", "train") for n in range(16)]
    pairs = pl.DataFrame(rows, ["source", "target", "role"], orient="row")
    pairs = pairs.with_columns(id="source", reason=pl.lit(None, pl.String))

    def kept(**settings):
        selected = pl.concat(select_in_domain([pairs], DomainSettings(**settings), LANGUAGES))
        assert set(selected["reason"]) == {None, "out_of_domain"}
        return selected["reason"].is_null().arg_true().to_list()

    assert kept(keep=0.1) == [0, 2, 4]
    (tmp_path / "sample.txt").write_text("a city by the sea\nthe city hall\n")
    assert kept(keep=0.05, like=[tmp_path / "sample.txt"]) == [3, 4]
