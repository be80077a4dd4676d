"""The last rows of frozen embedding tables, trained apart from them.

PEFT's trainable tokens copy the whole table in each step, and take its whole gradient.
"""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class AddedRows(nn.Module):
    def __init__(self, model: Any, first: int) -> None:
        super().__init__()
        self._first = first
        layers = model.get_encoder().embed_tokens, model.get_decoder().embed_tokens, model.get_output_embeddings()
        self._tables = list({id(layer.weight): layer.weight for layer in layers}.values())
        self.rows = nn.ParameterList(table[first:].detach().clone() for table in self._tables)
        places = [id(table) for table in self._tables]
        self._hooks = [
            layer.register_forward_hook(partial(self._replace, places.index(id(layer.weight))))
            for layer in dict.fromkeys(layers)
        ]

    def _replace(self, index: int, layer: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> Tensor:
        rows = self.rows[index]
        if isinstance(layer, nn.Linear):
            return torch.cat([output[..., : self._first], functional.linear(inputs[0], rows)], dim=-1)
        own = rows[(inputs[0] - self._first).clamp(min=0)] * getattr(layer, "embed_scale", 1.0)
        return torch.where((inputs[0] >= self._first)[..., None], own, output)

    @torch.no_grad()
    def merge(self) -> None:
        for table, rows in zip(self._tables, self.rows, strict=True):
            table[self._first :] = rows
        for hook in self._hooks:
            hook.remove()
