"""What a rebuild costs after each kind of change, beside a cold build, with the cpu preset's real models.

    python -m benchmarks.builds.rebuild_cost DATA WORK

Each time is that of a whole `termloom run --until glossary`, against a running server unless it says otherwise.
"""

import argparse
import os
import random
import shutil
from pathlib import Path

import polars as pl

from benchmarks.builds.runs import Pairs, Run, build, make_project, real_pairs, run, write_corpus
from termloom_flows.launch.server import HOST, free_port, local_server

LOADED = """
import sys, termloom
termloom.run_project(sys.argv[1], "glossary")
print("loaded:", sorted({"torch", "transformers", "spacy", "py3langid", "simplemma"} & sys.modules.keys()))
"""


def scattered(pairs: Pairs, share: float) -> Pairs:
    """Return the pairs with a share of them changed: a third edited, a third added and a third removed."""
    places = random.Random(0).sample(range(len(pairs)), round(share * len(pairs)))
    change_at, changed = {place: number % 3 for number, place in enumerate(places)}, []
    for place, (source, target) in enumerate(pairs):
        other = f"Note: {source}", f"Hinweis: {target}"
        changed += {0: [other], 1: [(source, target), other], 2: [], None: [(source, target)]}[
            change_at.get(place)
        ]
    return changed


def differences(one: Path, other: Path) -> str:
    def rows(folder: Path) -> dict[str, set[object]]:
        glossary = (folder / "glossary.tsv").read_text(encoding="utf-8").splitlines()
        pairs = pl.read_parquet(folder / ".termloom/current/data/sets/train.mode2.parquet")
        return {
            "training pairs": set(pairs["id"]),
            "pairs' terms": set(map(str, pairs.select("id", "terms").rows())),
            "senses": {tuple(line.split("\t")[:2]) for line in glossary},
            "glossary rows, counts and scores included": set(glossary),
        }

    ours, theirs = rows(one), rows(other)
    return "; ".join(f"{len(values - ours[name]):,} of {len(values):,} {name}" for name, values in theirs.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="A new folder.")
    arguments = parser.parse_args()
    work, pairs, port = arguments.work.absolute(), real_pairs(arguments.data), free_port()
    work.mkdir(parents=True)
    alone = {name: value for name, value in os.environ.items() if name != "PREFECT_API_URL"}
    alone["PREFECT_HOME"] = str(work / "prefect")
    served = alone | {"PREFECT_API_URL": f"http://{HOST}:{port}/api"}

    def show(name: str, measured: Run) -> None:
        new = {stage: count for stage, count in measured.new_pairs().items() if stage in ("similarity", "align")}
        share = f"{measured.seconds / cold.seconds:.1%}"
        print(
            f"{name:36}{measured.seconds:7.1f} s {share:>7} {measured.gigabytes:5.1f} GB  encoded: {new}",
            flush=True,
        )

    with local_server(port, alone):
        folder = make_project(work / "first", list(zip(*pairs, strict=True)), {}).parent
        show(f"cold, {len(pairs):,} pairs", cold := build(folder, served))
        print("   ", cold.stages())
        show("nothing changed", build(folder, served))
        print("   ", run("-c", LOADED, folder, environment=served).messages.splitlines()[-1])
        folder = folder.rename(work / "moved")
        show("the folder moved", build(folder, served))
        pairs = scattered(pairs, 0.01)
        write_corpus(folder, list(zip(*pairs, strict=True)))
        show("1% edited, added or removed", warm := build(folder, served))
        print("   ", warm.stages())
        shutil.copytree(folder, work / "again", ignore=shutil.ignore_patterns(".termloom"), symlinks=True)
        build(work / "again", served)
        print("    differing from a cold build:", differences(folder, work / "again"))
        write_corpus(folder, list(zip(*pairs[::-1], strict=True)))
        show("the lines reversed", build(folder, served))
        text = (folder / "termloom.yaml").read_text(encoding="utf-8")
        (folder / "termloom.yaml").write_text(
            text.replace("min_quality: 0.5", "min_quality: 0.6"), encoding="utf-8"
        )
        show("a higher threshold", build(folder, served))
    show("nothing changed, temporary server", build(folder, alone))


if __name__ == "__main__":
    main()
