"""What the filters keep of clean text, what they drop of noise, and how they rank ParaCrawl's pairs.

python -m benchmarks.corpus.filter_quality DATA [--cache DIR] [--model NAME] [--fit]

Settings are chosen on the odd lines. `--fit` prints the weights of the quality score, fitted on those.
"""

import argparse
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.corpus.kept import extend_kept
from benchmarks.corpus.noise import CORPORA, KINDS, clean_runs, noisy
from termloom import filter_corpus
from termloom.arguments import section
from termloom_data.filters.quality import FEATURES, quality_features
from termloom_data.filters.similarity import SimilarityScorer, SimilaritySettings
from termloom_data.formats.io.lines import read_lines
from termloom_data.formats.segment import Segment
from termloom_data.ingest import tabulate_files
from termloom_data.pipeline import CorpusPlan, LocalRunner, run_phase
from termloom_data.presets import LABSE
from termloom_data.stage import PairStage, kept_pairs
from termloom_data.text.languages import Languages

CLEAN = ("mozilla de", "mozilla zh", "postgresql de", "postgresql zh", "tico19 zh", "multi30k de")
NOISY = (*CLEAN, "tico19 fr", "news zh-en", "wmt23 de-en", "wmt23 zh-en", "wmt23 en-cs")
STRINGS = ("mozilla de", "mozilla zh")
ODD, GOOD = pl.col("line") % 2 == 1, pl.col("kind").is_in(["good", "V", "F"])
HALVES = {"odd": ODD, "even": ~ODD}
GOOD_PAIRS_KEPT, STRINGS_KEPT = 0.98, 0.98
"""`--fit` takes the strictest threshold that keeps these shares."""


def clean_corpora(data: Path) -> None:
    print("Rules and language: % of a clean corpus kept, duplicates aside")
    for name in CLEAN:
        corpus = CORPORA[name]
        with tempfile.TemporaryDirectory() as out:
            counts = filter_corpus(corpus.files(data), out, src=corpus.src, tgt=corpus.tgt, similarity=False)
        print(f"  {name:14} {100 * counts['kept'] / (counts['raw'] - counts['rejected'].get('duplicate', 0)):.1f}")


class KeepingRunner(LocalRunner):
    """The commands' runner, but it keeps the encoder's results between runs of the benchmark."""

    def __init__(self, pairs: pl.DataFrame, cache: Path) -> None:
        super().__init__([pairs])
        self.cache = cache

    def extend(self, stage: PairStage, quick: bool = False) -> None:
        if quick:
            super().extend(stage, quick)
        else:
            self.parts = [extend_kept(part, stage, self.cache) for part in self.parts]
            self.scored = pl.concat(self.parts)


class Filtered(NamedTuple):
    """A corpus's pairs in order, each with its `kind`, and without duplicates."""

    scored: pl.DataFrame
    """As the similarity filter receives them."""
    judged: pl.DataFrame
    """After all the filters."""


def run_filters(
    rows: list[tuple[str, ...]], languages: Languages, band: SimilaritySettings, cache: Path
) -> Filtered:
    """Run the stages of `termloom filter` on rows of a source, a target and a kind."""
    name = Path("rows")
    pairs = pl.concat(tabulate_files((Segment(name, line, *row[:2]) for line, row in enumerate(rows, 1)), [name]))
    runner = KeepingRunner(pairs.with_columns(kind=pl.Series([row[2] for row in rows])), cache)
    run_phase("filter", CorpusPlan(languages, similarity=band, scorer=SimilarityScorer.of(band)), runner)
    tables = runner.scored, pl.concat(runner.parts)
    return Filtered(*(table.filter(pl.col("reason").ne_missing("duplicate")).sort("row") for table in tables))


