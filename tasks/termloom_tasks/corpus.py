"""The tasks that work on the whole corpus. Each returns a folder in the cache."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import polars as pl

from termloom_data import ingest
from termloom_data.alignment.aligner import Aligner, word_pairs
from termloom_data.alignment.tuning import tune
from termloom_data.collector import collecting_rarely
from termloom_data.datasets import sets, split, tfidf
from termloom_data.datasets.approved import approved_entries
from termloom_data.datasets.notes import NOTES, NOTES_FORMAT, write_notes
from termloom_data.errors import InputError
from termloom_data.files import write_json
from termloom_data.filters import rules
from termloom_data.filters.distributions import DISTRIBUTIONS_FORMAT, distributions
from termloom_data.filters.funnel import require_survivors, summarise, write_rejected
from termloom_data.filters.similarity import SimilaritySettings
from termloom_data.formats.corpora import public
from termloom_data.formats.corpora.lock import Lock
from termloom_data.formats.corpora.reader import lock_for, read_corpus
from termloom_data.formats.tables.findings import write_findings
from termloom_data.formats.termbases.reader import read_glossary
from termloom_data.formats.writer import write_glossary
from termloom_data.glossary import changes
from termloom_data.memory import entries
from termloom_data.memory.choosing import Entry
from termloom_data.memory.index import write_memory
from termloom_data.mining import glossary
from termloom_data.mining.lexicon import load_verdicts
from termloom_data.mining.settings import TermSettings
from termloom_data.pipeline import Filter
from termloom_data.spill import by_row
from termloom_data.text.languages import Languages
from termloom_tasks.cache import Cache
from termloom_tasks.outcome import Outcome, reused, stage_task, step
from termloom_tasks.table import PairTable, part_name, write_parts

log = logging.getLogger("termloom")
DISTRIBUTIONS = "distributions.json"
CHANGES = "glossary-changes.tsv"
INCONSISTENT = "inconsistent.tsv"
_KEPT = pl.col("reason").is_null()


@contextmanager
def _without_warnings() -> Iterator[None]:
    def is_no_warning(record: logging.LogRecord) -> bool:
        return record.levelno != logging.WARNING

    log.addFilter(is_no_warning)
    try:
        yield
    finally:
        log.removeFilter(is_no_warning)


@stage_task("fetch")
def fetch_corpus(path: Path, languages: Languages) -> Outcome:
    if public.is_fetched(path):
        return reused(path)
    public.fetch(path, languages)
    return path


@stage_task("ingest")
def ingest_source(
    cache: Cache, source: ingest.Source, languages: Languages, repair: bool, lock: Path | None = None
) -> Outcome:
    def build(folder: Path) -> None:
        rows = read_corpus(source.files, languages, source.read, lock=lock)
        write_parts(folder, ingest.tabulate(rows, source, repairing=repair))

    names = list(ingest.short_names(source.files).values())
    locks = filter(None, [lock_for(source.files, lock)])
    return step(cache, "ingest", [ingest.VERSION, source, names, languages, repair, *locks], build)


@stage_task("filter")
def apply_filter(table: PairTable, stage: Filter) -> Outcome:
    """Write the table as the filter leaves it, and stop the run if no training pair is kept."""

    def build(folder: Path) -> None:
        write_parts(folder, stage.apply(table.parts))
        require_survivors(PairTable(table.cache, [folder]).parts())

    versions = [rules.VERSION] if stage.version is None else [rules.VERSION, stage.version]
    return step(table.cache, stage.name.replace(" ", "-"), [*versions, table.identity(), *stage.settings], build)


@stage_task("score distributions")
def describe_scores(table: PairTable, settings: rules.FilterSettings, band: SimilaritySettings | None) -> Outcome:
    def build(folder: Path) -> None:
        write_json(folder / DISTRIBUTIONS, distributions(table.parts(), settings, band))

    inputs = [rules.VERSION, DISTRIBUTIONS_FORMAT, table.files, settings, band and (band.min, band.min_quality)]
    return step(table.cache, "score-distributions", inputs, build)


@stage_task("tune aligner")
def tune_aligner(table: PairTable, aligner: Aligner, path: Path) -> Outcome:
    """Write the tuned aligner to `path`, unless it is there already.

    The file is the user's and stays as it is, so that a changed corpus doesn't change every pair's links.
    """
    if aligner.adapter:
        return reused(path)
    training = table.parts(*aligner.needs, where=_KEPT & (pl.col("role") == "train"))
    tune(aligner, lambda: chain.from_iterable(map(word_pairs, training)), path)
    return path


@stage_task("split")
def split_corpus(table: PairTable, names: list[str], settings: split.SplitSettings) -> Outcome:
    """Split the corpus. Also write the rejected pairs and the counts, which are complete only now."""

    def build(folder: Path) -> None:
        write_parts(folder, split.split_parts(table.parts(), settings))
        result = PairTable(table.cache, [folder])
        require_survivors(result.parts())
        summary = summarise(result.parts(), names)
        write_rejected(folder / "rejected.jsonl", by_row(result.parts(where=~_KEPT), summary["raw"]))
        write_json(folder / "summary.json", summary)

    return step(table.cache, "split", [split.VERSION, table.files, names, settings], build)


@stage_task("memory")
def make_memory(
    table: PairTable,
    sources: Sequence[ingest.Source],
    languages: Languages,
    settings: rules.FilterSettings,
    lock: Path | None = None,
    locale: str = "",
) -> Outcome:
    """Index the pairs that may be reused, with those that the `lock` has retired for the `locale`.

    The sources are read again, as the table lacks their dates and codes.
    """
    retired = (
        [Entry(source, target, key, None, form) for source, target, key, form in Lock(lock).retired(locale)]
        if lock
        else []
    )

    def build(folder: Path) -> None:
        with _without_warnings():  # The first reading has given them.
            readings = [source.read.model_copy(update={"drafts": False}) for source in sources]  # None is served.
            rows = [
                read_corpus(s.files, languages, read, detailed=True, lock=lock)
                for s, read in zip(sources, readings, strict=True)
            ]
            write_memory(folder, chain(retired, approved_entries(table.parts(), rows, settings)))

    return step(
        table.cache, "memory", [entries.VERSION, table.files, sources, languages, settings, *retired], build
    )


@stage_task("term statistics")
def count_terms(table: PairTable) -> Outcome:
    """Write the statistics for TF-IDF, in a file for each part that has n-grams."""

    def build(folder: Path) -> None:
        for number, statistics in tfidf.term_statistics(table.parts("features", where=_KEPT)):
            statistics.write_parquet(folder / part_name(number))

    return step(table.cache, "term-statistics", [tfidf.VERSION, table.identity()], build)


@stage_task("glossary")
def make_glossary(table: PairTable, languages: Languages, settings: TermSettings) -> Outcome:
    @collecting_rarely()
    def build(folder: Path) -> None:
        training = table.parts("sightings", where=_KEPT & (pl.col("split") == "train"))
        senses = load_verdicts(settings, languages).apply(glossary.build_glossary(training, languages, settings))
        write_glossary(folder / "glossary.tsv", senses)
        write_findings(folder / INCONSISTENT, changes.Inconsistency._fields, changes.inconsistencies(senses))

    return step(table.cache, "glossary", [glossary.identity(), table.identity(), languages, settings], build)


@stage_task("glossary changes")
def compare_glossaries(cache: Cache, before: Path, after: Path, languages: Languages) -> Outcome:
    def build(folder: Path) -> None:
        try:
            old = read_glossary(before, languages)
        except InputError as error:  # It may have been edited, and that mustn't stop the build that replaces it.
            log.warning("Every term is listed as added, as the last glossary can't be read. %s", error)
            old = []
        write_findings(
            folder / CHANGES, changes.TermChange._fields, changes.changes(old, read_glossary(after, languages))
        )

    return step(cache, "glossary-changes", [glossary.VERSION, before, after], build)


@stage_task("notes")
def collect_notes(
    cache: Cache, sources: Sequence[ingest.Source], languages: Languages, lock: Path | None
) -> Outcome:
    """Read the sources again for their notes, which the table lacks."""

    def build(folder: Path) -> None:
        with _without_warnings():
            rows = (read_corpus(s.files, languages, s.read, detailed=True, lock=lock) for s in sources)
            write_notes(folder, chain.from_iterable(rows))

    return step(cache, "notes", [ingest.VERSION, NOTES_FORMAT, sources, languages], build)


@stage_task("sets")
def make_sets(
    table: PairTable, counts: Path, languages: Languages, settings: TermSettings, notes: Path | None = None
) -> Outcome:
    def read_counts(number: int) -> pl.DataFrame:
        path = counts / part_name(number)
        return pl.read_parquet(path, glob=False) if path.exists() else pl.DataFrame(schema=tfidf.SCHEMA)

    @collecting_rarely()
    def build(folder: Path) -> None:
        parts = enumerate(table.parts("candidates", "features", where=_KEPT))
        sets.write_sets(folder, ((part, read_counts(number)) for number, part in parts), languages, settings)
        sets.write_simulated(folder, table.parts("phrases", where=_KEPT), languages, settings)
        if notes:
            shutil.copyfile(notes / NOTES, folder / NOTES)

    inputs = [sets.VERSION, table.identity(), counts, languages, settings, *filter(None, [notes])]
    return step(table.cache, "sets", inputs, build)
