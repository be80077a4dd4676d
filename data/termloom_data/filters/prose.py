"""The placeholder grammar, for columns of text. Polars takes out the commonest parts, and Python any others."""

import polars as pl

from termloom_data.text.placeholders import COMMONEST_PARTS, MAY_HAVE_PARTS, prose_of


def _without_parts(texts: pl.Series) -> pl.Series:
    plainer = texts.str.replace_all(COMMONEST_PARTS, " ")
    rows = plainer.str.contains(MAY_HAVE_PARTS).arg_true()
    return plainer.scatter(rows, pl.Series(list(map(prose_of, texts.gather(rows))), dtype=pl.String))


def prose(texts: pl.Expr) -> pl.Expr:
    """Put a space in the place of each protected part."""
    return texts.map_batches(_without_parts, pl.String, is_elementwise=True)
