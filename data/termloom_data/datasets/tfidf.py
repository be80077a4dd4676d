"""TF-IDF of the stemmed n-grams, by scikit-learn, for a corpus that need not fit in memory.

A pair is a document. An n-gram's inverse document frequency (`idf`) depends only on its column of the
document-term matrix, so it is fitted on a group of columns at a time. The weights are then computed for a group
of rows at a time.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.sparse import csc_array, csr_array

from termloom_data.spill import Parts, regroup
from termloom_data.stage import unpacked

VERSION = 2
SCHEMA = pl.Schema({"stems": pl.String, "pairs": pl.Int64, "idf": pl.Float64})


def _fit_idf(occurrences: pl.DataFrame, training_pairs: int) -> pl.DataFrame:
    """Fit the `idf` of some n-grams, given every training pair that has one. Return a row for each `part`."""
    from sklearn.feature_extraction.text import TfidfTransformer

    columns = occurrences.group_by("stems").agg("part", pl.col("rows").explode().drop_nulls())
    sizes, rows = columns["rows"].list.len().cast(pl.Int64), columns["rows"].explode().drop_nulls()
    # scikit-learn needs a row. With no training pair, an empty row gives every n-gram the same idf.
    shape = max(training_pairs, 1), len(columns)
    matrix = csc_array((np.ones(len(rows)), rows.to_numpy(), np.append(0, sizes.cum_sum())), shape)
    return columns.select("stems", "part", pairs=sizes, idf=TfidfTransformer().fit(matrix).idf_).explode("part")


def term_statistics(parts: Parts) -> Iterator[tuple[int, pl.DataFrame]]:
    """Yield each part's number and its n-grams, with how many training `pairs` have each, and its `idf`.

    The parts are read once. A part with no n-grams is left out.
    """
    training_pairs = 0

    def occurrences() -> Iterator[pl.DataFrame]:
        """Yield each part's n-grams with their `rows` of the matrix, which has a row for each training pair."""
        nonlocal training_pairs
        for number, part in enumerate(parts):
            training = part["split"] == "train"
            row = pl.when(training).then(training.cum_sum() + training_pairs - 1)
            ngrams = part.select(stems=pl.col("features").list.unique(), rows=row).explode("stems")
            training_pairs += int(training.sum())
            listed = ngrams.drop_nulls("stems").group_by("stems").agg(pl.col("rows").drop_nulls())
            yield listed.with_columns(part=pl.lit(number, pl.UInt32))

    # `regroup` reads all its input before it yields a group, so the count is complete by then.
    groups = regroup(occurrences(), pl.col("stems").hash())
    fitted = (_fit_idf(group, training_pairs) for group in groups if len(group))
    for group in regroup(fitted, pl.col("part"), 1 << 32):
        for (number,), statistics in sorted(group.partition_by("part", as_dict=True, include_key=False).items()):
            yield number, statistics.sort("stems")


def tfidf_weights(features: pl.Series, statistics: pl.DataFrame) -> pl.DataFrame:
    """Return the TF-IDF `weight` of each n-gram (`stems`) of each `pair`, given the statistics of their part.

    A pair's n-grams come in the order that they have in the statistics, which is alphabetical.
    """
    from sklearn.feature_extraction.text import TfidfTransformer

    if statistics.is_empty():  # scikit-learn refuses a matrix with no columns.
        return pl.DataFrame(schema={"pair": pl.UInt32, "stems": pl.String, "weight": pl.Float64})
    cells = unpacked(features.to_frame("stems"), "stems").join(statistics.with_row_index("column"), on="stems")
    # A cell that is listed several times adds up to the n-gram's count.
    counts = csr_array((np.ones(len(cells)), (cells["pair"], cells["column"])), (len(features), len(statistics)))
    transformer = TfidfTransformer(norm=None)  # Weights are compared only within a pair.
    transformer.idf_ = statistics["idf"].to_numpy()
    weights = transformer.transform(counts).tocoo()
    return pl.DataFrame(
        {"pair": weights.row.astype(np.uint32), "stems": statistics["stems"][weights.col], "weight": weights.data}
    )
