"""The forward pass of BERT and RoBERTa, on sentences that are packed end to end with no padding.

LaBSE, mBERT, MiniLM and XLM-R have this architecture. Running it here spares the seconds that transformers takes
to import, and lets the embedding table, which is 1.5 GB of LaBSE's 1.9, stay on disk.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate, groupby
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from termloom_data.encoders.hub import ModelFolder, model_config

_FILE = "model.safetensors"
_WORDS = "embeddings.word_embeddings.weight"
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
"""cuDNN's attention is left out, as it plans anew for each shape."""
_ROW_MULTIPLE = 16
"""oneDNN compiles a kernel for each number of rows, so a batch is filled up to a multiple of this."""


def is_bert(model: ModelFolder) -> bool:
    """Tell whether `Bert` can run the model."""
    config = model_config(model)
    return (
        config.get("model_type") in ("bert", "roberta", "xlm-roberta")
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
        and (model.path / _FILE).exists()
    )


class _Checkpoint:
    """A checkpoint's tensors, by the names that they have in a bare BERT."""

    def __init__(self, model: ModelFolder) -> None:
        self.path = model.path / _FILE
        with safe_open(self.path, "pt") as file:
            self.names = {self._bare_name(name): name for name in file.keys()}  # noqa: SIM118  It is no dict.

    @staticmethod
    def _bare_name(name: str) -> str:
        name = name.removeprefix("bert.").removeprefix("roberta.")
        return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")

    def read(self, name: str, rows: Tensor | None = None) -> Tensor:
        """Return a copy of a tensor, or of some rows. The file is mapped only meanwhile, so it takes no memory."""
        if name not in self.names:
            raise ValueError(f"the weights lack {name}")
        with safe_open(self.path, "pt") as file:
            tensor = file.get_tensor(self.names[name])
            return tensor.to(torch.float32, copy=True) if rows is None else tensor[rows].float()

    def linear(self, *names: str) -> nn.Module:
        """Return one linear layer that computes the outputs of all these, side by side."""
        layer = nn.Linear(1, 1)
        layer.weight = nn.Parameter(torch.cat([self.read(f"{name}.weight") for name in names]))
        layer.bias = nn.Parameter(torch.cat([self.read(f"{name}.bias") for name in names]))
        return layer

    def norm(self, name: str, config: Mapping[str, Any]) -> nn.LayerNorm:
        layer = nn.LayerNorm(config["hidden_size"], config.get("layer_norm_eps", 1e-12))
        layer.load_state_dict({part: self.read(f"{name}.LayerNorm.{part}") for part in ("weight", "bias")})
        return layer


class _BertLayer(nn.Module):
    def __init__(self, checkpoint: _Checkpoint, name: str, config: Mapping[str, Any]) -> None:
        super().__init__()
        self.heads: int = config["num_attention_heads"]
        self.query_key_value = checkpoint.linear(
            *(f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        )
        self.attention_output = checkpoint.linear(f"{name}.attention.output.dense")
        self.attention_norm = checkpoint.norm(f"{name}.attention.output", config)
        self.expand = checkpoint.linear(f"{name}.intermediate.dense")
        self.contract = checkpoint.linear(f"{name}.output.dense")
        self.output_norm = checkpoint.norm(f"{name}.output", config)

    def _attend(self, states: Tensor, lengths: Sequence[int]) -> Tensor:
        """Let each sentence attend to itself. Neighbours of one length are taken together, and need no mask."""
        projected, attended, start = self.query_key_value(states), torch.zeros_like(states), 0
        for length, group in groupby(lengths):
            span = slice(start, start := start + length * len(list(group)))
            shape = -1, length, self.heads, states.shape[1] // self.heads
            query, key, value = (part.view(shape).transpose(1, 2) for part in projected[span].chunk(3, dim=1))
            heads = nn.functional.scaled_dot_product_attention(query, key, value)
            attended[span].view(shape).copy_(heads.transpose(1, 2))
        return attended

    def forward(self, states: Tensor, lengths: Sequence[int], only: Tensor | None = None) -> Tensor:
        """Return the next states [subwords, width], or just those of the subwords that `only` lists."""
        attended = self._attend(states, lengths)
        if only is not None:
            states, attended = states[only], attended[only]
        states = self.attention_norm(self.attention_output(attended).add_(states))
        return self.output_norm(self.contract(torch.ops.aten.gelu_(self.expand(states))).add_(states))


def _filled(numbers: list[int]) -> Tensor:
    return torch.tensor(numbers + [0] * (-len(numbers) % _ROW_MULTIPLE))


class Bert(nn.Module):
    """The embeddings and the lowest `layers` of a BERT or a RoBERTa."""

    positions: Tensor
    """[positions, width]"""
    token_type: Tensor

    def __init__(self, model: ModelFolder, layers: int) -> None:
        super().__init__()
        config: dict[str, Any] = model_config(model)
        self.checkpoint = checkpoint = _Checkpoint(model)
        checkpoint.read(_WORDS, torch.tensor([config["vocab_size"] - 1]))  # A damaged table is found on loading.
        self.first_position = 0 if config["model_type"] == "bert" else config.get("pad_token_id", 1) + 1
        self.register_buffer("positions", checkpoint.read("embeddings.position_embeddings.weight"))
        self.register_buffer("token_type", checkpoint.read("embeddings.token_type_embeddings.weight")[0])
        self.norm = checkpoint.norm("embeddings", config)
        self.stack = nn.ModuleList(_BertLayer(checkpoint, f"encoder.layer.{n}", config) for n in range(layers))

    def forward(self, rows: Sequence[Sequence[int]], layers: Sequence[int], first_token: bool = False) -> Tensor:
        """Return the states [layers, subwords of all rows, width].

        No layer above the highest of `layers` runs. With `first_token`, that one is computed for each row's first
        subword alone, and is 0 elsewhere.
        """
        lengths, device = [len(row) for row in rows], self.positions.device
        distinct, places = _filled([token for row in rows for token in row]).unique(return_inverse=True)
        words = self.checkpoint.read(_WORDS, distinct).to(self.positions)[places.to(device)]
        positions = _filled([self.first_position + place for length in lengths for place in range(length)])
        states = self.norm(words + self.token_type + self.positions[positions.to(device)])
        wanted = {0: states}
        with sdpa_kernel(_KERNELS):
            for number, layer in enumerate(self.stack[: max(layers)], 1):
                if first_token and number == max(layers):
                    starts = _filled([0, *accumulate(lengths[:-1])]).to(device)
                    top = layer(states, lengths, starts)[: len(rows)]
                    states = torch.zeros_like(states).index_copy_(0, starts[: len(rows)], top)
                else:
                    states = layer(states, lengths)
                if number in layers:
                    wanted[number] = states
        return torch.stack([wanted[number][: sum(lengths)] for number in layers])
