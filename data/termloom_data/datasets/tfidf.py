"""Corpus statistics of the stemmed n-grams."""

from collections.abc import Iterator

import polars as pl

from termloom_data.spill import Parts, regroup

VERSION = 2
SCHEMA = pl.Schema({"stems": pl.String, "pairs": pl.Int64, "idf": pl.Float64})


def term_statistics(parts: Parts) -> Iterator[tuple[int, pl.DataFrame]]:
    """Each part's number, with its n-grams: how many training pairs of the corpus have each, and its `idf`.

    The inverse document frequency is scikit-learn's smoothed one. The parts are read once.
    """
    sizes: list[int] = []

    def counted() -> Iterator[pl.DataFrame]:
        for number, part in enumerate(parts):
            own = part.select(stems=pl.col("features").list.unique(), pairs=pl.col("split") == "train")
            sizes.append(int(own["pairs"].sum()))
            found = own.explode("stems").drop_nulls().group_by("stems").agg(pl.col("pairs").sum().cast(pl.Int64))
            yield found.with_columns(part=pl.lit(number, pl.UInt32))

    def summed() -> Iterator[pl.DataFrame]:
        for group in regroup(counted(), pl.col("stems").hash()):
            group = group.with_columns(pl.col("pairs").sum().over("stems"))
            yield group.with_columns(idf=((sum(sizes) + 1) / (pl.col("pairs") + 1)).log() + 1)

    for group in regroup(summed(), pl.col("part"), 1 << 32):
        for (number,), own in sorted(group.partition_by("part", as_dict=True, include_key=False).items()):
            yield number, own.sort("stems")
