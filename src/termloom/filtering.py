"""`termloom filter`."""

from pathlib import Path
from typing import Any

import polars as pl

from termloom.arguments import Corpus, File, given, paths, section, table
from termloom_data.files import protect_inputs, write_json, write_lines
from termloom_data.filters.funnel import require_survivors, summarise, write_rejected
from termloom_data.filters.language import LanguageScorer, accept_language, check_detectable
from termloom_data.filters.rules import FilterSettings, apply_rules
from termloom_data.filters.similarity import SimilarityScorer, SimilaritySettings, accept_similarity
from termloom_data.formats.corpus import read_corpus
from termloom_data.languages import Languages
from termloom_data.presets import choose_preset
from termloom_data.stage import extend, live
from termloom_data.text import one_line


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
    min_length: int | None = None,
    max_length: int | None = None,
    max_ratio: float | None = None,
) -> dict[str, Any]:
    """Write `kept.<src>`, `kept.<tgt>`, `rejected.jsonl` and `summary.json` into `out`, and return the summary.

    If no pair is kept the files are still written, to show why, and `InputError` is raised.
    """
    files, languages, folder = paths(corpus), Languages.of(src, tgt), Path(out)
    rules = section(
        FilterSettings,
        "filter",
        None,
        given(min_length=min_length, max_length=max_length, max_ratio=max_ratio),
    )
    kept = {side: folder / f"kept.{code}" for side, code in languages.sides.items()}
    protect_inputs([*kept.values(), folder / "rejected.jsonl", folder / "summary.json"], files)
    rows = list(read_corpus(files, languages))
    if language:
        check_detectable(languages)
    if similarity:
        changes = given(model=model, min=min_similarity, max=max_similarity)
        band = section(SimilaritySettings, "similarity", choose_preset(preset), changes)
        scorer = SimilarityScorer.of(band)

    pairs = apply_rules(table(rows, files), rules)
    if language:
        pairs = accept_language(extend(pairs, LanguageScorer(languages)), rules)
    if similarity:
        pairs = accept_similarity(extend(pairs, scorer), band)

    # The filters judge tidy text, but the user gets back what they wrote.
    pairs = pairs.with_columns(pl.Series(side, [getattr(row, side) for row in rows], pl.String) for side in kept)
    for side, path in kept.items():
        write_lines(path, map(one_line, live(pairs)[side]))
    write_rejected(folder / "rejected.jsonl", pairs)
    summary = summarise(pairs, [files[0].stem])
    write_json(folder / "summary.json", summary)
    require_survivors(pairs)
    return summary
