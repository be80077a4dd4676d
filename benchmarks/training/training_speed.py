"""Target tokens a second in training: Termloom beside a plain `nn.Transformer` loop of the same size.

    python -m benchmarks.training.training_speed DATA

Both get the same length-sorted batches of Multi30k, in alternation, in the precision that the processor suits.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from termloom_data.datasets.set_files import Example, write_set
from termloom_data.encoders.batches import pad
from termloom_data.encoders.hardware import best_dtype
from termloom_data.formats.io.lines import read_lines
from termloom_data.text.languages import Languages
from termloom_models.methods.method import EncodedExample
from termloom_models.model import Model
from termloom_models.networks.transformer import sinusoids
from termloom_models.settings import TrainSettings
from termloom_models.training.examples import training_set
from termloom_models.training.initial_model import from_scratch
from termloom_models.training.loop import update
from termloom_models.training.loss import batch_loss
from termloom_models.training.optimisers import make_optimiser
from termloom_models.vocab.settings import SubwordSettings
from termloom_models.vocab.subwords import Subwords

Step = Callable[[Sequence[EncodedExample]], None]
RATE = 1e-3
WARM_UP = 3


class PlainTransformer(nn.Module):
    def __init__(self, settings: TrainSettings, size: int) -> None:
        super().__init__()
        shape = settings.shape
        self.embedding = nn.Embedding(size, shape.width)
        nn.init.normal_(self.embedding.weight, std=shape.width**-0.5)
        self.dropout = nn.Dropout(settings.dropout)
        sizes = shape.width, shape.heads, shape.encoder_layers, shape.decoder_layers, shape.feed_forward
        self.transformer = nn.Transformer(*sizes, settings.dropout, batch_first=True)

    def embed(self, tokens: Tensor) -> Tensor:
        width, places = self.embedding.embedding_dim, torch.arange(tokens.shape[1], device=tokens.device)
        return self.dropout(self.embedding(tokens) * width**0.5 + sinusoids(places, width))

    def forward(self, source: Tensor, previous: Tensor) -> Tensor:
        states = self.transformer(
            self.embed(source),
            self.embed(previous),
            tgt_mask=nn.Transformer.generate_square_subsequent_mask(previous.shape[1], previous.device),
            src_key_padding_mask=source == 0,
            memory_key_padding_mask=source == 0,
            tgt_is_causal=True,
        )
        return states @ self.embedding.weight.T


def plain_loop(model: Model, settings: TrainSettings) -> Step:
    device = model.network.device
    network = PlainTransformer(settings, model.vocabulary.size).to(device)
    optimiser = torch.optim.Adam(network.parameters(), RATE)

    def step(batch: Sequence[EncodedExample]) -> None:
        source, target = (
            pad([example.source for example in batch], 0, device),
            pad([example.target for example in batch], 0, device),
        )
        with model.network.mixed_precision():
            logits = network(source, nn.functional.pad(target[:, :-1], (1, 0), value=model.vocabulary.end))
            loss = nn.functional.cross_entropy(
                logits.flatten(0, 1), target.flatten(), ignore_index=0, label_smoothing=0.1
            )
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        loss.item()

    return step


def our_loop(subwords: Subwords, settings: TrainSettings, name: str) -> Step:
    network = from_scratch("baseline", subwords, settings).network
    optimiser = make_optimiser(name, network, network.parameter_groups())

    def step(batch: Sequence[EncodedExample]) -> None:
        loss, _ = batch_loss(network, batch, settings)
        loss.backward()
        update(network, optimiser, RATE)
        loss.item()

    return step


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--batches", type=int, default=30)
    parser.add_argument("--network", default="cpu")
    arguments = parser.parse_args()
    pairs = list(
        zip(*(read_lines(arguments.data / "multi30k" / f"train.{code}") for code in ("de", "en")), strict=True)
    )
    settings = TrainSettings(network=arguments.network)
    subwords = Subwords.learn(pairs, Languages.of("de", "en"), SubwordSettings(size=4000))
    model = from_scratch("baseline", subwords, settings)
    with tempfile.TemporaryDirectory() as folder:
        write_set(Path(folder), "train", 1, (Example("", "", *pair, []) for pair in pairs))
        batches = training_set(Path(folder), model, settings).batches(0)[: WARM_UP + arguments.batches]
    loops = {"nn.Transformer, Adam": plain_loop(model, settings)}
    loops |= {f"Termloom, {name.title()}": our_loop(subwords, settings, name) for name in ("adam", "muon")}
    seconds = dict.fromkeys(loops, 0.0)
    for number, batch in enumerate(batches):
        for name, step in loops.items():
            started = time.perf_counter()
            step(batch)
            seconds[name] += (time.perf_counter() - started) * (number >= WARM_UP)
    tokens = sum(len(example.target) for batch in batches[WARM_UP:] for example in batch)
    print(f"{model.network.device}, {torch.get_num_threads()} threads, {best_dtype(model.network.device)}")
    for name, spent in seconds.items():
        print(f"{name:22}{tokens / spent:8,.0f} tokens/s  {next(iter(seconds.values())) / spent:.2f} times")


if __name__ == "__main__":
    main()
