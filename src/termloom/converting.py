"""`termloom convert`."""

import logging
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Unpack

from termloom.arguments import Corpus, File, ReadOptions, paths, reading
from termloom_data.errors import InputError
from termloom_data.files import protect_inputs
from termloom_data.formats.corpora.discovery import find_corpus, find_glossaries
from termloom_data.formats.corpora.reader import line_aligned, read_corpus
from termloom_data.formats.io.compression import ending, writing_text
from termloom_data.formats.rejects import Rejects
from termloom_data.formats.row import Row, place
from termloom_data.formats.termbases.reader import salvage_glossary
from termloom_data.formats.termbases.services import find_service, why_left_out, write_for_service
from termloom_data.formats.termbases.writer import corpus_writer, glossary_writer
from termloom_data.glossary.entries import Sense
from termloom_data.text.languages import Languages, parse_language

log = logging.getLogger("termloom")
Pair = tuple[str, str]


def _languages(src: str, tgt: str) -> Languages:
    """Files may hold two locales of one language, such as en-US and en-GB, though no model is trained on those."""
    code = parse_language(src)
    if (
        code
        and code == parse_language(tgt)
        and len({code, *(own.lower().replace("_", "-") for own in (src, tgt))}) > 2
    ):
        return Languages.model_construct(source=code, target=code)
    return Languages.of(src, tgt)


def _protect(files: list[Path], out: File | None, rejected: File | None) -> None:
    protect_inputs(paths([own for own in (out, rejected) if own]), files)
    if rejected and ending(Path(rejected)) != ".jsonl":
        raise InputError(f"{rejected}: --rejected writes JSON Lines. Give a name that ends in .jsonl.")


@contextmanager
def _rejects(path: File | None) -> Iterator[Rejects]:
    if path:
        with writing_text(Path(path)) as file:
            yield Rejects(file)
    else:
        yield Rejects()


def _tell(kept: int, rejects: Rejects) -> None:
    told = ", ".join(f"{count:,} {reason}" for reason, count in rejects.counts.most_common())
    left = rejects.counts.total()
    log.info("Rows read: %s. Kept: %s. Left out: %s.", f"{kept + left:,}", f"{kept:,}", told or "none")


def _sifted(rows: Iterable[Row], aligned: Iterable[Path], rejected: File | None) -> Iterator[Pair]:
    kept, keeps_empty = 0, set(aligned)
    with _rejects(rejected) as rejects:
        for row in rows:
            if row.reason or not ((row.source.strip() and row.target.strip()) or row.file in keeps_empty):
                rejects.add(row._replace(reason=row.reason or "empty"))
            else:
                kept += 1
                yield unicodedata.normalize("NFC", row.source), unicodedata.normalize("NFC", row.target)
    rejects.warn("left out")
    _tell(kept, rejects)


def _pairs(
    corpus: Corpus, out: File | None, src: str, tgt: str, rejected: File | None, options: ReadOptions
) -> Iterator[Pair]:
    languages = _languages(src, tgt)
    files = find_corpus(paths(corpus), languages)
    _protect(files, out, rejected)
    return _sifted(
        read_corpus(files, languages, reading(src, tgt, options)), line_aligned(files, languages), rejected
    )


def read_pairs(
    corpus: Corpus, *, src: str, tgt: str, rejected: File | None = None, **options: Unpack[ReadOptions]
) -> Iterator[Pair]:
    """The pairs that `convert_corpus` gives, one at a time, for a corpus of any size."""
    return _pairs(corpus, None, src, tgt, rejected, options)


def write_corpus(
    corpus: Corpus, out: File, *, src: str, tgt: str, rejected: File | None = None, **options: Unpack[ReadOptions]
) -> int:
    """As `convert_corpus`, without holding the pairs. Returns how many there are."""
    write, count = corpus_writer(Path(out), (src, tgt)), 0

    def counted(pairs: Iterator[Pair]) -> Iterator[Pair]:
        nonlocal count
        for pair in pairs:
            count += 1
            yield pair

    write(counted(_pairs(corpus, out, src, tgt, rejected, options)))
    return count


def convert_corpus(
    corpus: Corpus,
    out: File | None = None,
    *,
    src: str,
    tgt: str,
    rejected: File | None = None,
    **options: Unpack[ReadOptions],
) -> list[Pair]:
    """The corpus's pairs, also written to `out` if it is given, in the format that its ending names.

    Rows that are no pairs are left out, with a warning, and listed in `rejected`. Line-aligned files keep their
    empty lines.
    """
    write = corpus_writer(Path(out), (src, tgt)) if out else None
    pairs = list(_pairs(corpus, out, src, tgt, rejected, options))
    if write:
        write(pairs)
    return pairs


def convert_glossary(
    glossaries: Corpus,
    out: File | None = None,
    *,
    src: str,
    tgt: str,
    form: str | None = None,
    rejected: File | None = None,
    **options: Unpack[ReadOptions],
) -> list[Sense]:
    """The senses of one glossary or several, also written to `out` if it is given.

    `form` is `deepl`, `google` or `amazon`, for that service's CSV. Only the senses that it takes are then
    returned. Whatever is left out is named in a warning, and listed in `rejected`.
    """
    files, languages, read = find_glossaries(paths(glossaries)), _languages(src, tgt), reading(src, tgt, options)
    service = find_service(form, Path(out) if out else None) if form else None
    write = glossary_writer(Path(out), (src, tgt)) if out else None
    _protect(files, out, rejected)
    with _rejects(rejected) as rejects:
        found = [(path, *own) for path in files for own in salvage_glossary(path, languages, read, rejects)]
        rejects.warn("left out")
        senses = [sense for _, _, sense in found]
        if service and out:
            reasons = why_left_out(senses, service)
            for (path, line, own), reason in zip(found, reasons, strict=True):
                if reason:
                    rejects.add(Row(path, line, own.source, own.target, reason))
                if reason and not rejected:
                    log.warning("%s: left out (%s): %s → %s", place(path, line), reason, own.source, own.target)
            senses = [sense for sense, reason in zip(senses, reasons, strict=True) if not reason]
            write_for_service(Path(out), senses, service, (src, tgt))
        elif write:
            write(senses)
    _tell(len(senses), rejects)
    return senses