def fit(noise: list[pl.DataFrame], crawls: list[pl.DataFrame], strings: list[pl.DataFrame]) -> None:
    """Print the fitted weights of the quality score.

    Each corpus counts twice: whole, and with every third pair alone, where a spoiled pair has no rival.
    """
    tables = [kept_pairs(pairs) for pairs in (*noise, *crawls, *strings)]
    tables += [pairs.gather_every(3, offset) for pairs in tables for offset in range(3)]
    rows = pl.concat(quality_features(pairs).hstack(pairs.select(good=GOOD, odd=ODD)) for pairs in tables)
    rows = rows.filter("odd")
    weights = LogisticRegression(C=30, max_iter=2000).fit(rows.select(FEATURES), rows["good"]).coef_[0].round(1)

    def bias_keeping(corpora: list[pl.DataFrame], share: float) -> float:
        good = pl.concat(
            quality_features(kept_pairs(pairs)).filter(kept_pairs(pairs).select(GOOD & ODD).to_series())
            for pairs in corpora
        )
        lost = sum(len(pairs.filter(GOOD, ODD)) for pairs in corpora) - len(good)
        return -np.quantile(
            np.concatenate([np.full(lost, -99), good.select(FEATURES).to_numpy() @ weights]), 1 - share
        )

    bias = max(bias_keeping(noise, GOOD_PAIRS_KEPT), *(bias_keeping([pairs], STRINGS_KEPT) for pairs in strings))
    print(f"Regression({tuple(weights.tolist())}, {bias:.1f})")


def shares(pairs: pl.DataFrame) -> str:
    kept = pl.col("reason").is_null()
    halves = (pairs.filter(half) for half in HALVES.values())
    figures = (half.select(a=kept.filter(GOOD).mean(), b=(~kept).filter(~GOOD).mean()).row(0) for half in halves)
    return "   ".join(f"{100 * good:5.1f} {100 * noise:5.1f}" for good, noise in figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, default=Path(".benchmarks"), help="keeps the encoder's results")
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--model", default=LABSE)
    arguments = parser.parse_args()
    band = section(SimilaritySettings, "similarity", "cpu", {"model": arguments.model})
    noise = {
        name: run_filters(
            noisy(arguments.data, corpus, 1000), Languages.of(corpus.src, corpus.tgt), band, arguments.cache
        )
        for name, corpus in ((name, CORPORA[name]) for name in NOISY)
    }
    strings = {
        name: run_filters(
            clean_runs(arguments.data, corpus), Languages.of(corpus.src, corpus.tgt), band, arguments.cache
        )
        for name, corpus in ((name, CORPORA[name]) for name in STRINGS)
    }
    crawls, bicleaner = {}, {}
    for release in ("v3", "v6"):
        files = (
            arguments.data / f"paracrawl/{release}.en-de.{part}" for part in ("en", "de", "label", "bicleaner")
        )
        rows = list(zip(*map(read_lines, files), strict=True))
        crawls[release] = run_filters(rows, Languages.of("en", "de"), band, arguments.cache)
        bicleaner[release] = np.array([float(row[3]) for row in rows])
    labelled = pl.col("kind").is_in(["V", "F", "A", "L"])
    if arguments.fit:
        return fit(
            [tables.scored for tables in noise.values()],
            [tables.scored.filter(labelled) for tables in crawls.values()],
            [tables.scored for tables in strings.values()],
        )

    clean_corpora(arguments.data)
    print("All filters: % of clean strings kept, on odd lines and on even lines")
    for name, tables in strings.items():
        print(
            f"  {name:14}",
            *(f"{100 * tables.judged.filter(half)['reason'].is_null().mean():5.1f}" for half in HALVES.values()),
        )
    print("All filters: % of good pairs kept and of noise dropped, on odd lines and on even lines")
    judged = {name: tables.judged for name, tables in noise.items()}
    together = pl.concat(judged.values())
    for name, pairs in (*judged.items(), ("all", together)):
        print(f"  {name:14} {shares(pairs)}")
    for kind in KINDS:
        print(f"  {kind:14} {shares(together.filter(GOOD | (pl.col('kind') == kind)))}")
    print("ParaCrawl: AUC of V and F against A and L, on odd, even and all lines. A pair dropped earlier scores 0")
    for release, tables in crawls.items():
        pairs = tables.judged.filter(labelled).with_columns(good=GOOD)
        pairs = pairs.with_columns(bicleaner=bicleaner[release][pairs["line"].to_numpy() - 1])
        for score in ("quality", "similarity", "bicleaner"):
            parts = (pairs.filter(part) for part in (*HALVES.values(), pl.lit(True)))
            figures = (roc_auc_score(part["good"], part[score].fill_null(0)) for part in parts)
            print(f"  {release} {score:11}", *(f"{figure:.3f}" for figure in figures))
    return None


if __name__ == "__main__":
    main()
