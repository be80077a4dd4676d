"""Sentences a second on WMT25 with its terms: `Translator` beside transformers' `generate`, both at beam 4.

    python -m benchmarks.translation.translation_speed DATA MODEL

MODEL is a tuned pretrained model's folder, such as the demo's. `generate` gets the same weights in fp32, the same
inputs and the same threads. It runs twice: as it is usually called, on the lines in their order, and at its best,
on length-sorted batches with early stopping. Loading is timed apart.
"""

import argparse
import itertools
import random
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import torch

from termloom import Term, Translator
from termloom_data.encoders.batches import pad
from termloom_data.files import write_lines
from termloom_data.formats.corpora.wmt import read_test_set
from termloom_data.text.languages import Languages
from termloom_data.text.tokens import words_of
from termloom_models.metrics import chrf
from termloom_models.model import Model
from termloom_models.networks.pretrained import Pretrained

T = TypeVar("T")
BEAM = 4
PEERS = {"as usual": (16, False), "at its best": (64, True)}
LARGE = 100_000


def timed(work: Callable[[], T]) -> tuple[float, T]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def generate(model: Model, sources: Sequence[Sequence[int]], size: int, tuned: bool) -> list[str]:
    assert isinstance(model.network, Pretrained)
    order, outputs = sorted(range(len(sources)), key=lambda index: len(sources[index]) * tuned), {}
    for first in range(0, len(order), size):
        batch = order[first : first + size]
        ids = pad([sources[index] for index in batch], model.vocabulary.pad, model.network.device)
        options = {"num_beams": BEAM, "max_new_tokens": 2 * ids.shape[1] + 10, "early_stopping": tuned}
        generated = model.network.model.generate(ids, attention_mask=ids != model.vocabulary.pad, **options)
        outputs.update(zip(batch, map(model.vocabulary.decode, generated.tolist()), strict=True))
    return [outputs[index] for index in range(len(sources))]


def filler(sentences: Sequence[str]) -> list[str]:
    """Return terms that never match, but start with the text's words, so that the matcher must try them."""
    words = sorted({word for sentence in sentences for word in words_of(sentence) if word.isalpha()})
    draw = random.Random(0)
    made = (f"{' '.join(draw.sample(words, draw.randint(1, 3)))}q{number}" for number in itertools.count())
    return [f"{term}\tBegriff" for term in itertools.islice(made, LARGE)]


def glossaries(
    translator: Translator, sources: Sequence[str], terms: Sequence[Sequence[Term]], rounds: int
) -> None:
    real = list({term.source.lower(): f"{term.source}\t{term.target}" for line in terms for term in line}.values())
    best: dict[int, tuple[float, float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for rows in [real, [*real, *filler(sources)]] * rounds:
            write_lines(path := Path(folder) / "glossary.tsv", rows)
            reading, _ = timed(partial(translator.use_glossary, path))
            times = reading, timed(partial(translator.translate, sources))[0]
            best[len(rows)] = min(best.get(len(rows), times), times, key=sum)
    for size, (reading, translating) in best.items():
        print(f"a glossary of {size:,} terms: {reading:.2f} s to read, {translating:.2f} s to translate")
    small, large = best.values()
    print(f"the larger adds {large[1] / small[1] - 1:.1%}, or with reading it {sum(large) / sum(small) - 1:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds wmt25")
    parser.add_argument("model", type=Path)
    parser.add_argument("--rounds", type=int, default=2, help="of each glossary. The fastest counts")
    arguments = parser.parse_args()
    sources, references, modes = read_test_set([arguments.data / "wmt25/ende.jsonl"], Languages.of("en", "de"))
    terms, model = modes[2], Model.load(arguments.model)
    prompts = [model.prompt(source, given).source for source, given in zip(sources, terms, strict=True)]
    print(f"{torch.get_num_threads()} threads")
    peers = []
    for name, options in PEERS.items():
        seconds, outputs = timed(partial(generate, model, prompts, *options))
        peers.append(seconds)
        print(
            f"generate {name}: {len(sources) / seconds:.1f} a second, chrF {chrf(outputs, references):.2f}",
            flush=True,
        )
    for engine, force in [("torch", False), ("auto", False), ("auto", True)]:
        loading, translator = timed(partial(Translator, arguments.model, beam=BEAM, force=force, engine=engine))
        seconds, results = timed(partial(translator.explain, sources, terms))
        again = sum(result.passes > 1 for result in results) / len(results)
        ratios = [f"{peer / seconds:.1f}" for peer in peers]
        score = chrf([result.translation for result in results], references)
        print(
            f"engine {engine}, {'guarantee' if force else 'no forcing'}: {len(sources) / seconds:.1f} a second, "
            f"{' and '.join(ratios)} times, chrF {score:.2f}, {again:.1%} decoded again, {loading:.1f} s to load",
            flush=True,
        )
    glossaries(translator, sources, terms, arguments.rounds)


if __name__ == "__main__":
    main()
