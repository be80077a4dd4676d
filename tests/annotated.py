"""Pairs with real spaCy analyses and given links, so that no aligner's error enters."""

import polars as pl

from tables import table
from termloom_data.alignment.aligner import LINKS
from termloom_data.annotation.annotator import AnnotateSettings, Annotator
from termloom_data.mining.candidates import CandidateFinder
from termloom_data.mining.lexicon import LexiconFiles
from termloom_data.mining.settings import TermSettings
from termloom_data.mining.sightings import SightingFinder
from termloom_data.presets import PRESETS
from termloom_data.stage import extend_parts


def extend(pairs, stage):
    return pl.concat(extend_parts([pairs], stage))


def links_between(row, linked):
    """Return links between the words that overlap each pair of texts in `linked`."""

    def words(side, text):
        start, analysis = row[side].index(text), row[f"{side}_analysis"]
        places = enumerate(zip(analysis["starts"], analysis["words"], strict=True))
        return [n for n, (offset, word) in places if offset < start + len(text) and start < offset + len(word)]

    return [
        {"source": i, "target": j, "strength": 1.0}
        for source, target in linked
        for i in words("source", source)
        for j in words("target", target)
    ]


def mined(rows, languages, **settings):
    """Return the table of the rows with their candidate terms and sightings.

    A row is a source, a target, and the pairs of texts to link.
    """
    terms = TermSettings(**settings)
    annotator = Annotator.of(languages, AnnotateSettings(**PRESETS["cpu"]["annotate"]))
    pairs = extend(table([row[:2] for row in rows]), annotator)
    links = [links_between(pair, row[2]) for pair, row in zip(pairs.iter_rows(named=True), rows, strict=True)]
    finder = CandidateFinder(languages, LexiconFiles.of(terms), terms.mining_side(languages), 4, 0.1, {})
    return extend(extend(pairs.with_columns(pl.Series("links", links, LINKS)), finder), SightingFinder(finder))
