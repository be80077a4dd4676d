"""Writing corpora and glossaries. The ending of the file's name says in which format."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from termloom_data.errors import InputError
from termloom_data.formats.io.compression import ending
from termloom_data.formats.kinds import FORMATS
from termloom_data.formats.segment import Pairs, Tags
from termloom_data.formats.tables.text import write_tsv_senses
from termloom_data.glossary.entries import Sense


def _writer(path: Path, tags: Tags, by_ending: dict[str, Any]) -> Callable[[Any], None]:
    if not (write := by_ending.get(ending(path))):
        writable = ", ".join(suffix for suffix in by_ending if by_ending[suffix])
        raise InputError(f"{path}: its ending is no format that can be written. Use {writable}.")
    xml_tags = tuple(tag.partition("@")[0].replace("_", "-") for tag in tags)  # `de-DE` for a user's `de_DE`.
    return lambda rows: write(path, rows, xml_tags)


def corpus_writer(path: Path, tags: Tags) -> Callable[[Pairs], None]:
    """Return a function that writes pairs to the file. An unknown ending is refused now, before the work."""
    return _writer(
        path, tags, {entry.endings[0]: entry.write_pairs for entry in FORMATS.values() if entry.endings}
    )


def glossary_writer(path: Path, tags: Tags) -> Callable[[Sequence[Sense]], None]:
    """Return a function that writes senses to the file. An unknown ending is refused now, before the work."""
    return _writer(
        path, tags, {entry.endings[0]: entry.write_senses for entry in FORMATS.values() if entry.endings}
    )


def write_glossary(path: Path, senses: Sequence[Sense]) -> None:
    """Write a glossary as TSV, whatever the file's name."""
    write_tsv_senses(path, senses)
