"""Sentences a second on WMT25 with its terms: `Translator` beside transformers' `generate`, both at beam 4.

    python benchmarks/translation_speed.py DATA MODEL

MODEL is a tuned pretrained model's folder, such as the demo's. `generate` gets the same weights in fp32, the same
inputs and threads, and length-sorted batches of the size that suits it best. Loading is timed apart.
"""

import argparse
import itertools
import random
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch

from termloom import Term, Translator
from termloom_data.encoders.batches import pad
from termloom_data.files import write_lines
from termloom_data.formats.wmt import read_test_set
from termloom_data.languages import Languages
from termloom_data.terms.matcher import words_of
from termloom_models.metrics import chrf
from termloom_models.model import Model
from termloom_models.networks.pretrained import Pretrained

T = TypeVar("T")
BEAM = 4
BATCHES = (8, 16, 32, 64)
LARGE = 100_000


def timed(work: Callable[[], T]) -> tuple[float, T]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def generate(model: Model, sources: Sequence[Sequence[int]], size: int) -> list[str]:
    assert isinstance(model.network, Pretrained)
    order, outputs = sorted(range(len(sources)), key=lambda at: len(sources[at])), {}
    for first in range(0, len(order), size):
        batch = order[first : first + size]
        ids = pad([sources[at] for at in batch], model.vocabulary.pad, model.network.device)
        options = {"num_beams": BEAM, "max_new_tokens": 2 * ids.shape[1] + 10, "early_stopping": True}
        found = model.network.model.generate(ids, attention_mask=ids != model.vocabulary.pad, **options)
        outputs.update(zip(batch, map(model.vocabulary.decode, found.tolist()), strict=True))
    return [outputs[at] for at in range(len(sources))]


def filler(sentences: Sequence[str]) -> list[str]:
    """Terms of one to three words that start as the text's own do, so that they are tried, but never match."""
    words, draw = sorted({word for own in sentences for word in words_of(own) if word.isalpha()}), random.Random(0)
    made = (f"{' '.join(draw.sample(words, draw.randint(1, 3)))}q{number}" for number in itertools.count())
    return [f"{term}\tBegriff" for term in itertools.islice(made, LARGE)]


def glossaries(
    translator: Translator, sources: Sequence[str], terms: Sequence[Sequence[Term]], rounds: int
) -> None:
    own = list({term.source.lower(): f"{term.source}\t{term.target}" for line in terms for term in line}.values())
    best: dict[int, tuple[float, float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for rows in [own, [*own, *filler(sources)]] * rounds:
            write_lines(path := Path(folder) / "glossary.tsv", rows)
            times = (
                timed(lambda: translator.use_glossary(path))[0],
                timed(lambda: translator.translate(sources))[0],
            )
            best[len(rows)] = min(best.get(len(rows), times), times, key=sum)
    for size, (reading, translating) in best.items():
        print(f"a glossary of {size:,} terms: {reading:.2f} s to read, {translating:.2f} s to translate")
    small, large = best.values()
    print(f"the larger adds {large[1] / small[1] - 1:.1%}, or with reading it {sum(large) / sum(small) - 1:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds wmt25")
    parser.add_argument("model", type=Path)
    parser.add_argument("--rounds", type=int, default=3, help="of each glossary. The fastest counts")
    arguments = parser.parse_args()
    sources, references, modes = read_test_set([arguments.data / "wmt25/ende.jsonl"], Languages.of("en", "de"))
    terms, model = modes[2], Model.load(arguments.model)
    prompts = [model.prompt(*own).source for own in zip(sources, terms, strict=True)]
    sample = sorted(prompts, key=len)[len(prompts) // 2 - 32 :][:64]
    size = min(BATCHES, key=lambda size: timed(lambda: generate(model, sample, size))[0])
    peer, outputs = timed(lambda: generate(model, prompts, size))
    print(f"{torch.get_num_threads()} threads")
    print(f"generate, batches of {size}: {len(sources) / peer:.1f} a second, chrF {chrf(outputs, references):.2f}")
    for engine, force in itertools.product(("torch", "auto"), (False, True)):
        loading, translator = timed(lambda: Translator(arguments.model, beam=BEAM, force=force, engine=engine))  # noqa: B023
        seconds, found = timed(lambda: translator.explain(sources, terms))  # noqa: B023
        again, searched = (sum(own.passes > count for own in found) / len(found) for count in (1, 2))
        print(
            f"engine {engine}, {'guarantee' if force else 'no forcing'}: {len(sources) / seconds:.1f} a second, "
            f"{peer / seconds:.1f} times, chrF {chrf([own.translation for own in found], references):.2f}, "
            f"{again:.1%} decoded again, {searched:.1%} more than twice, {loading:.1f} s to load",
            flush=True,
        )
    glossaries(translator, sources, terms, arguments.rounds)


if __name__ == "__main__":
    main()
