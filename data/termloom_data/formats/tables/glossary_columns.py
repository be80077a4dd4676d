"""The columns of a glossary that Termloom writes as a table."""

from collections.abc import Iterator, Sequence
from dataclasses import fields

from termloom_data.glossary.entries import GLOSSARY_FORMAT, Sense

COLUMNS = tuple(field.name for field in fields(Sense))
BRIEF_COLUMNS = COLUMNS[:-2]  # Those of a glossary with no parts of speech and no notes.


def glossary_table(senses: Sequence[Sense]) -> tuple[list[str], Iterator[list[object]]]:
    """Return the header and the rows, which end with the format's version."""
    columns = COLUMNS if any(sense.pos or sense.note for sense in senses) else BRIEF_COLUMNS
    rows = ([*(getattr(sense, name) for name in columns), GLOSSARY_FORMAT] for sense in senses)
    return [*columns, "format"], rows
