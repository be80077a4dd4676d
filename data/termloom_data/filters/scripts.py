"""Our own language detector, which goes by the script. It needs no more text than a letter."""

import polars as pl

from termloom_data.text.languages import scripts

_KANA_OR_HANGUL = r"[\p{Hiragana}\p{Katakana}\p{Hangul}]"


def script_doubt(text: pl.Expr, words: pl.Expr, unshared: pl.Expr, language: str) -> pl.Expr:
    """From 0 to 1. A few Latin words that the other side has too are a name or code in any language."""
    if not (names := scripts(language)):
        return pl.lit(0.0)
    own = text.str.contains("|".join(rf"\p{{{name}}}" for name in names)) | (words.list.len() == 0)
    name = (words.list.len() <= 3) & (unshared.list.len() == 0) & ~text.str.contains(r"[\p{L}--\p{Latin}]")
    doubt = pl.when(own).then(0.0).when(name).then(0.5).otherwise(1.0)
    if names == ["Han"]:
        foreign = 3 * text.str.count_matches(_KANA_OR_HANGUL) > text.str.count_matches(r"\p{Han}")
        return pl.when(foreign).then(1.0).otherwise(doubt)
    return doubt
