"""A Hugging Face encoder-decoder as a `Network`, and the changes that fine-tuning makes to it."""

import unicodedata
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from termloom_models.networks.network import Likelihoods, Network
from termloom_models.networks.weights import cache_name, load_weights, resize_tables, store_in_half_precision
from termloom_models.vocab.pretrained import PretrainedVocabulary

_LOOKALIKES = {"{": "([", "}": ")]", "<": "[>", "\\": "/|", "`": "'\"", "~": "-=", "^": "*'"}
_SMALLEST_SCALE = 0.02
_RELATIVES_SHARE = 0.5
"""How much of its relatives' embeddings a new letter gets, beside the unknown token's."""
_ADAPTER_RATE = 5
"""The factor on the adapters' learning rate with which one rate suits both LoRA and full tuning."""


def _table_layers(model: Any) -> tuple[Any, ...]:
    """Return the encoder's embeddings, the decoder's embeddings and the output layer. They may share a table."""
    return model.get_encoder().embed_tokens, model.get_decoder().embed_tokens, model.get_output_embeddings()


def _relatives(character: str) -> str:
    """Return characters that behave as this one does: its other case, its bare letter, or similar marks."""
    return _LOOKALIKES.get(character) or character.swapcase() + unicodedata.normalize("NFD", character)[0]


