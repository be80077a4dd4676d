"""`termloom convert`."""

from pathlib import Path

from termloom.arguments import Corpus, File, paths, warn_of_unusable
from termloom_data.files import protect_inputs
from termloom_data.formats.corpus import corpus_writer, line_aligned, read_corpus
from termloom_data.formats.glossary import Sense, glossary_writer, read_glossary
from termloom_data.languages import Languages


def convert_corpus(corpus: Corpus, out: File | None = None, *, src: str, tgt: str) -> list[tuple[str, str]]:
    """The corpus's pairs, also written to `out` (.tsv or .jsonl) if it is given.

    Rows that are no pairs are left out, with a warning. Line-aligned files keep their empty lines.
    """
    files = paths(corpus)
    if out:
        write = corpus_writer(Path(out))
        protect_inputs([Path(out)], files)
    rows = list(read_corpus(files, Languages.of(src, tgt)))
    if not line_aligned(files):
        rows = [row if row.source or row.target else row._replace(reason="empty") for row in rows]
    warn_of_unusable(rows, "left out")
    pairs = [(row.source, row.target) for row in rows if not row.reason]
    if out:
        write(Path(out), pairs)
    return pairs


def convert_glossary(glossaries: Corpus, out: File | None = None, *, src: str, tgt: str) -> list[Sense]:
    """The senses of one glossary or several, also written to `out` (.tsv or .jsonl) if it is given."""
    files, languages = paths(glossaries), Languages.of(src, tgt)
    if out:
        write = glossary_writer(Path(out))
        protect_inputs([Path(out)], files)
    senses = [sense for path in files for sense in read_glossary(path, languages)]
    if out:
        write(Path(out), senses)
    return senses
