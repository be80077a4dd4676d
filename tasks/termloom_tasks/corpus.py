"""The tasks that work on the whole corpus. Each takes and gives a folder in the cache."""

import logging
from collections.abc import Callable
from pathlib import Path

import polars as pl

from termloom_data import glossary, ingest, sets, split
from termloom_data.alignment.aligner import Aligner, word_pairs
from termloom_data.alignment.tuning import tune
from termloom_data.errors import InputError
from termloom_data.files import write_json
from termloom_data.filters import domain, rules
from termloom_data.filters.distributions import DISTRIBUTIONS_FORMAT, distributions
from termloom_data.filters.excluded import exclude, read_excluded
from termloom_data.filters.funnel import require_survivors, summarise, write_rejected
from termloom_data.filters.language import accept_language
from termloom_data.filters.similarity import SimilaritySettings, accept_similarity
from termloom_data.formats.corpus import read_corpus
from termloom_data.formats.findings import write_findings
from termloom_data.formats.glossary import read_glossary, write_glossary
from termloom_data.languages import Languages
from termloom_data.stage import live
from termloom_data.terms import audit, statistics
from termloom_data.terms.settings import TermSettings
from termloom_data.terms.verdicts import Verdicts
from termloom_tasks.cache import Cache
from termloom_tasks.outcome import Outcome, reused, stage_task, step
from termloom_tasks.pairs import PAIRS

log = logging.getLogger("termloom")
STATISTICS = "statistics.parquet"
DISTRIBUTIONS = "distributions.json"
CHANGES = "glossary-changes.tsv"
INCONSISTENT = "inconsistent.tsv"
_INGEST_SHARD = 100_000
_UNUSED_AFTER_TERMS = ("source_analysis", "target_analysis", "links")
_TERMS = ("candidates", "features", "sightings", "phrases")


def _training(table: Path) -> pl.DataFrame:
    return live(pl.read_parquet(table / PAIRS).drop("phrases")).filter(pl.col("split") == "train")


def _sift(cache: Cache, name: str, inputs: list[object], sifted: Callable[[], pl.DataFrame]) -> Outcome:
    def build(folder: Path) -> None:
        pairs = sifted()
        require_survivors(pairs)
        pairs.write_parquet(folder / PAIRS)

    return step(cache, name, [rules.VERSION, *inputs], build)


@stage_task("ingest")
def ingest_source(cache: Cache, source: ingest.Source, languages: Languages, repair: bool) -> Outcome:
    def build(folder: Path) -> None:
        shards = ingest.tabulate(read_corpus(source.files, languages), source, _INGEST_SHARD, repair)
        for number, shard in enumerate(shards):
            shard.write_parquet(folder / f"{number:06}.parquet")

    names = list(ingest.short_names(source.files).values())
    return step(cache, "ingest", [ingest.VERSION, source, names, languages, repair], build)


@stage_task("rules")
def apply_rules(
    cache: Cache, sources: list[Path], languages: Languages, settings: rules.FilterSettings
) -> Outcome:
    def sifted() -> pl.DataFrame:
        shards = [shard for source in sources for shard in sorted(source.glob("*.parquet"))]
        pairs = rules.apply_rules(pl.read_parquet(shards), settings)
        return exclude(pairs, read_excluded(settings.exclude, languages))

    return _sift(cache, "rules", [sources, settings], sifted)


@stage_task("domain filter")
def filter_domain(cache: Cache, table: Path, languages: Languages, settings: domain.DomainSettings) -> Outcome:
    def sifted() -> pl.DataFrame:
        return domain.select_in_domain(pl.read_parquet(table / PAIRS), settings, languages)

    return _sift(cache, "domain-filter", [domain.VERSION, table / PAIRS, settings], sifted)


@stage_task("language filter")
def filter_language(cache: Cache, table: Path, settings: rules.FilterSettings) -> Outcome:
    pairs = table / PAIRS
    return _sift(
        cache, "language-filter", [pairs, settings], lambda: accept_language(pl.read_parquet(pairs), settings)
    )


