"""What `similarity.screen` saves in a cold build up to the glossary, and what it changes in the glossary.

    python -m benchmarks.builds.screening DATA WORK [--sets python-docs] [--pairs 8000]

A build that has ended is not run again.
"""

import argparse
import random
from pathlib import Path

import polars as pl

from benchmarks.builds.runs import Run, build
from benchmarks.corpus.noise import CORPORA, noisy
from benchmarks.glossary.gold_terms import occurring, plain
from benchmarks.glossary.terms import WHOLE_GLOSSARIES, best_senses
from termloom import init_project
from termloom_data.files import read_json, write_json, write_lines
from termloom_data.formats.segment import Segment
from termloom_data.formats.termbases.reader import read_glossary
from termloom_data.ingest import tabulate_files
from termloom_data.text.languages import Languages
from termloom_flows.config.plan import Plan
from termloom_flows.config.project_file import load_project


def built(data: Path, name: str, size: int | None, folder: Path, screen: bool) -> dict[str, str]:
    """Build the glossary of a random part of a corpus. Return each term's first translation, in their order."""
    corpus, record = CORPORA[name], folder / "run.json"
    if not record.exists():
        (folder / "termloom.yaml").unlink(missing_ok=True)
        pairs, files = list(corpus.pairs(data)), [folder / f"corpus.{code}" for code in (corpus.src, corpus.tgt)]
        rows = sorted(random.Random(0).sample(range(len(pairs)), min(size or len(pairs), len(pairs))))
        for side, path in enumerate(files):
            write_lines(path, (pairs[row][side] for row in rows))
        settings = {"train.methods": [], "similarity.screen": screen}
        project = init_project(folder, files, src=corpus.src, tgt=corpus.tgt, preset="cpu", settings=settings)
        write_json(record, build(project)._asdict())
    run = Run(**read_json(record))
    senses = best_senses(read_glossary(folder / "glossary.tsv", Languages.of(corpus.src, corpus.tgt)))
    glossary = {term.lower(): plain(sense.target) for term, sense in senses.items()}
    top, right = set(list(glossary)[:3000]), occurring(data, name, translated=True)
    mined = [term.lower() in top for term in occurring(data, name, translated=False)]
    agreeing = sum(glossary.get(term.lower()) in wanted for term, wanted in right.items())
    print(f"{folder.name}: {run.seconds:.0f} s, {run.gigabytes:.1f} GB. {run.stages()}")
    print(f"    Human terms in the top 3,000: {sum(mined)} of {len(mined)}.", end=" ")
    print(f"With their translation first: {agreeing} of {len(right)}.", flush=True)
    return glossary


def doubts(data: Path, name: str, folder: Path) -> None:
    """Print the share of good and of spoiled pairs that screening leaves in doubt."""
    corpus = CORPORA[name]
    rows, settings = noisy(data, corpus, 1000), {"train.methods": [], "similarity.screen": True}
    (folder / "termloom.yaml").unlink(missing_ok=True)
    project = init_project(
        folder, corpus.files(data), src=corpus.src, tgt=corpus.tgt, preset="cpu", settings=settings
    )
    plan = Plan.of(load_project(project))
    assert plan.annotator and plan.one_pass
    segments = (Segment(folder, line, *row[:2]) for line, row in enumerate(rows, 1))
    pairs = pl.concat(tabulate_files(segments, [folder])).with_columns(kind=pl.Series([row[2] for row in rows]))
    doubted = plan.one_pass(pairs.hstack(plan.annotator(pairs)))["doubted"]
    shares = (
        f"{kind} {doubted.filter(pairs['kind'] == kind).mean():.0%}" for kind in ("good", "neighbour", "cut")
    )
    print(f"{name}, in doubt: {', '.join(shares)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sets", nargs="+", choices=WHOLE_GLOSSARIES, default=WHOLE_GLOSSARIES)
    parser.add_argument("--pairs", type=int, help="Take only this many pairs of each corpus.")
    given = parser.parse_args()
    for name in given.sets:
        doubts(given.data, name, given.work.absolute() / f"{name} spoiled")
        screened, full = (
            built(given.data, name, given.pairs, given.work.absolute() / f"{name} {kind}", kind == "screened")
            for kind in ("screened", "full")
        )
        top = set(list(screened)[:1000])
        shared = [term for term in list(full)[:1000] if term in top]
        alike = sum(screened[term] == full[term] for term in shared)
        print(
            f"Of the full build's top 1,000, {len(shared)} are in the other's, {alike} with the same translation."
        )


if __name__ == "__main__":
    main()
