"""Time and peak memory of a build, and of a short training on it, as the corpus grows.

    python -m benchmarks.builds.scale DATA WORK [--pairs 500000 5000000] [--cold ENCODER]

The real pairs are repeated, each time with a made-up word of its own on both sides, so that the pairs, terms and
n-grams all grow with the corpus. One row in twenty is a duplicate.

With --cold every stage runs, with that encoder and with spaCy's plain tokenizers. Without it, the cache is first
given each copy's similarity, annotation, links and terms, made from those that the real models found for its
original. That leaves out the work whose cost is fixed for each shard, and keeps the terms true to life.
"""

import argparse
import shutil
from pathlib import Path

import polars as pl
import spacy

from benchmarks.builds.runs import Run, build, make_project, real_pairs, run
from termloom_data.datasets.phrase_pairs import PhraseFinder
from termloom_data.mining.sightings import SightingFinder
from termloom_data.stage import PairStage
from termloom_data.text.normalisation import pair_id
from termloom_flows.builds.store import Builds
from termloom_flows.config.plan import Plan
from termloom_flows.config.project_file import load_project

TRAINED_PAIRS = 150_000
SCREENED: dict[str, object] = {"similarity.screen": True}
NETWORK = {"width": 32, "heads": 2, "feed_forward": 64, "encoder_layers": 1, "decoder_layers": 1}


def expanded(real: pl.DataFrame, count: int) -> pl.DataFrame:
    """Return `count` copies of the real pairs, each with a made-up word and the row of its original."""
    number = pl.int_range(count)
    number = pl.when(number % 20 == 19).then(number - 1).otherwise(number)
    word = "q" + number.cast(pl.String).str.replace_many(list("0123456789"), list("bakodemuti"))
    rows = pl.select(original=number % len(real), word=word)
    return rows.hstack(
        real.select("source", "target")[rows["original"]].with_columns(pl.all() + " " + rows["word"])
    )


def stages(project: Path) -> list[PairStage]:
    plan = Plan.of(load_project(project))
    assert plan.annotator and plan.one_pass
    finder = plan.candidate_finder()
    return [plan.annotator, plan.one_pass, finder, SightingFinder(finder), PhraseFinder(finder)]


def with_word(results: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """Return the originals' results, with the made-up word as a further term."""
    word = pl.col("word")
    placed = {"source": word, "target": word}
    placed |= {f"{side}_start": pl.col(side).str.len_chars() - word.str.len_chars() for side in placed}
    flags = dict.fromkeys(("term_cased", "translation_cased", "bare", "free"), pl.lit(True))
    terms = {
        "features": word,
        "candidates": placed | {"kind": pl.lit("noun_phrase"), "stems": word},
        "phrases": placed | {"words": pl.lit(1)},
        "sightings": {
            "term": word,
            "translation": word,
            "weight": pl.lit(1),
            "wider": pl.lit([]),
            "shape": pl.lit("noun"),
        }
        | flags,
    }
    for name in terms.keys() & results.columns:
        kind, term = results.schema[name].inner, terms[name]
        term = (
            pl.struct(**{field.name: term[field.name] for field in kind.fields})
            if isinstance(term, dict)
            else term
        )
        results = results.with_columns(pl.concat_list(name, rows.select(term.cast(kind)).to_series()))
    return results.with_columns(rows["id"])


def seed(project: Path, base: Path, real: pl.DataFrame, rows: pl.DataFrame) -> None:
    """Fill the project's cache with results for the copies, made from those of the base project."""
    ids = pl.Series("id", map(pair_id, rows["source"], rows["target"]))
    rows, size = rows.with_columns(ids).unique("id").sort("id"), load_project(project).execution.shard_size
    for stage in stages(base):
        stored = pl.read_parquet(Builds(base).cache.stored(stage)).unique("id")
        originals = real.select("id").join(stored, on="id", maintain_order="left")
        for shard in rows.iter_slices(size):
            Builds(project).cache.store(stage, with_word(originals[shard["original"]], shard))


def show(name: str, measured: Run) -> None:
    print(f"{name:34}{measured.seconds:8.0f} s {measured.gigabytes:6.2f} GB")
    print("   ", measured.stages(), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="A folder with about 5 kB free for each pair.")
    parser.add_argument("--pairs", type=int, nargs="+", default=[500_000, 5_000_000])
    parser.add_argument("--cold", type=Path, metavar="ENCODER")
    arguments = parser.parse_args()
    work = arguments.work.absolute()
    base = make_project(work / "real", list(zip(*real_pairs(arguments.data), strict=True)), SCREENED)
    build(base)
    real = pl.read_parquet(base.parent / ".termloom/current/data/sets/train.mode1.parquet")
    settings: dict[str, object] = {"train.network": NETWORK, "train.methods": ["forcegen"], "train.validations": 1}
    settings |= {"subwords.size": 1000, "train.dev_sentences": 50, "evaluate.beam": 1, "execution.workers": 2}
    if encoder := arguments.cold:
        for code in ("en", "de"):
            spacy.blank(code).to_disk(work / code)
        settings |= {"similarity.model": str(encoder), "align.model": str(encoder), "align.layer": 1}
        settings |= {
            "align.method": "softmax",
            "annotate.pipelines": {code: str(work / code) for code in ("en", "de")},
        }
    else:
        settings |= SCREENED
    seconds = []
    for count in arguments.pairs:
        shutil.rmtree(work / str(count), ignore_errors=True)
        rows = expanded(real, count)
        sized = settings | {"train.epochs": min(TRAINED_PAIRS / count, 1), "split.test_share": 100 / count}
        project = make_project(work / str(count), [rows["source"], rows["target"]], sized)
        if not encoder:
            seed(project, base, real, rows)
        del rows
        show(f"{count:,} pairs: build", built := build(project))
        seconds.append(built.seconds)
        if not encoder:
            show(f"{count:,} pairs: nothing changed", build(project))
            show(f"{count:,} pairs: training", run("-m", "termloom", "run", project))
    print(f"The last build took {seconds[-1] / seconds[0]:.1f} times as long as the first.")


if __name__ == "__main__":
    main()
