"""Tables of pairs, as the stages take them."""

from pathlib import Path

import polars as pl

from termloom_data.formats.segment import Segment
from termloom_data.ingest import Source, tabulate


def table(pairs, name="toy", **source):
    """Return the table that ingesting these pairs gives. `source` holds the source's settings."""
    rows = [Segment(Path("toy.tsv"), number, *pair) for number, pair in enumerate(pairs, 1)]
    return pl.concat(tabulate(rows, Source(name=name, files=["toy.tsv"], **source), 100))
