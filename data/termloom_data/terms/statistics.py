"""Corpus statistics of the stemmed n-grams."""

import polars as pl

VERSION = 1
_SCHEMA = pl.Schema({"stems": pl.String, "pairs": pl.Int64, "idf": pl.Float64})


def term_statistics(training: pl.DataFrame) -> pl.DataFrame:
    """For each n-gram, how many of the pairs have it, and its inverse document frequency."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    if not training["features"].list.len().sum():
        return pl.DataFrame(schema=_SCHEMA)
    vectorizer = TfidfVectorizer(analyzer=list, norm=None)
    weights = vectorizer.fit_transform(training["features"].to_list())
    columns = [vectorizer.get_feature_names_out().tolist(), weights.getnnz(axis=0), vectorizer.idf_]
    return pl.DataFrame(columns, _SCHEMA, orient="col")
