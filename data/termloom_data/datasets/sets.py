"""The training, development and test sets in WMT23's three modes (VARCO-MT table 1 and section 3.5).

Beside them are D-LCNMT's simulated constraints and their inventory.
"""

import random
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import polars as pl

from termloom_data.datasets.constraint_files import constraints_writer, inventory_writer
from termloom_data.datasets.constraints import MOST_CONSTRAINTS, Phrase, draw_constraints
from termloom_data.datasets.selection import draw, select_terms, spans_of
from termloom_data.datasets.set_files import MODES, set_writer
from termloom_data.glossary.verdicts import Verdicts
from termloom_data.mining.lexicon import load_verdicts
from termloom_data.mining.settings import TermSettings
from termloom_data.morphology import morphology_of
from termloom_data.spill import Parts, SpillBuffer, by_text, in_parts, regroup
from termloom_data.stage import SPLITS, unpacked
from termloom_data.text.languages import Languages

VERSION = 3
_AT_ONCE = 5000
"""The pairs whose terms become Python objects together."""


def _allowed(terms: pl.DataFrame, verdicts: Verdicts) -> pl.DataFrame:
    if not verdicts.rejects_some:
        return terms
    distinct = terms.select("source", "target").unique()
    rejected = distinct.filter(pl.Series([verdicts.rejects(*row) for row in distinct.rows()], dtype=pl.Boolean))
    return terms.join(rejected, on=["source", "target"], how="anti", maintain_order="left")


def _packed(terms: pl.DataFrame, pairs: int) -> pl.Series:
    """A list of terms for each pair."""
    lists = terms.group_by("pair").agg(terms=pl.struct(pl.exclude("pair")))
    every = pl.select(pair=pl.int_range(pairs, dtype=pl.UInt32))
    return every.join(lists, on="pair", how="left", maintain_order="left")["terms"].fill_null([])


def _fit_for_scoring(text: str, sentence: str, language: str) -> bool:
    """False for a stop word, and for a term that its sentence doesn't have."""
    return text.lower() in sentence.lower() and not morphology_of(language).stop_words.issuperset(
        text.lower().split()
    )


def _given(terms: pl.DataFrame, pairs: pl.DataFrame, languages: Languages) -> pl.Series:
    terms = terms.sort("pair", "source_start").select("pair", "source", "target", start="source_start")
    held = (pairs["split"] != "train").gather(terms["pair"]).arg_true()
    fit = pl.repeat(True, len(terms), eager=True)
    for side, language in languages.sides.items():
        rows = zip(held, terms[side].gather(held), pairs[side].gather(terms["pair"].gather(held)), strict=True)
        fit.scatter([at for at, text, sentence in rows if not _fit_for_scoring(text, sentence, language)], False)
    return _packed(terms.filter(fit), len(pairs))


def _with_terms(
    pairs: pl.DataFrame, statistics: pl.DataFrame, languages: Languages, settings: TermSettings, verdicts: Verdicts
) -> pl.DataFrame:
    proper, phrases = (_allowed(terms, verdicts) for terms in select_terms(pairs, statistics, settings))
    drawn = draw(phrases, pairs["id"].to_list(), settings)
    if settings.form == "stem":
        drawn = drawn.with_columns(pl.col("stems").alias(settings.mining_side(languages)))
    modes = (_given(terms, pairs, languages) for terms in (proper.clear(), proper, drawn))
    return pairs.with_columns(terms.alias(f"mode{mode}") for mode, terms in zip(MODES, modes, strict=True))


def write_sets(
    folder: Path, parts: Iterable[tuple[pl.DataFrame, pl.DataFrame]], languages: Languages, settings: TermSettings
) -> None:
    """Nine files, from each part's kept pairs and its statistics. A split has the same sentences in each mode."""
    verdicts = load_verdicts(settings, languages)
    with ExitStack() as files:
        writers = {(s, m): files.enter_context(set_writer(folder, s, m)) for s in SPLITS for m in MODES}
        for part, statistics in parts:
            some = in_parts([part], _AT_ONCE)
            pairs = pl.concat(_with_terms(own, statistics, languages, settings, verdicts) for own in some)
            for (split, mode), write in writers.items():
                own = pairs.filter(pl.col("split") == split)
                write(own.select("id", "corpus", "source", "target", terms=f"mode{mode}").to_arrow())


def _drawn(phrases: pl.DataFrame, ids: list[str], seed: int) -> pl.DataFrame:
    """A sentence draws from none to three."""
    rows = list(zip(*(phrases[name].to_list() for name in Phrase._fields), strict=True))
    chosen = []
    for id_, own in zip(ids, spans_of(phrases, len(ids)), strict=True):
        order = random.Random(f"{seed} {id_}")
        if count := order.randint(0, MOST_CONSTRAINTS):
            offered = list(map(Phrase._make, rows[own.start : own.stop]))
            chosen += [own.start + offered.index(phrase) for phrase in draw_constraints(offered, count, order)]
    return phrases[pl.Series(chosen, dtype=pl.UInt32)]


def spellings_of(phrases: pl.DataFrame) -> pl.DataFrame:
    keys = pl.col("source").str.to_lowercase(), "target", (pl.col("target_start") > 0).alias("inside")
    return phrases.group_by(*keys).agg(count=pl.len().cast(pl.Int64))


def inventory_rows(spellings: Parts) -> Iterator[pl.DataFrame]:
    """Each translation is spelled as it most often is, away from the start of a sentence if it can be."""

    def senses(group: pl.DataFrame) -> pl.DataFrame:
        seen = group.group_by("source", "target", "inside").sum().sort("inside", "count", "target")
        own = seen.group_by("source", sense=pl.col("target").str.to_lowercase())
        best = own.agg(pl.col("target").last(), pl.col("count").sum()).drop("sense")
        return best.sort("source", -pl.col("count"), "target")

    return by_text(map(senses, regroup(spellings, pl.col("source").hash())), "source")


def write_simulated(folder: Path, parts: Parts, languages: Languages, settings: TermSettings) -> None:
    """Each split's constraints, in the order of its sets, from the kept pairs. They are read once."""
    verdicts, spellings = load_verdicts(settings, languages), SpillBuffer()

    def constrained(pairs: pl.DataFrame) -> pl.DataFrame:
        phrases = _allowed(unpacked(pairs, "phrases"), verdicts)
        spellings.add(spellings_of(phrases.filter((pairs["split"] == "train").gather(phrases["pair"]))))
        drawn = _drawn(phrases, pairs["id"].to_list(), settings.seed)
        return pairs.select("split", phrases=_packed(phrases, len(pairs)), drawn=_packed(drawn, len(pairs)))

    with ExitStack() as files:
        writers = {split: files.enter_context(constraints_writer(folder, split)) for split in SPLITS}
        for part in parts:
            pairs = pl.concat(map(constrained, in_parts([part], _AT_ONCE)))
            for split, write in writers.items():
                write(pairs.filter(pl.col("split") == split).drop("split").to_arrow())
    with inventory_writer(folder) as write:
        for rows in inventory_rows(spellings):
            write(rows.to_arrow())
