"""Keeping the user's own test sets out of training."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl
import regex

from termloom_data.errors import InputError
from termloom_data.filters.rules import drop
from termloom_data.formats.corpora.reader import read_corpus
from termloom_data.formats.io.compression import ending
from termloom_data.formats.io.decoding import Clues
from termloom_data.formats.io.lines import read_lines
from termloom_data.formats.kinds import kind_of
from termloom_data.text.languages import Languages
from termloom_data.text.normalisation import sentence_key, tidy
from termloom_data.text.repairs import repair

_UNREADABLE = (".sgm", ".xml")
"""Read as lines, such files would match nothing, and the test set would leak unnoticed."""


def read_sentences(path: Path, languages: Languages) -> Iterator[str]:
    """Yield every text that may be a sentence of a text file or a bilingual file, in either language."""
    if kind_of(path) != "text":
        for row in read_corpus([path], languages):
            yield from (row.source, *row.target.split("\t"))
    elif ending(path) in _UNREADABLE:
        raise InputError(f"{path}: sentences can't be read from this format. Give a sentence a line, or TSV.")
    else:
        for line in read_lines(path, Clues((languages.source, languages.target))):
            yield from (line, *regex.split(r"\t|\|\|\|", line))


def read_excluded(files: Sequence[Path], languages: Languages) -> set[str]:
    """Return the key of every sentence in the files, both as it is written and repaired."""
    keys: set[str] = set()
    for path in files:
        texts = {tidy(form) for text in read_sentences(path, languages) for form in (text, repair(text)[0])} - {""}
        if not texts:
            raise InputError(f"{path}: this test set has no sentences. Check that it is the one you meant.")
        keys.update(map(sentence_key, texts))
    return keys


def exclude(pairs: pl.DataFrame, keys: set[str]) -> pl.DataFrame:
    """Drop the pairs with one of these sentences on either side, whatever its case, spaces and punctuation."""
    if not keys:
        return pairs
    matches = [
        not keys.isdisjoint(map(sentence_key, sides)) for sides in pairs.select("source", "target").iter_rows()
    ]
    return drop(pairs, pl.lit(pl.Series(matches, dtype=pl.Boolean)), "test_set")
