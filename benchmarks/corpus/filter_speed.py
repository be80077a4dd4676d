"""Rules, duplicates and language: Termloom beside OpusFilter, each as its command, on the same cores.

python -m benchmarks.corpus.filter_speed DATA --opusfilter PATH [--pairs 500000] [--cores 1]

OpusFilter 3.3.1 needs py3langid 0.3.0, so it lives in an environment of its own:
python -m venv peer && peer/bin/pip install opusfilter==3.3.1 py3langid==0.3.0
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

from benchmarks.corpus.noise import CORPORA
from termloom_data.files import write_lines


def write_corpus(data: Path, folder: Path, size: int) -> None:
    """Write the three clean English-German corpora many times. A number makes each repeat a new pair."""
    clean = [pair for name in ("multi30k de", "mozilla de", "postgresql de") for pair in CORPORA[name].pairs(data)]
    random.Random(0).shuffle(clean)
    for side, code in enumerate(("en", "de")):
        rounds = (divmod(number, len(clean)) for number in range(size))
        write_lines(
            folder / f"corpus.{code}", (clean[row][side] + f" {copy}" * bool(copy) for copy, row in rounds)
        )


def opusfilter_config(folder: Path, cores: int) -> Path:
    filters = [
        {"LengthFilter": {"unit": "char", "min_length": 2, "max_length": 1500}},
        {"LengthRatioFilter": {"unit": "char", "threshold": 3}},
        {"LangidFilter": {"languages": ["en", "de"]}},
    ]
    corpus, distinct, kept = ([f"{name}.en", f"{name}.de"] for name in ("corpus", "distinct", "peer"))
    steps = [
        {"type": "remove_duplicates", "parameters": {"inputs": corpus, "outputs": distinct}},
        {
            "type": "filter",
            "parameters": {"inputs": distinct, "outputs": kept, "filters": filters, "n_jobs": cores},
        },
    ]
    write_lines(
        folder / "peer.yaml", [yaml.safe_dump({"common": {"output_directory": str(folder)}, "steps": steps})]
    )
    return folder / "peer.yaml"


def timed(command: list[str], folder: Path) -> tuple[float, float]:
    """Run a command. Return the seconds that it took, and its peak memory in MB."""
    started = time.perf_counter()
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed:\n{(folder / 'log').read_text()[-2000:]}")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--opusfilter", type=Path, required=True, help="its command")
    parser.add_argument("--pairs", type=int, default=500_000)
    parser.add_argument("--cores", type=int, default=1)
    arguments = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.cores])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_corpus(arguments.data, folder, arguments.pairs)
        ours = [
            "filter",
            "corpus.en",
            "corpus.de",
            "--src",
            "en",
            "--tgt",
            "de",
            "--out",
            "out",
            "--no-similarity",
        ]
        runs = {
            "Termloom": ([sys.executable, "-m", "termloom", *ours], "out/kept.en"),
            "OpusFilter": (
                [str(arguments.opusfilter.absolute()), str(opusfilter_config(folder, arguments.cores))],
                "peer.en",
            ),
        }
        rates = []
        for name, (command, output) in runs.items():
            seconds, memory = timed(command, folder)
            kept = (folder / output).read_bytes().count(b"\n") / arguments.pairs
            rates.append(arguments.pairs / seconds)
            print(f"{name:10} {rates[-1]:7,.0f} pairs/s, {memory:5,.0f} MB, keeps {kept:.1%}", flush=True)
    print(f"{rates[0] / rates[1]:.1f} times as fast on {arguments.cores} of the cores")


if __name__ == "__main__":
    main()
