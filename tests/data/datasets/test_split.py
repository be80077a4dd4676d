"""The split into training, development and test sets."""

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

import toy
from tables import table
from termloom_data.datasets.split import SplitSettings, split_parts
from termloom_data.stage import kept_pairs

SENTENCES = st.builds(str.__add__, st.sampled_from([*"abcdefgABCDEFG"]), st.sampled_from(["", ".", " !"]))
SHARES = SplitSettings(dev_share=0.2, test_share=0.2)


def split_pairs(pairs, settings):
    return pl.concat(split_parts(list(pairs.iter_slices(70)), settings))


def splits_by_source(pairs):
    return dict(kept_pairs(split_pairs(pairs, SHARES)).select("source", "split").iter_rows())


@given(st.lists(st.tuples(SENTENCES, SENTENCES), min_size=1, max_size=20), st.integers(0, 50))
def test_no_held_out_sentence_is_in_training(pairs, seed):
    kept = kept_pairs(split_pairs(table(pairs), SHARES.model_copy(update={"seed": seed})))
    sentences = {"train": set(), "dev": set(), "test": set()}
    for source, target, split in kept.select("source", "target", "split").iter_rows():
        sentences[split] |= {source[0].lower(), target[0].lower()}
    assert not sentences["train"] & (sentences["dev"] | sentences["test"])
    assert not sentences["dev"] & sentences["test"]


def test_a_sentence_keeps_its_set_as_the_corpus_grows():
    before, after = splits_by_source(table(toy.pairs(100))), splits_by_source(table(toy.pairs(300)[::-1]))
    assert set(before.values()) == {"train", "dev", "test"}
    assert before.items() <= after.items()


def test_each_source_gives_its_share():
    rows = toy.pairs(2500)
    pairs = split_pairs(pl.concat([table(rows[:500], "small"), table(rows[500:], "large")]), SHARES)
    shares = pairs.group_by("corpus").agg((pl.col("split") == "dev").mean())["split"]
    assert all(0.15 < share < 0.25 for share in shares)


def test_a_named_test_set_replaces_the_sample():
    rows = toy.pairs(100)
    pairs = split_pairs(pl.concat([table(rows), table(rows[:3], "mine", role="test")]), SHARES)
    assert kept_pairs(pairs).filter(pl.col("split") == "test")["corpus"].to_list() == ["mine"] * 3
    assert pairs["reason"].to_list()[:4] == ["held_out"] * 3 + [None]
