"""A Hugging Face encoder-decoder as a `Network`."""

import inspect
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from termloom_data.encoders.hub import quiet_transformers
from termloom_models.networks.added_rows import AddedRows
from termloom_models.networks.likelihood import gold_and_mean
from termloom_models.networks.network import Likelihoods, Network
from termloom_models.vocab.pretrained import PretrainedVocabulary

_DROPOUT_NAMES = ("dropout_rate", "dropout", "attention_dropout", "activation_dropout")
_LOOKALIKES = {"{": "([", "}": ")]", "<": "[>", "\\": "/|", "`": "'\"", "~": "-=", "^": "*'"}
_SMALLEST_SCALE = 0.02
_APART = 0.5
"""How much of its relatives a new letter gets, beside the unknown token."""
_ADAPTER_RATE = 5
"""With this factor, one learning rate suits LoRA and full tuning."""


def _relatives(character: str) -> str:
    """Characters that behave as this one does: its other case, its bare letter, or similar marks."""
    return _LOOKALIKES.get(character) or character.swapcase() + unicodedata.normalize("NFD", character)[0]


class Pretrained(Network):
    def __init__(self, folder: Path, vocabulary: PretrainedVocabulary, dropout: float = 0.0) -> None:
        from transformers import AutoConfig, AutoModelForSeq2SeqLM

        super().__init__()
        quiet_transformers()
        config = AutoConfig.from_pretrained(folder)
        config.update({name: dropout for name in _DROPOUT_NAMES if hasattr(config, name)})
        self.model: Any = AutoModelForSeq2SeqLM.from_pretrained(
            folder, config=config, dtype=torch.float32, use_safetensors=True
        )
        self.pad = vocabulary.pad
        self.first: list[int] = [config.decoder_start_token_id, *vocabulary.lead]
        """What the decoder reads before a translation."""
        if positions := getattr(config, "max_position_embeddings", None):
            self.max_length = positions - len(vocabulary.lead)
        # transformers renamed this argument within the range of versions that we take.
        renamed = "cache" in inspect.signature(self.model.forward).parameters
        self.cache_name = "cache" if renamed else "past_key_values"

    @torch.no_grad()
    def grow(self, vocabulary: PretrainedVocabulary) -> None:
        """Add rows for the tags and the added characters, of the size that the trained rows have."""
        self.model.resize_token_embeddings(vocabulary.size, mean_resizing=False)
        known = vocabulary.pretrained_size
        tables = (self.model.get_input_embeddings().weight, self.model.get_output_embeddings().weight)
        for table in {id(table): table for table in tables}.values():
            mean, spread = table[:known].mean(dim=0), table[:known].std(dim=0)
            table[known:] = mean + spread * torch.randn_like(table[known:]) / 2
            for character in vocabulary.added:
                ids = [vocabulary.ids.get(relative, known) for relative in _relatives(character)]
                if character.isalpha() and min(ids) < known:
                    # The model knows where such a letter goes, but as the unknown token.
                    near = table[[id_ for id_ in ids if id_ < known]].mean(dim=0)
                    unknown = table[vocabulary.unknown]
                    apart = near - unknown * (near @ unknown) / (unknown @ unknown)
                    table[vocabulary.ids[character]] = unknown + _APART * apart
                elif len(relatives := table[[id_ for id_ in ids if id_ < known]]) > 1:
                    blend = functional.normalize(relatives.mean(dim=0), dim=0)
                    table[vocabulary.ids[character]] = blend * relatives.norm(dim=1).mean()

    def add_adapters(self, rank: int, vocabulary: PretrainedVocabulary) -> None:
        """From here on, train only LoRA's low-rank updates (Hu et al.) and the rows that `grow` added."""
        from peft import LoraConfig, get_peft_model

        self.model = get_peft_model(self.model, LoraConfig(r=rank, lora_alpha=rank, target_modules="all-linear"))
        self.added_rows = AddedRows(self.model, vocabulary.pretrained_size)

    @torch.no_grad()
    def draw_back(self, untuned: Mapping[str, Tensor], share: float) -> None:
        """Keep this share of what tuning changed (Wortsman et al.). The embeddings hold our tags, and keep all."""
        tables = self.model.get_input_embeddings().weight, self.model.get_output_embeddings().weight
        for name, weight in self.named_parameters():
            whole = any(weight is table for table in tables) or ".lora_A." in name or name.startswith("added_rows")
            if name in untuned and not whole:
                weight.lerp_(untuned[name].to(weight.device), 1 - share)

    def merge_adapters(self) -> None:
        """Add the updates to the weights, so that the saved model is a plain one."""
        self.added_rows.merge()
        del self.added_rows
        self.model = self.model.merge_and_unload().requires_grad_()

    def parameter_groups(self) -> list[dict[str, Any]]:
        """Each tensor learns in proportion to its size: T5's differ by a factor of five hundred."""
        weights = dict(self.named_parameters())

        def scale(name: str) -> float:
            layer, adapter, _ = name.partition(".lora_B.")
            weight = weights[f"{layer}.base_layer.weight" if adapter else name]
            size = max(weight.detach().square().mean().sqrt().item(), _SMALLEST_SCALE)
            return size if name.startswith("model.") and ".lora_" not in name else size * _ADAPTER_RATE

        return [{"params": [own], "scale": scale(name)} for name, own in weights.items() if own.requires_grad]

    def opening(self, rows: int) -> Tensor:
        return torch.tensor([self.first], device=self.device).expand(rows, -1)

    def logits(self, source: Tensor, target: Tensor) -> Tensor:
        """[tokens, vocabulary], for each target token but padding."""
        written = torch.cat([self.opening(len(target)), target[:, :-1]], dim=1)
        real, skipped = target != self.pad, len(self.first) - 1
        # The output layer is the largest, so it is spared the padding.
        head = self.model.get_output_embeddings()
        with head.register_forward_pre_hook(lambda _, inputs: inputs[0][:, skipped:][real]):
            output = self.model(
                input_ids=source, attention_mask=source != self.pad, decoder_input_ids=written, use_cache=False
            )
        return output.logits

    def score(self, source: Tensor, target: Tensor, terms: Tensor | None = None) -> Likelihoods:
        gold, mean = gold_and_mean(self.logits(source, target), target[target != self.pad])
        return Likelihoods(gold, gold, mean)

    def start(self, source: Tensor, terms: Tensor | None = None) -> "PretrainedDecoder":
        return PretrainedDecoder(self, source)

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)


class PretrainedDecoder:
    def __init__(self, network: Pretrained, source: Tensor) -> None:
        self.network = network
        self.mask = source != network.pad
        self.memory = network.model.get_encoder()(input_ids=source, attention_mask=self.mask)[0]
        self.cache: Any = None

    def step(self, tokens: Tensor | None) -> Tensor:
        output = self.network.model(
            encoder_outputs=(self.memory,),
            attention_mask=self.mask,
            decoder_input_ids=self.network.opening(len(self.mask)) if tokens is None else tokens[:, None],
            use_cache=True,
            **{self.network.cache_name: self.cache},
        )
        self.cache = getattr(output, self.network.cache_name)
        return output.logits[:, -1].log_softmax(dim=1, dtype=torch.float32)

    def select(self, rows: Tensor, same_sources: bool) -> None:
        if self.cache is not None:
            (self.cache.self_attention_cache if same_sources else self.cache).reorder_cache(rows)
        if not same_sources:
            self.mask, self.memory = self.mask[rows], self.memory[rows]
