"""Training, development and test pairs."""

import hashlib

import polars as pl
from pydantic import Field

from termloom_data.errors import InputError
from termloom_data.settings import Settings
from termloom_data.stage import live
from termloom_data.text import sentence_key

VERSION = 1
SPLITS = ("train", "dev", "test")


class SplitSettings(Settings):
    """The held-out sets. Every source gives the same share, so they are proportional samples."""

    dev_share: float = Field(0.02, ge=0, lt=0.5)
    """The share of sentences in the development set, unless a source has `role: dev`."""
    test_share: float = Field(0.02, ge=0, lt=0.5)
    """The share of sentences in the test set, unless a source has `role: test`."""
    seed: int = 1
    """Seeds the hash that places each sentence."""


def _place(key: str, seed: int) -> float:
    """A number from 0 to 1 that depends on nothing but the sentence, so it holds from build to build."""
    digest = hashlib.blake2b(f"{seed}\n{key}".encode(), digest_size=6).digest()
    return int.from_bytes(digest) / 2**48


def split_pairs(pairs: pl.DataFrame, settings: SplitSettings) -> pl.DataFrame:
    """Add `split`. A pair that shares a sentence, on either side, with a more strictly held set is dropped."""
    keys = {side: [sentence_key(text) for text in pairs[side]] for side in ("source", "target")}
    pairs = pairs.with_columns(
        pl.Series("source_key", keys["source"], pl.String),
        pl.Series("target_key", keys["target"], pl.String),
        pl.Series("place", [_place(key, settings.seed) for key in keys["source"]], pl.Float64),
    )
    named = set(pairs["role"].unique())
    # The two sets grow from opposite ends, so changing one's share leaves the other as it is.
    sampled = (
        pl.when(pl.col("place") < (0 if "dev" in named else settings.dev_share))
        .then(pl.lit("dev"))
        .when(pl.col("place") >= 1 - (0 if "test" in named else settings.test_share))
        .then(pl.lit("test"))
        .otherwise(pl.lit("train"))
    )
    pairs = pairs.with_columns(split=pl.when(pl.col("role") == "train").then(sampled).otherwise("role"))
    for held, yielding in (("test", ["train", "dev"]), ("dev", ["train"])):
        own = live(pairs).filter(pl.col("split") == held)
        sentences = pl.concat([own["source_key"], own["target_key"]]).implode()
        shares = pl.col("source_key").is_in(sentences) | pl.col("target_key").is_in(sentences)
        leaks = pl.when(shares & pl.col("split").is_in(yielding)).then(pl.lit("held_out"))
        pairs = pairs.with_columns(reason=pl.coalesce("reason", leaks))
    return pairs.drop("source_key", "target_key", "place")


def require_splits(counts: dict[str, int]) -> None:
    """Training needs all three sets."""
    for name in SPLITS[1:]:
        if not counts.get(name):
            raise InputError(
                f"split.{name}_share: no sentence of the {sum(counts.values()):,} kept fell into the {name} "
                f"set. Raise the share, add text, or name a source with `role: {name}`."
            )