class AddedRows(nn.Module):
    """The rows of frozen embedding tables from `first` on, as weights that are trained apart from the tables.

    PEFT's trainable tokens would copy the whole table in each step, and take its whole gradient.
    """

    def __init__(self, model: Any, first: int) -> None:
        super().__init__()
        self._first = first
        layers = _table_layers(model)
        self._tables = list(dict.fromkeys(layer.weight for layer in layers))
        self.rows = nn.ParameterList(table[first:].detach().clone() for table in self._tables)
        indices = {table: index for index, table in enumerate(self._tables)}
        self._hooks = [
            layer.register_forward_hook(partial(self._use_rows, indices[layer.weight]))
            for layer in dict.fromkeys(layers)
        ]

    def _use_rows(self, index: int, layer: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> Tensor:
        rows = self.rows[index]
        if isinstance(layer, nn.Linear):
            return torch.cat([output[..., : self._first], functional.linear(inputs[0], rows)], dim=-1)
        embedded = rows[(inputs[0] - self._first).clamp(min=0)] * getattr(layer, "embed_scale", 1.0)
        return torch.where((inputs[0] >= self._first)[..., None], embedded, output)

    @torch.no_grad()
    def merge(self) -> None:
        for table, rows in zip(self._tables, self.rows, strict=True):
            table[self._first :] = rows
        for hook in self._hooks:
            hook.remove()


class Pretrained(Network):
    def __init__(self, folder: Path, vocabulary: PretrainedVocabulary, dropout: float = 0.0) -> None:
        super().__init__()
        self.model: Any = load_weights(folder, dropout)
        config = self.model.config
        self.pad = vocabulary.pad
        self.first: list[int] = [config.decoder_start_token_id, *vocabulary.lead]
        """The ids that the decoder reads before a translation."""
        if positions := getattr(config, "max_position_embeddings", None):
            self.max_length = positions - len(vocabulary.lead)
        self.cache_name = cache_name(self.model)

    @torch.no_grad()
    def grow(self, vocabulary: PretrainedVocabulary) -> None:
        """Add embeddings for the tags and the added characters, of the magnitude that the trained ones have."""
        known = vocabulary.pretrained_size
        resize_tables(self.model, known, vocabulary.size)
        source, *targets = (layer.weight for layer in _table_layers(self.model))
        ids_by_table = {source: vocabulary.source_ids} | dict.fromkeys(targets, vocabulary.ids)
        for table, side_ids in ids_by_table.items():
            for row, character in enumerate(vocabulary.added, vocabulary.size - len(vocabulary.added)):
                ids = [side_ids.get(relative, known) for relative in _relatives(character)]
                relatives = table[[id_ for id_ in ids if id_ < known]]  # [relatives, width]
                if character.isalpha() and len(relatives):
                    # The model knows where such a letter goes, but as the unknown token.
                    near, unknown = relatives.mean(dim=0), table[vocabulary.unknown]
                    orthogonal = near - unknown * (near @ unknown) / (unknown @ unknown)
                    table[row] = unknown + _RELATIVES_SHARE * orthogonal
                elif len(relatives) > 1:
                    blend = functional.normalize(relatives.mean(dim=0), dim=0)
                    table[row] = blend * relatives.norm(dim=1).mean()

    def add_adapters(self, rank: int, vocabulary: PretrainedVocabulary) -> None:
        """From here on, train only LoRA's low-rank updates (Hu et al.) and the rows that `grow` added."""
        from peft import LoraConfig, get_peft_model

        self.model = get_peft_model(self.model, LoraConfig(r=rank, lora_alpha=rank, target_modules="all-linear"))
        self.added_rows = AddedRows(self.model, vocabulary.pretrained_size)

    def freeze_embeddings(self, vocabulary: PretrainedVocabulary) -> None:
        """From here on, train all weights but the rows of the embeddings that the model came with."""
        for layer in _table_layers(self.model):
            layer.weight.requires_grad_(False)
        self.added_rows = AddedRows(self.model, vocabulary.pretrained_size)

    @torch.no_grad()
    def interpolate_weights(self, untuned: Mapping[str, Tensor], share: float) -> None:
        """Move the weights back toward the `untuned` ones, keeping `share` of the change (Wortsman et al.).

        The embeddings hold our tags, so they keep all of it. Of LoRA's two factors, only one is scaled.
        """
        tables = [layer.weight for layer in _table_layers(self.model)]
        for name, weight in self.named_parameters():
            exempt = (
                any(weight is table for table in tables) or ".lora_A." in name or name.startswith("added_rows")
            )
            if name in untuned and not exempt:
                weight.lerp_(untuned[name].to(weight.device), 1 - share)

    def merge_updates(self) -> None:
        """Put what was trained apart into the weights, so that the saved model is a plain one."""
        if hasattr(self, "added_rows"):
            self.added_rows.merge()
            del self.added_rows
        if not hasattr(self.model, "merge_and_unload"):
            return
        # PEFT would untie a model whose output layer shares the decoder's table but not the encoder's.
        config = self.model.config
        tied, config.tie_word_embeddings = config.tie_word_embeddings, False
        self.model = self.model.merge_and_unload().requires_grad_()
        config.tie_word_embeddings = tied

    def parameter_groups(self) -> list[dict[str, Any]]:
        """Scale each tensor's learning rate by its magnitude, because T5's differ by a factor of five hundred."""
        weights = dict(self.named_parameters())

        def scale(name: str) -> float:
            layer, adapter, _ = name.partition(".lora_B.")
            weight = weights[f"{layer}.base_layer.weight" if adapter else name]
            size = max(weight.detach().square().mean().sqrt().item(), _SMALLEST_SCALE)
            return size if name.startswith("model.") and ".lora_" not in name else size * _ADAPTER_RATE

        return [
            {"params": [weight], "scale": scale(name)} for name, weight in weights.items() if weight.requires_grad
        ]

    def first_tokens(self, rows: int) -> Tensor:
        return torch.tensor([self.first], device=self.device).expand(rows, -1)

    def logits(self, source: Tensor, target: Tensor) -> Tensor:
        """Return the logits [tokens, vocabulary] at the target tokens that are not padding."""
        written = torch.cat([self.first_tokens(len(target)), target[:, :-1]], dim=1)
        real, skipped = target != self.pad, len(self.first) - 1
        # The output layer is the largest, so the padding is removed before it.
        head = self.model.get_output_embeddings()
        with head.register_forward_pre_hook(lambda _, inputs: inputs[0][:, skipped:][real]):
            return self.model(
                input_ids=source, attention_mask=source != self.pad, decoder_input_ids=written, use_cache=False
            ).logits

    def score(self, source: Tensor, target: Tensor, terms: Tensor | None = None) -> Likelihoods:
        return Likelihoods.from_logits(self.logits(source, target), target[target != self.pad])

    def start(self, source: Tensor, terms: Tensor | None = None) -> "PretrainedDecoder":
        return PretrainedDecoder(self, source)

    def save(self, folder: Path) -> None:
        embeddings, _, output = _table_layers(self.model)
        if self.model.config.model_type in ("t5", "mt5"):  # As loaded, every T5 claims that they are tied.
            self.model.config.tie_word_embeddings = embeddings.weight is output.weight
        self.model.save_pretrained(folder)
        store_in_half_precision(folder)


class PretrainedDecoder:
    def __init__(self, network: Pretrained, source: Tensor) -> None:
        self.network = network
        self.mask = source != network.pad
        self.encoded = network.model.get_encoder()(input_ids=source, attention_mask=self.mask)[0]
        self.cache: Any = None

    def step(self, tokens: Tensor | None) -> Tensor:
        output = self.network.model(
            encoder_outputs=(self.encoded,),
            attention_mask=self.mask,
            decoder_input_ids=self.network.first_tokens(len(self.mask)) if tokens is None else tokens[:, None],
            use_cache=True,
            **{self.network.cache_name: self.cache},
        )
        self.cache = getattr(output, self.network.cache_name)
        return output.logits[:, -1].log_softmax(dim=1, dtype=torch.float32)

    def select(self, rows: Tensor, same_sources: bool) -> None:
        if self.cache is not None:
            (self.cache.self_attention_cache if same_sources else self.cache).reorder_cache(rows)
        if not same_sources:
            self.mask, self.encoded = self.mask[rows], self.encoded[rows]
