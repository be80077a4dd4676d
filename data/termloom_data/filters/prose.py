"""The placeholder grammar, for columns of text. Polars finds those that may have one, and Python reads them."""

import polars as pl

from termloom_data.text.placeholders import MAY_HAVE_PARTS, prose_of


def _without_parts(texts: pl.Series) -> pl.Series:
    rows = texts.str.contains(MAY_HAVE_PARTS).arg_true()
    return texts.clone().scatter(rows, pl.Series(list(map(prose_of, texts.gather(rows))), dtype=pl.String))


def prose(texts: pl.Expr) -> pl.Expr:
    """Put a space in the place of each protected part."""
    return texts.map_batches(_without_parts, pl.String, is_elementwise=True)
