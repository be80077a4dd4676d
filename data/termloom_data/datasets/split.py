"""Training, development and test pairs."""

import hashlib
from collections.abc import Container, Iterator

import polars as pl
from pydantic import Field

from termloom_data.errors import InputError
from termloom_data.settings import Settings
from termloom_data.spill import Parts, SpillBuffer
from termloom_data.stage import SPLITS, kept_pairs
from termloom_data.text.normalisation import sentence_key

VERSION = 1
_KEYS = ("source_key", "target_key")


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


def _placed(pairs: pl.DataFrame, named: Container[str], settings: SplitSettings) -> pl.DataFrame:
    keys = {side: list(map(sentence_key, pairs[side].to_list())) for side in ("source", "target")}
    place = pl.lit(pl.Series([_place(key, settings.seed) for key in keys["source"]], dtype=pl.Float64))
    # The two sets grow from opposite ends, so changing one's share leaves the other as it is.
    sampled = (
        pl.when(place < (0 if "dev" in named else settings.dev_share))
        .then(pl.lit("dev"))
        .when(place >= 1 - (0 if "test" in named else settings.test_share))
        .then(pl.lit("test"))
        .otherwise(pl.lit("train"))
    )
    return pairs.with_columns(
        *(pl.Series(f"{side}_key", own, pl.String) for side, own in keys.items()),
        split=pl.when(pl.col("role") == "train").then(sampled).otherwise("role"),
    )


def _without_leaks(pairs: pl.DataFrame, held: pl.DataFrame, yielding: list[str]) -> pl.DataFrame:
    sentences = pl.concat([held[name] for name in _KEYS]).implode()
    shares = pl.any_horizontal(pl.col(name).is_in(sentences) for name in _KEYS)
    leaks = pl.when(shares & pl.col("split").is_in(yielding)).then(pl.lit("held_out"))
    return pairs.with_columns(reason=pl.coalesce("reason", leaks))


def split_parts(parts: Parts, settings: SplitSettings) -> Iterator[pl.DataFrame]:
    """Add `split`. A pair that shares a sentence, on either side, with a more strictly held set is dropped."""
    named = {role for part in parts for role in part["role"].unique()}
    placed = SpillBuffer(_placed(part, named, settings) for part in parts)
    held = pl.concat(
        kept_pairs(part).filter(pl.col("split") != "train").select("split", "reason", *_KEYS) for part in placed
    )
    test = held.filter(split="test")
    dev = kept_pairs(_without_leaks(held.filter(split="dev"), test, ["dev"]))
    for part in placed:
        yield _without_leaks(_without_leaks(part, test, ["train", "dev"]), dev, ["train"]).drop(_KEYS)


def require_splits(counts: dict[str, int]) -> None:
    """Training needs all three sets."""
    for name in SPLITS[1:]:
        if not counts.get(name):
            raise InputError(
                f"split.{name}_share: no sentence of the {sum(counts.values()):,} kept fell into the {name} "
                f"set. Raise the share, add text, or name a source with `role: {name}`."
            )
