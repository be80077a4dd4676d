"""Training speed and memory on one GPU and on several: Termloom beside `nn.Transformer` under plain DDP.

    PYTHONPATH=models:data python -m benchmarks.training.training_gpu [--processes 1 2 4] [--network big]

It needs only torch, numpy, pyarrow, pydantic, regex, rich, safetensors, sentencepiece and sacrebleu, and no data:
the sentences are random subwords. With no GPU it runs on the processor.
"""

import argparse
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.training.training_speed import RATE, WARM_UP, PlainTransformer
from termloom_data.encoders.hardware import best_device, best_dtype
from termloom_data.text.languages import Languages
from termloom_models.methods.method import EncodedExample
from termloom_models.settings import TrainSettings
from termloom_models.training.distributed import distribute, process_group, process_rank, world_size
from termloom_models.training.initial_model import from_scratch
from termloom_models.training.job import torchrun
from termloom_models.training.loop import update
from termloom_models.training.loss import batch_loss
from termloom_models.training.optimisers import make_optimiser
from termloom_models.vocab.settings import SubwordSettings
from termloom_models.vocab.subwords import Subwords

LENGTH = 32
Loop = tuple[Callable[[list[EncodedExample]], None], torch.optim.Optimizer]


def plain_loop(subwords: Subwords, settings: TrainSettings) -> Loop:
    device = best_device()
    network = DistributedDataParallel(PlainTransformer(settings, subwords.size).to(device))
    optimiser = torch.optim.Adam(network.parameters(), RATE)

    def step(batch: list[EncodedExample]) -> None:
        source, target = (torch.tensor([example[side] for example in batch], device=device) for side in (0, 1))
        with torch.autocast(device.type, torch.bfloat16, enabled=best_dtype(device) == torch.bfloat16):
            logits = network(source, nn.functional.pad(target[:, :-1], (1, 0), value=subwords.end))
            loss = nn.functional.cross_entropy(logits.flatten(0, 1), target.flatten(), label_smoothing=0.1)
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        loss.item()

    return step, optimiser


def our_loop(subwords: Subwords, settings: TrainSettings) -> Loop:
    network = from_scratch("baseline", subwords, settings).network.train()
    optimiser = make_optimiser("adam", network, network.parameter_groups())
    module = distribute(network, lambda batch: batch_loss(network, batch, settings))

    def step(batch: list[EncodedExample]) -> None:
        loss, _ = module(batch)
        loss.backward()
        update(network, optimiser, RATE)
        loss.item()

    return step, getattr(optimiser, "optim", optimiser)


def measure(name: str, loop: Loop, batches: list[list[EncodedExample]]) -> None:
    step, optimiser = loop
    with FlopCounterMode(display=False) as counter:
        step(batches[0])
    for number, batch in enumerate(batches):
        if number == WARM_UP:
            started = time.perf_counter()
        step(batch)
    steps = len(batches[WARM_UP:]) / (time.perf_counter() - started)
    rate, flops = world_size() * LENGTH * len(batches[0]) * steps, counter.get_total_flops() * steps
    state = sum(
        value.nbytes
        for values in optimiser.state.values()
        for value in values.values()
        if isinstance(value, Tensor)
    )
    peak = f", peak {torch.cuda.max_memory_allocated() / 1e9:.1f} GB" if torch.cuda.is_available() else ""
    if not process_rank():
        figures = f"{rate:10,.0f} tokens/s, {flops / 1e12:.3g} TFLOP/s each, optimiser {state / 1e6:,.0f} MB{peak}"
        print(f"{world_size()} x {best_device().type}  {name:16}{figures}", flush=True)


def measure_both(arguments: argparse.Namespace) -> None:
    settings, rng = TrainSettings(network=arguments.network), random.Random(0)
    words = ["".join(rng.choices("abcdefghijklmnop", k=7)) for _ in range(2 * arguments.subwords)]
    subwords = Subwords.learn(
        zip(words, words, strict=True), Languages.of("en", "de"), SubwordSettings(size=arguments.subwords)
    )
    rng.seed(process_rank())

    def sentence() -> list[int]:
        return rng.choices(range(max(subwords.tags) + 1, subwords.size), k=LENGTH)

    batches = [
        [EncodedExample(sentence(), sentence()) for _ in range(settings.batch_tokens // LENGTH)]
        for _ in range(WARM_UP + arguments.batches)
    ]
    for name, make in (("nn.Transformer", plain_loop), ("Termloom", our_loop)):
        if torch.cuda.is_available():
            torch.cuda.reset_peak_memory_stats()
        measure(name, make(subwords, settings), batches)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--processes", type=int, nargs="+", default=sorted({1, torch.cuda.device_count() or 2}))
    parser.add_argument("--network", default="big" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--subwords", type=int, default=32000 if torch.cuda.is_available() else 4000)
    parser.add_argument("--batches", type=int, default=20)
    parser.add_argument("--store", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.store:
        with process_group(arguments.store):
            return measure_both(arguments)
    os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)  # The processes must find `benchmarks` too.
    for processes in arguments.processes:
        with tempfile.TemporaryDirectory() as folder:
            program = [__file__, *sys.argv[1:], "--store", f"{folder}/store"]
            with torchrun(processes, Path(folder), program) as process:
                sys.stdout.writelines(line for line in process.stdout if "find_unused_parameters" not in line)
                if process.wait():
                    sys.exit(1)
    return None


if __name__ == "__main__":
    main()
