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
from termloom_data.datasets.selection import draw_terms, rows_by_pair, select_terms
from termloom_data.datasets.set_files import MODES, set_writer
from termloom_data.glossary.verdicts import Verdicts
from termloom_data.mining.lexicon import load_verdicts
from termloom_data.mining.settings import TermSettings
from termloom_data.morphology import morphology_of
from termloom_data.spill import Parts, SpillBuffer, by_text, in_parts, regroup
from termloom_data.stage import SPLITS, unpacked
from termloom_data.text.languages import Languages

VERSION = 3
_CHUNK_PAIRS = 5000
"""How many pairs have their terms turned into Python objects at a time."""


def _without_rejected(terms: pl.DataFrame, verdicts: Verdicts) -> pl.DataFrame:
    if not verdicts.rejects_some:
        return terms
    distinct = terms.select("source", "target").unique()
    rejected = distinct.filter(pl.Series([verdicts.rejects(*row) for row in distinct.rows()], dtype=pl.Boolean))
    return terms.join(rejected, on=["source", "target"], how="anti", maintain_order="left")


def _lists_by_pair(terms: pl.DataFrame, pair_count: int) -> pl.Series:
    """Turn a table with a row for each term into a list of terms for each pair."""
    lists = terms.group_by("pair").agg(terms=pl.struct(pl.exclude("pair")))
    all_pairs = pl.select(pair=pl.int_range(pair_count, dtype=pl.UInt32))
    return all_pairs.join(lists, on="pair", how="left", maintain_order="left")["terms"].fill_null([])


def _can_be_scored(text: str, sentence: str, language: str) -> bool:
    """Tell whether a term is in its sentence, and is more than stop words."""
    stop_words = morphology_of(language).stop_words
    return text.lower() in sentence.lower() and not stop_words.issuperset(text.lower().split())


def _terms_column(terms: pl.DataFrame, pairs: pl.DataFrame, languages: Languages) -> pl.Series:
    """Return each pair's terms in the source's order. A held-out pair keeps only those that can be scored."""
    terms = terms.sort("pair", "source_start").select("pair", "source", "target", start="source_start")
    held_out = (pairs["split"] != "train").gather(terms["pair"]).arg_true()
    keep = pl.repeat(True, len(terms), eager=True)
    for side, language in languages.sides.items():
        rows = zip(held_out, terms[side][held_out], pairs[side][terms["pair"][held_out]], strict=True)
        keep.scatter([row for row, text, sentence in rows if not _can_be_scored(text, sentence, language)], False)
    return _lists_by_pair(terms.filter(keep), len(pairs))


def _add_modes(
    pairs: pl.DataFrame, statistics: pl.DataFrame, languages: Languages, settings: TermSettings, verdicts: Verdicts
) -> pl.DataFrame:
    """Add the columns `mode1` to `mode3`, with each pair's terms in that mode."""
    proper, phrases = (_without_rejected(terms, verdicts) for terms in select_terms(pairs, statistics, settings))
    drawn = draw_terms(phrases, pairs["id"].to_list(), settings)
    if settings.form == "stem":
        drawn = drawn.with_columns(pl.col("stems").alias(settings.mining_side(languages)))
    modes = {"mode1": proper.clear(), "mode2": proper, "mode3": drawn}
    return pairs.with_columns(_terms_column(terms, pairs, languages).alias(name) for name, terms in modes.items())


def write_sets(
    folder: Path, parts: Iterable[tuple[pl.DataFrame, pl.DataFrame]], languages: Languages, settings: TermSettings
) -> None:
    """Write a file for each split and mode, from each part's kept pairs and its term statistics.

    A split has the same sentences in each mode.
    """
    verdicts = load_verdicts(settings, languages)
    with ExitStack() as files:
        writers = {
            (split, mode): files.enter_context(set_writer(folder, split, mode))
            for split in SPLITS
            for mode in MODES
        }
        for part, statistics in parts:
            chunks = in_parts([part], _CHUNK_PAIRS)
            pairs = pl.concat(_add_modes(chunk, statistics, languages, settings, verdicts) for chunk in chunks)
            for (split, mode), write in writers.items():
                write(
                    pairs.filter(split=split)
                    .select("id", "corpus", "source", "target", terms=f"mode{mode}")
                    .to_arrow()
                )


def _draw_for_pairs(phrases: pl.DataFrame, ids: list[str], seed: int) -> pl.DataFrame:
    """Draw from none to three constraints for each pair, and return their rows of `phrases`."""
    values = list(zip(*(phrases[name].to_list() for name in Phrase._fields), strict=True))
    chosen = []
    for id_, rows in zip(ids, rows_by_pair(phrases, len(ids)), strict=True):
        draw = random.Random(f"{seed} {id_}")
        if count := draw.randint(0, MOST_CONSTRAINTS):
            offered = list(map(Phrase._make, values[rows.start : rows.stop]))
            chosen += [rows[offered.index(phrase)] for phrase in draw_constraints(offered, count, draw)]
    return phrases[pl.Series(chosen, dtype=pl.UInt32)]


def spellings_of(phrases: pl.DataFrame) -> pl.DataFrame:
    """Count the spellings of each phrase's translations, at the start of a sentence and `inside` one."""
    keys = pl.col("source").str.to_lowercase(), "target", (pl.col("target_start") > 0).alias("inside")
    return phrases.group_by(*keys).agg(count=pl.len().cast(pl.Int64))


def inventory_rows(spellings: Parts) -> Iterator[pl.DataFrame]:
    """Yield the inventory, sorted by source phrase, from the counts of `spellings_of`.

    A translation gets its most frequent spelling, from inside a sentence if it was ever seen there.
    """

    def senses(group: pl.DataFrame) -> pl.DataFrame:
        seen = group.group_by("source", "target", "inside").sum().sort("inside", "count", "target")
        by_sense = seen.group_by("source", sense=pl.col("target").str.to_lowercase())
        best = by_sense.agg(pl.col("target").last(), pl.col("count").sum()).drop("sense")
        return best.sort("source", -pl.col("count"), "target")

    return by_text(map(senses, regroup(spellings, pl.col("source").hash())), "source")


def write_simulated(folder: Path, parts: Parts, languages: Languages, settings: TermSettings) -> None:
    """Write each split's constraints, in the order of its sets, and the inventory. The parts are read once."""
    verdicts, spellings = load_verdicts(settings, languages), SpillBuffer()

    def constraints_of(pairs: pl.DataFrame) -> pl.DataFrame:
        phrases = _without_rejected(unpacked(pairs, "phrases"), verdicts)
        spellings.add(spellings_of(phrases.filter((pairs["split"] == "train").gather(phrases["pair"]))))
        drawn = _draw_for_pairs(phrases, pairs["id"].to_list(), settings.seed)
        return pairs.select(
            "split", phrases=_lists_by_pair(phrases, len(pairs)), drawn=_lists_by_pair(drawn, len(pairs))
        )

    with ExitStack() as files:
        writers = {split: files.enter_context(constraints_writer(folder, split)) for split in SPLITS}
        for part in parts:
            pairs = pl.concat(map(constraints_of, in_parts([part], _CHUNK_PAIRS)))
            for split, write in writers.items():
                write(pairs.filter(split=split).drop("split").to_arrow())
    with inventory_writer(folder) as write:
        for rows in inventory_rows(spellings):
            write(rows.to_arrow())