@stage_task("similarity filter")
def filter_similarity(cache: Cache, table: Path, settings: SimilaritySettings) -> Outcome:
    pairs = table / PAIRS
    inputs = [pairs, settings.min, settings.max, settings.min_quality]
    return _sift(cache, "similarity-filter", inputs, lambda: accept_similarity(pl.read_parquet(pairs), settings))


@stage_task("score distributions")
def describe_scores(
    cache: Cache, table: Path, settings: rules.FilterSettings, band: SimilaritySettings | None
) -> Outcome:
    def build(folder: Path) -> None:
        pairs = pl.scan_parquet(table / PAIRS).drop(*_UNUSED_AFTER_TERMS, *_TERMS)
        write_json(folder / DISTRIBUTIONS, distributions(pairs.collect(), settings, band))

    inputs = [rules.VERSION, DISTRIBUTIONS_FORMAT, table / PAIRS, settings, band and (band.min, band.min_quality)]
    return step(cache, "score-distributions", inputs, build)


@stage_task("tune aligner")
def tune_aligner(table: Path, aligner: Aligner, path: Path) -> Outcome:
    """The file is the user's and stays as it is, so that a changed corpus doesn't change every pair's links."""
    if aligner.lens:
        return reused(path)
    tune(aligner, lambda: word_pairs(live(pl.read_parquet(table / PAIRS)).filter(pl.col("role") == "train")), path)
    return path


@stage_task("split")
def split_corpus(cache: Cache, table: Path, names: list[str], settings: split.SplitSettings) -> Outcome:
    """Also writes the account of every pair, which is complete only now."""

    def build(folder: Path) -> None:
        pairs = split.split_pairs(pl.read_parquet(table / PAIRS).drop(_UNUSED_AFTER_TERMS), settings)
        require_survivors(pairs)
        pairs.write_parquet(folder / PAIRS)
        write_rejected(folder / "rejected.jsonl", pairs)
        write_json(folder / "summary.json", summarise(pairs, names))

    return step(cache, "split", [split.VERSION, table / PAIRS, names, settings], build)


@stage_task("term statistics")
def count_terms(cache: Cache, table: Path) -> Outcome:
    def build(folder: Path) -> None:
        statistics.term_statistics(_training(table)).write_parquet(folder / STATISTICS)

    return step(cache, "term-statistics", [statistics.VERSION, table / PAIRS], build)


@stage_task("glossary")
def make_glossary(cache: Cache, table: Path, languages: Languages, settings: TermSettings) -> Outcome:
    def build(folder: Path) -> None:
        senses = Verdicts.of(settings, languages).apply(
            glossary.build_glossary(_training(table), languages, settings)
        )
        write_glossary(folder / "glossary.tsv", senses)
        write_findings(folder / INCONSISTENT, audit.Inconsistency._fields, audit.inconsistencies(senses))

    return step(cache, "glossary", [glossary.identity(), table / PAIRS, languages, settings], build)


@stage_task("glossary changes")
def compare_glossaries(cache: Cache, before: Path, after: Path, languages: Languages) -> Outcome:
    def build(folder: Path) -> None:
        try:
            old = read_glossary(before, languages)
        except InputError as error:  # It may have been edited, and that mustn't stop the build that replaces it.
            log.warning("Every term is listed as added, as the last glossary can't be read. %s", error)
            old = []
        write_findings(folder / CHANGES, audit.Change._fields, audit.changes(old, read_glossary(after, languages)))

    return step(cache, "glossary-changes", [glossary.VERSION, before, after], build)


@stage_task("sets")
def make_sets(cache: Cache, table: Path, counts: Path, languages: Languages, settings: TermSettings) -> Outcome:
    def build(folder: Path) -> None:
        pairs = pl.read_parquet(table / PAIRS).drop("sightings")
        sets.write_sets(folder, pairs.drop("phrases"), pl.read_parquet(counts / STATISTICS), languages, settings)
        sets.write_simulated(folder, pairs, languages, settings)

    return step(cache, "sets", [sets.VERSION, table / PAIRS, counts, languages, settings], build)
