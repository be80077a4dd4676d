"""`termloom filter`."""

import logging
from pathlib import Path
from typing import Any

import polars as pl

from termloom.arguments import Corpus, File, given, paths, section, shards
from termloom_data.files import protect_inputs, write_json, write_lines
from termloom_data.filters.distributions import distributions
from termloom_data.filters.excluded import exclude as drop_excluded
from termloom_data.filters.excluded import read_excluded
from termloom_data.filters.funnel import require_survivors, summarise, write_rejected, write_scores
from termloom_data.filters.language import LanguageScorer, accept_language, check_detectable
from termloom_data.filters.quality import corpus_quality
from termloom_data.filters.rules import FilterSettings, rule_parts
from termloom_data.filters.similarity import SimilarityScorer, SimilaritySettings, accept_similarity
from termloom_data.formats.corpus import read_corpus
from termloom_data.languages import Languages
from termloom_data.presets import choose_preset
from termloom_data.spill import PART_ROWS, Shelf, by_row, spilling_in
from termloom_data.stage import extend_parts, live
from termloom_data.text import BREAK_PATTERN
from termloom_flows.report import write_filter_report

log = logging.getLogger("termloom")
_ROOM = 4
"""Spilling would take as long as the rules do, and this command has no pool of workers to leave memory for."""


def filter_corpus(
    corpus: Corpus,
    out: File,
    *,
    src: str,
    tgt: str,
    similarity: bool = True,
    language: bool = True,
    preset: str | None = None,
    model: str | None = None,
    min_similarity: float | None = None,
    max_similarity: float | None = None,
    min_quality: float | None = None,
    min_length: int | None = None,
    max_length: int | None = None,
    max_ratio: float | None = None,
    repair: bool = True,
    keep_copies: bool = False,
    exclude: Corpus = (),
) -> dict[str, Any]:
    """Write the kept pairs, the rejected ones, every pair's scores and a report into `out`. Returns the summary.

    `exclude` names test sets, whose sentences are dropped. If no pair is kept the files are still written, to
    show why, and `InputError` is raised.
    """
    files, languages, folder = paths(corpus), Languages.of(src, tgt), Path(out)
    changes = given(min_length=min_length, max_length=max_length, max_ratio=max_ratio)
    rules = section(FilterSettings, "filter", None, changes | {"copies": not keep_copies})
    kept = {side: folder / f"kept.{code}" for side, code in languages.sides.items()}
    others = (folder / name for name in ("rejected.jsonl", "summary.json", "scores.tsv", "report.html"))
    protect_inputs([*kept.values(), *others], [*files, *paths(exclude)])
    rows = read_corpus(files, languages)
    excluded = read_excluded(paths(exclude), languages)
    if language:
        check_detectable(languages)
    band = None
    if similarity:
        changes = given(model=model, min=min_similarity, max=max_similarity, min_quality=min_quality)
        band = section(SimilaritySettings, "similarity", choose_preset(preset), changes)
        scorer = SimilarityScorer.of(band)
        if not band.min_quality:
            log.info("The cosine alone decides, from %g. --min-quality 0.5 weighs other signs with it.", band.min)

    with spilling_in(folder, _ROOM):
        parts = Shelf(drop_excluded(own, excluded) for own in rule_parts(shards(rows, files, repair, True), rules))
        count = sum(map(len, parts))
        if language:
            parts = Shelf(
                accept_language(own, rules) for own in extend_parts(parts, LanguageScorer(languages), PART_ROWS)
            )
        if band:
            scored = Shelf(extend_parts(parts, scorer))
            quality = corpus_quality(scored, count)
            parts = Shelf(accept_similarity(own, band, quality) for own in scored)
        # The filters judge tidy text, but the user gets back what they wrote.
        written = {side: pl.coalesce(f"{side}_written", side) for side in kept}
        parts = Shelf(
            by_row((own.with_columns(**written).drop("source_written", "target_written") for own in parts), count)
        )

    for side, path in kept.items():
        write_lines(
            path, (t for own in parts for t in live(own)[side].str.replace_all(BREAK_PATTERN, " ").to_list())
        )
    write_rejected(folder / "rejected.jsonl", parts)
    write_scores(folder / "scores.tsv", parts)
    summary = summarise(parts, [files[0].stem])
    write_json(folder / "summary.json", summary)
    write_filter_report(folder / "report.html", languages, summary, distributions(parts, rules, band))
    require_survivors(parts)
    return summary
