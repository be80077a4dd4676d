"""Check every path that runs on a GPU against the CPU's results, and print the speeds of both.

    python benchmarks/gpu.py [--device cpu] [--only inline t5] [--size quick]

Each path runs on the CPU in fp32, and then on the device in fp32 and in its usual precision. The exit status is 1
if a path fails, or if a result differs by more than its limit. It needs no data and no network.
"""

import argparse
import math
import multiprocessing
import os
import sys
import tempfile
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import torch

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # It is run by its path, and the others as modules.
from benchmarks.training.gpu_inputs import SIZES, Size, write_inputs
from benchmarks.training.gpu_paths import PATHS, Measurement, Run
from termloom_data.encoders.hardware import best_device, best_dtype

LIMITS = {
    "vectors": (1e-3, 0.05),
    "gradient": (1e-2, 0.15),
    "weights": (0.2, 0.6),
    "loss": (1e-2, 0.05),
    "scores": (1e-3, 0.03),
    "text": (0.1, None),
}
"""The largest difference that rounding may cause in each kind of result, in fp32 and in bf16. In bf16 a search is
judged by its scores alone: the networks are barely trained, and near ties change up to half of their texts."""


class Side(NamedTuple):
    """What one device gave in one precision. `errors` has the traceback of each path that raised one."""

    device: str
    precision: str
    measurements: dict[str, Measurement]
    errors: dict[str, str]


def run_side(paths: list[str], size: Size, folder: Path, number: int) -> Side:
    """Run the paths on this process's device. Side number 0 is the reference."""
    device = best_device()
    side = Side(device.type, "bf16" if best_dtype(device) == torch.bfloat16 else "fp32", {}, {})
    print(f"Running on {side.device} in {side.precision}.", file=sys.stderr)
    for path in paths:
        run = Run(size, folder / "inputs", folder / str(number) / path, folder / "0" / path, not number)
        run.out.mkdir(parents=True)
        try:
            for measurement in PATHS[path](run):
                side.measurements[measurement.name] = measurement
        except Exception:  # The other paths are still worth the GPU's time.
            side.errors[path] = traceback.format_exc()
    return side


def run_in_new_process(environment: dict[str, str], *arguments: Any) -> Side:
    """Call `run_side` in a new process, since a process can't change which GPUs it sees."""
    with patch.dict(os.environ, environment), ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(run_side, *arguments).result()


def difference(expected: list[Any], found: list[Any]) -> float:
    """Return the share of texts that differ, or the distance between two vectors over the first one's length.

    It is infinite if there is nothing to compare, or if a number is not finite.
    """
    if not expected or len(expected) != len(found):
        return math.inf
    if isinstance(expected[0], str):
        return sum(map(str.__ne__, expected, found)) / len(expected)
    share = math.dist(expected, found) / (math.hypot(*expected) or math.nan)
    return share if math.isfinite(share) else math.inf


def judge(expected: Measurement, side: Side) -> tuple[str, bool]:
    """Return a side's cell of the table, with the result that is nearest its limit, and whether it failed."""
    found = side.measurements.get(expected.name)
    if not found or found.skipped:
        return ("skipped", False) if found else ("FAILED", True)
    shares = {kind: difference(values, found.results[kind]) for kind, values in expected.results.items()}
    limits = {kind: limit for kind in shares if (limit := LIMITS[kind][side.precision == "bf16"])}
    worst = max(limits, key=lambda kind: shares[kind] / limits[kind])
    failed = shares[worst] > limits[worst]
    return f"{found.speed:8.1f}  {worst:8} {shares[worst]:.0e}{' FAILED' if failed else ''}", failed


def report(reference: Side, sides: list[Side]) -> bool:
    """Print the table, what was skipped and every error. Return whether all passed."""
    print("Speeds are in updates a second for training, and in sentences a second for the rest.\n")
    titles = "".join(f"{f'{side.device} {side.precision:>4}  difference':>24}{'':8}" for side in sides)
    print(f"{'':30}{'cpu fp32':>8}{titles}".rstrip())
    failures = 0
    for name, expected in reference.measurements.items():
        cells, failed = zip(*(judge(expected, side) for side in sides), strict=True)
        print(f"{name:30}{expected.speed:8.1f}{''.join(f'   {cell:29}' for cell in cells)}".rstrip())
        failures += any(failed)
    skipped = {name: found.skipped for side in sides for name, found in side.measurements.items() if found.skipped}
    for name, reason in skipped.items():
        print(f"Not checked: {name}, as {reason}.")
    errors = [(side, *error) for side in (reference, *sides) for error in side.errors.items()]
    for side, path, error in errors:
        print(f"\n{path} failed on {side.device} in {side.precision}:\n{error}")
    passed = len(reference.measurements.keys() - skipped) - failures
    print(f"\n{passed} passed, {failures} failed, {len(skipped)} skipped, {len(errors)} errors.")
    return not failures and not errors


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cpu checks the CPU by itself")
    parser.add_argument("--only", nargs="+", choices=PATHS, default=PATHS, metavar="PATH", help=", ".join(PATHS))
    parser.add_argument("--size", choices=SIZES, default="full", help="quick only shows that the paths run")
    arguments, started = parser.parse_args(argv), time.monotonic()
    on_gpu = arguments.device == "cuda"
    if on_gpu and not torch.cuda.is_available():
        parser.error(
            "torch finds no GPU. Check the driver and torch's build, or try the command with --device cpu."
        )
    cpu = {"CUDA_VISIBLE_DEVICES": ""}
    settings = [(cpu, "fp32"), *([({}, "fp32"), ({}, "auto")] if on_gpu else [(cpu, "fp32"), (cpu, "bf16")])]
    paths, size = list(dict.fromkeys(arguments.only)), SIZES[arguments.size]
    with tempfile.TemporaryDirectory(prefix="termloom-") as folder:
        write_inputs(Path(folder, "inputs"), size)
        reference, *sides = (
            run_in_new_process(device | {"TERMLOOM_PRECISION": precision}, paths, size, Path(folder), number)
            for number, (device, precision) in enumerate(settings)
        )
    if wrong := {side.device for side in sides} - {arguments.device}:
        sys.exit(f"The paths ran on {wrong.pop()}, and not on {arguments.device}.")
    hardware = torch.cuda.get_device_name() if on_gpu else "No GPU"
    print(f"{hardware}, torch {torch.__version__}, CPU threads: {torch.get_num_threads()}.")
    passed = report(reference, sides)
    print(f"It took {time.monotonic() - started:.0f} seconds.")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
