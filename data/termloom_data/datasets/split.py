"""Splitting the pairs into training, development and test sets."""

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


def _position(key: str, seed: int) -> float:
    """Hash a sentence to a number from 0 to 1. Nothing else goes into it, so it is the same in every build."""
    digest = hashlib.blake2b(f"{seed}\n{key}".encode(), digest_size=6).digest()
    return int.from_bytes(digest) / 2**48


def _assign_splits(pairs: pl.DataFrame, roles: Container[str], settings: SplitSettings) -> pl.DataFrame:
    """Add `split` and the sentences' keys. A set is sampled only if no source has it as its role."""
    keys = {side: list(map(sentence_key, pairs[side].to_list())) for side in ("source", "target")}
    position = pl.lit(pl.Series([_position(key, settings.seed) for key in keys["source"]], dtype=pl.Float64))
    # The two sets grow from opposite ends, so changing one's share leaves the other as it is.
    sampled = (
        pl.when(position < (0 if "dev" in roles else settings.dev_share))
        .then(pl.lit("dev"))
        .when(position >= 1 - (0 if "test" in roles else settings.test_share))
        .then(pl.lit("test"))
        .otherwise(pl.lit("train"))
    )
    return pairs.with_columns(
        *(pl.Series(f"{side}_key", values, pl.String) for side, values in keys.items()),
        split=pl.when(pl.col("role") == "train").then(sampled).otherwise("role"),
    )


def _drop_leaks(pairs: pl.DataFrame, held_out: pl.DataFrame, splits: list[str]) -> pl.DataFrame:
    """Drop the pairs of these splits that share a sentence with the held-out pairs."""
    sentences = pl.concat([held_out[name] for name in _KEYS]).implode()
    shares = pl.any_horizontal(pl.col(name).is_in(sentences) for name in _KEYS)
    leaks = pl.when(shares & pl.col("split").is_in(splits)).then(pl.lit("held_out"))
    return pairs.with_columns(reason=pl.coalesce("reason", leaks))


def split_parts(parts: Parts, settings: SplitSettings) -> Iterator[pl.DataFrame]:
    """Add `split`, and drop the pairs that would leak a held-out sentence, on either side.

    The test set keeps all its pairs. The development set gives way to it, and the training set to both.
    """
    roles = {role for part in parts for role in part["role"].unique()}
    assigned = SpillBuffer(_assign_splits(part, roles, settings) for part in parts)
    held_out = pl.concat(
        kept_pairs(part).filter(pl.col("split") != "train").select("split", "reason", *_KEYS) for part in assigned
    )
    test = held_out.filter(split="test")
    dev = kept_pairs(_drop_leaks(held_out.filter(split="dev"), test, ["dev"]))
    for part in assigned:
        yield _drop_leaks(_drop_leaks(part, test, ["train", "dev"]), dev, ["train"]).drop(_KEYS)


def require_splits(counts: dict[str, int]) -> None:
    """Raise an error if the development set or the test set is empty, since training needs both."""
    for name in SPLITS[1:]:
        if not counts.get(name):
            raise InputError(
                f"split.{name}_share: no sentence of the {sum(counts.values()):,} kept fell into the {name} "
                f"set. Raise the share, add text, or name a source with `role: {name}`."
            )
