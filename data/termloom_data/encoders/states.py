"""A pretrained encoder's hidden states, computed in batches."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import torch

from termloom_data.encoders.batches import pad, token_batches
from termloom_data.encoders.hardware import best_device, encoder_precision
from termloom_data.encoders.hub import ModelFolder, loading, quiet_transformers
from termloom_data.encoders.int8 import quantise

_POSITION_DIRECTIONS = 24
_USUAL_LENGTH = 128


class Encoder:
    """A BERT-like model. If `layers` is given, the layers above it are neither loaded nor run."""

    def __init__(self, model: ModelFolder, layers: int | None = None) -> None:
        from transformers import AutoModel, AutoTokenizer

        quiet_transformers()
        self.device = best_device()
        overrides: dict[str, Any] = {} if layers is None else {"num_hidden_layers": layers}
        precision = encoder_precision(self.device)
        dtype = torch.bfloat16 if precision == "bf16" else torch.float32
        with loading(model):
            self.tokenizer: Any = AutoTokenizer.from_pretrained(model.path)
            network = AutoModel.from_pretrained(model.path, dtype=dtype, use_safetensors=True, **overrides)
        self.network = network.to(self.device).eval()
        self.layers: int = network.config.num_hidden_layers
        self.max_length: int = min(self.tokenizer.model_max_length, network.config.max_position_embeddings)
        if precision == "int8":
            quantise(self.network, lambda: self.network(input_ids=self._probe_ids()))

    def _probe_ids(self) -> torch.Tensor:
        """Return fixed, made-up sentences to calibrate int8 with.

        Vocabularies list frequent subwords first, so low ids are favoured.
        """
        draws = torch.rand(8, min(32, self.max_length - 2), generator=torch.Generator().manual_seed(0))
        ids = (draws**3 * (min(len(self.tokenizer), self.network.config.vocab_size) - 1)).long()
        ids[:, 0], ids[:, -1] = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        return ids

    @cached_property
    def _position_directions(self) -> torch.Tensor:
        """Return the main directions [directions, width] in which the position embeddings vary."""
        width = self.network.config.hidden_size
        embeddings = getattr(getattr(self.network, "embeddings", None), "position_embeddings", None)
        if embeddings is None:
            return torch.empty(0, width)
        table = embeddings.weight.detach()[:_USUAL_LENGTH].float().cpu()
        _, spread, directions = torch.linalg.svd(table - table.mean(dim=0), full_matrices=False)
        return directions[spread > 1e-6][: min(_POSITION_DIRECTIONS, width // 16)]

    def centre(self, states: torch.Tensor) -> torch.Tensor:
        """Remove the positions and the mean from a sentence's states [..., subwords, width].

        The mean is mostly the language. A few subwords estimate it badly, so it is shrunk.
        """
        states = states - states @ self._position_directions.T @ self._position_directions
        return states - states.sum(dim=-2, keepdim=True) / (states.shape[-2] + 4)

    def states(self, rows: Sequence[Sequence[int]], layers: Sequence[int]) -> Iterator[tuple[int, torch.Tensor]]:
        """Yield each row's index and its states [layers, subwords, width] in fp32, shortest rows first."""
        budget = 32768 if self.device.type == "cuda" else 1024
        for batch in token_batches([len(row) for row in rows], budget):
            ids = pad([rows[index] for index in batch], self.tokenizer.pad_token_id, self.device)
            mask = pad([[1] * len(rows[index]) for index in batch], 0, self.device)
            with torch.inference_mode():
                needs_inner = any(layer != self.layers for layer in layers)
                output = self.network(input_ids=ids, attention_mask=mask, output_hidden_states=needs_inner)
                wanted = [
                    output.last_hidden_state if n == self.layers else output.hidden_states[n] for n in layers
                ]
                hidden = torch.stack(wanted, dim=1).float().cpu()
            for index, states in zip(batch, hidden, strict=True):
                yield index, states[:, : len(rows[index])]
