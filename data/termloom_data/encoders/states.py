"""A pretrained encoder's hidden states, computed in batches."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch

from termloom_data.encoders.batches import pad, token_batches
from termloom_data.encoders.hardware import best_device, best_dtype
from termloom_data.encoders.hub import ModelFolder, loading, quiet_transformers


class Encoder:
    """A BERT-like model. With `layers`, the ones above are neither loaded nor run."""

    def __init__(self, model: ModelFolder, layers: int | None = None) -> None:
        from transformers import AutoModel, AutoTokenizer

        quiet_transformers()
        self.device = best_device()
        cut: dict[str, Any] = {} if layers is None else {"num_hidden_layers": layers}
        dtype = best_dtype(self.device)
        with loading(model):
            self.tokenizer: Any = AutoTokenizer.from_pretrained(model.path)
            network = AutoModel.from_pretrained(model.path, dtype=dtype, use_safetensors=True, **cut)
        self.network = network.to(self.device).eval()
        self.max_length: int = min(self.tokenizer.model_max_length, network.config.max_position_embeddings)

    def states(self, rows: Sequence[Sequence[int]]) -> Iterator[tuple[int, torch.Tensor]]:
        """Each row's index and its states [subwords, width] in fp32, shortest rows first."""
        budget = 32768 if self.device.type == "cuda" else 1024
        for batch in token_batches([len(row) for row in rows], budget):
            ids = pad([rows[index] for index in batch], self.tokenizer.pad_token_id, self.device)
            mask = pad([[1] * len(rows[index]) for index in batch], 0, self.device)
            with torch.inference_mode():
                hidden = self.network(input_ids=ids, attention_mask=mask).last_hidden_state.float().cpu()
            for index, states in zip(batch, hidden, strict=True):
                yield index, states[: len(rows[index])]
