"""Converting corpora and glossaries between formats: the functions behind `termloom convert`."""

import logging
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Unpack

from termloom.arguments import Corpus, File, ReadOptions, paths, reading
from termloom_data.errors import InputError
from termloom_data.files import protect_inputs
from termloom_data.formats.corpora.discovery import find_corpus, find_glossaries
from termloom_data.formats.corpora.reader import line_aligned, read_corpus
from termloom_data.formats.io.compression import ending, writing
from termloom_data.formats.kinds import place
from termloom_data.formats.rejects import Rejects
from termloom_data.formats.row import Row
from termloom_data.formats.termbases.reader import salvage_glossary
from termloom_data.formats.termbases.services import find_service, why_left_out, write_for_service
from termloom_data.formats.writer import corpus_writer, glossary_writer
from termloom_data.glossary.entries import Sense
from termloom_data.text.languages import Languages, parse_language

log = logging.getLogger("termloom")
Pair = tuple[str, str]


def _languages(src: str, tgt: str) -> Languages:
    """Return the pair, which here may be two locales of one language, though no model is trained on those."""
    code = parse_language(src)
    locales = {tag.lower().replace("_", "-") for tag in (src, tgt)} - {code}
    if code and code == parse_language(tgt) and len(locales) == 2:
        return Languages.model_construct(source=code, target=code)
    return Languages.of(src, tgt)


def _check_outputs(files: list[Path], out: File | None, rejected: File | None) -> None:
    protect_inputs(paths([path for path in (out, rejected) if path]), files)
    if rejected and ending(Path(rejected)) != ".jsonl":
        raise InputError(f"{rejected}: --rejected writes JSON Lines. Give a name that ends in .jsonl.")


@contextmanager
def _open_rejects(path: File | None) -> Iterator[Rejects]:
    with writing(Path(path), "wt") if path else nullcontext() as file:
        yield Rejects(file)


def _log_counts(kept: int, rejects: Rejects) -> None:
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in rejects.counts.most_common())
    read = kept + rejects.counts.total()
    log.info("Rows read: %s. Kept: %s. Left out: %s.", f"{read:,}", f"{kept:,}", reasons or "none")


def _usable_pairs(rows: Iterable[Row], aligned: Iterable[Path], rejected: File | None) -> Iterator[Pair]:
    kept, keeps_empty = 0, set(aligned)
    with _open_rejects(rejected) as rejects:
        for row in rows:
            if row.reason or not ((row.source.strip() and row.target.strip()) or row.file in keeps_empty):
                rejects.add(row._replace(reason=row.reason or "empty"))
            else:
                kept += 1
                yield unicodedata.normalize("NFC", row.source), unicodedata.normalize("NFC", row.target)
    rejects.warn("left out")
    _log_counts(kept, rejects)


def _open_pairs(
    corpus: Corpus, out: File | None, src: str, tgt: str, rejected: File | None, options: ReadOptions
) -> Iterator[Pair]:
    languages = _languages(src, tgt)
    files = find_corpus(paths(corpus), languages)
    _check_outputs(files, out, rejected)
    return _usable_pairs(
        read_corpus(files, languages, reading(src, tgt, options)), line_aligned(files, languages), rejected
    )


def read_pairs(
    corpus: Corpus, *, src: str, tgt: str, rejected: File | None = None, **options: Unpack[ReadOptions]
) -> Iterator[Pair]:
    """Yield the pairs that `convert_corpus` gives, one at a time, for a corpus of any size."""
    return _open_pairs(corpus, None, src, tgt, rejected, options)


def write_corpus(
    corpus: Corpus, out: File, *, src: str, tgt: str, rejected: File | None = None, **options: Unpack[ReadOptions]
) -> int:
    """Write the pairs as `convert_corpus` does, without holding them, and return how many there are."""
    write, count = corpus_writer(Path(out), (src, tgt)), 0

    def counted(pairs: Iterator[Pair]) -> Iterator[Pair]:
        nonlocal count
        for pair in pairs:
            count += 1
            yield pair

    write(counted(_open_pairs(corpus, out, src, tgt, rejected, options)))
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
    """Return a corpus's pairs, and write them to `out` if it is given, in the format that its ending names.

    Rows that are no pairs are left out, with a warning, and listed in `rejected`. Line-aligned files keep their
    empty lines.
    """
    write = corpus_writer(Path(out), (src, tgt)) if out else None
    pairs = list(_open_pairs(corpus, out, src, tgt, rejected, options))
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
    """Return the senses of one glossary or several, and write them to `out` if it is given.

    `form` is `deepl`, `google` or `amazon`, for that service's CSV. Only the senses that it takes are then
    returned. Whatever is left out is named in a warning, and listed in `rejected`.
    """
    files, languages, read = find_glossaries(paths(glossaries)), _languages(src, tgt), reading(src, tgt, options)
    service = find_service(form, Path(out) if out else None) if form else None
    write = glossary_writer(Path(out), (src, tgt)) if out else None
    _check_outputs(files, out, rejected)
    with _open_rejects(rejected) as rejects:
        placed = [
            (path, line, sense)
            for path in files
            for line, sense in salvage_glossary(path, languages, read, rejects)
        ]
        rejects.warn("left out")
        senses = [sense for _, _, sense in placed]
        if service and out:
            reasons = why_left_out(senses, service)
            for (path, line, sense), reason in zip(placed, reasons, strict=True):
                if reason:
                    rejects.add(Row(path, line, sense.source, sense.target, reason))
                if reason and not rejected:
                    log.warning(
                        "%s: left out (%s): %s → %s", place(path, line), reason, sense.source, sense.target
                    )
            senses = [sense for sense, reason in zip(senses, reasons, strict=True) if not reason]
            write_for_service(Path(out), senses, service, (src, tgt))
        elif write:
            write(senses)
    _log_counts(len(senses), rejects)
    return senses
