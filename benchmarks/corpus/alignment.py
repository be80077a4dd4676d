"""Speed and alignment error rate of each setting, beside SimAlign with its mBERT, on the same cores.

python -m benchmarks.corpus.alignment DATA [--cores 1] [--only NAME ...]

The times leave out loading a model, for every aligner alike. Settings are chosen on the odd lines.
"""

import argparse
import logging
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Links = set[tuple[int, int]]
MBERT = "google-bert/bert-base-multilingual-cased"
SETS = {"zhen": ("zh", "en"), "enfr": ("en", "fr")}
SETTINGS: dict[str, dict[str, Any]] = {
    "default": {},
    "context": {"method": "context"},
    "fast": {"quality": "fast"},
    "accurate": {"quality": "accurate"},
    "softmax": {"method": "softmax"},
    "mbert": {"model": MBERT},
}


def read_gold(path: Path) -> list[tuple[Links, Links]]:
    """Read each line's sure links, and its possible ones, which include those. The file counts from 1."""

    def links(items: Sequence[str]) -> Links:
        return {(int(a) - 1, int(b) - 1) for a, b in (item.replace("p", "-").split("-") for item in items)}

    lines = (line.split() for line in path.read_text().splitlines())
    return [(links([item for item in items if "-" in item]), links(items)) for items in lines]


def error_rate(predicted: Sequence[Links], gold: Sequence[tuple[Links, Links]]) -> float:
    right = sum(
        len(links & sure) + len(links & possible) for links, (sure, possible) in zip(predicted, gold, strict=True)
    )
    return 100 * (1 - right / (sum(map(len, predicted)) + sum(len(sure) for sure, _ in gold)))


def simalign() -> Callable[[Path, str, str], list[Links]]:
    from simalign import SentenceAligner

    from termloom_data.encoders.hub import find_model

    aligner = SentenceAligner(str(find_model(MBERT, "model").path), matching_methods="a")

    def align(path: Path, src: str, tgt: str) -> list[Links]:
        pairs = (line.split("|||") for line in path.read_text(encoding="utf-8").splitlines())
        return [set(aligner.get_word_aligns(a.split(), b.split())["inter"]) for a, b in pairs]

    return align


def termloom(settings: dict[str, Any]) -> Callable[[Path, str, str], list[Links]]:
    from termloom import align_corpus
    from termloom.arguments import alignment
    from termloom_data.alignment.aligner import Aligner

    method = settings.get("method") if settings else "shallow"
    chosen = alignment("cpu", settings.get("quality"), None, method=method, model=settings.get("model"))
    Aligner.of(chosen, {}).link([(["load"], ["laden"])], 0.5)

    def align(path: Path, src: str, tgt: str) -> list[Links]:
        predicted = align_corpus(path, src=src, tgt=tgt, pretokenized=True, preset="cpu", **settings)
        return [set(pair.links) for pair in predicted]

    return align


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cores", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=list(SETTINGS), default=list(SETTINGS))
    arguments = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.cores])
    import torch

    from termloom_data.encoders.hardware import best_device, encoder_precision
    from termloom_data.encoders.hub import quiet_transformers

    torch.set_num_threads(arguments.cores)
    quiet_transformers()
    logging.disable(logging.INFO)
    print(f"Termloom computes in {encoder_precision(best_device())}. AER is on odd, even and all lines.")
    simalign_rates = {}
    for name in ("SimAlign", *arguments.only):
        align = simalign() if name == "SimAlign" else termloom(SETTINGS[name])
        for stem, languages in SETS.items():
            gold = read_gold(arguments.data / f"alignment/{stem}.gold")
            started = time.perf_counter()
            predicted = align(arguments.data / f"alignment/{stem}.src-tgt", *languages)
            rate = len(predicted) / (time.perf_counter() - started)
            parts = slice(0, None, 2), slice(1, None, 2), slice(None)
            errors = " ".join(f"{error_rate(predicted[part], gold[part]):4.1f}" for part in parts)
            ratio = rate / simalign_rates.setdefault(stem, rate)
            print(f"{name:9} {stem}  AER {errors}  {rate:6.1f} pairs/s  {ratio:4.1f} times", flush=True)


if __name__ == "__main__":
    main()
