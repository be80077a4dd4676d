"""An encoder of any other architecture, such as DistilBERT or MPNet, run by transformers."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from transformers import AutoModel

from termloom_data.encoders.batches import pad
from termloom_data.encoders.hub import ModelFolder, quiet_transformers


class AutoEncoder(nn.Module):
    """The lowest `layers` of a model, with the interface of `Bert`."""

    def __init__(self, model: ModelFolder, layers: int) -> None:
        super().__init__()
        quiet_transformers()
        self.network, report = AutoModel.from_pretrained(
            model.path,
            dtype=torch.float32,
            use_safetensors=True,
            num_hidden_layers=layers,
            output_loading_info=True,
        )
        # transformers would fill missing weights at random. Only the pooler is never used.
        if missing := sorted(name for name in report["missing_keys"] if not name.startswith("pooler.")):
            raise ValueError(f"the weights lack {missing[0]}")
        table = getattr(getattr(self.network, "embeddings", None), "position_embeddings", None)
        self.positions = None if table is None else table.weight.detach()

    def forward(self, rows: Sequence[Sequence[int]], layers: Sequence[int], first_token: bool = False) -> Tensor:
        """Return the states [layers, subwords of all rows, width]. `first_token` saves nothing here."""
        config, device = self.network.config, self.network.device
        mask = pad([[1] * len(row) for row in rows], 0, device)
        ids = pad(rows, config.pad_token_id or 0, device)
        output = self.network(input_ids=ids, attention_mask=mask, output_hidden_states=True)
        states = [*output.hidden_states[:-1], output.last_hidden_state]
        return torch.stack([states[number][mask.bool()] for number in layers])
