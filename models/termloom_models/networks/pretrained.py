"""A Hugging Face encoder-decoder as a `Network`."""

import inspect
import unicodedata
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from termloom_data.encoders.hub import quiet_transformers
from termloom_models.networks.likelihood import gold_and_mean
from termloom_models.networks.network import Likelihoods, Network
from termloom_models.pretrained_vocabulary import PretrainedVocabulary

_DROPOUT_NAMES = ("dropout_rate", "dropout", "attention_dropout", "activation_dropout")
_LOOKALIKES = {"{": "([", "}": ")]", "<": "[>", "\\": "/|", "`": "'\"", "~": "-=", "^": "*'"}
_SMALLEST_SCALE = 0.02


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
        self.first: int = config.decoder_start_token_id
        self.max_length = getattr(config, "max_position_embeddings", None)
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
                if len(relatives := table[[id_ for id_ in ids if id_ < known]]) > 1:
                    blend = functional.normalize(relatives.mean(dim=0), dim=0)
                    table[vocabulary.ids[character]] = blend * relatives.norm(dim=1).mean()

    def parameter_groups(self) -> list[dict[str, Any]]:
        """Each tensor learns in proportion to its size: T5's differ by a factor of five hundred."""
        return [
            {"params": [weight], "scale": max(weight.detach().square().mean().sqrt().item(), _SMALLEST_SCALE)}
            for weight in self.parameters()
            if weight.requires_grad
        ]

    def score(self, source: Tensor, target: Tensor, terms: Tensor | None = None) -> Likelihoods:
        written = functional.pad(target[:, :-1], (1, 0), value=self.first)
        output = self.model(
            input_ids=source, attention_mask=source != self.pad, decoder_input_ids=written, use_cache=False
        )
        gold, mean = gold_and_mean(output.logits.flatten(0, 1), target.flatten())
        real = target.flatten() != self.pad
        return Likelihoods(gold[real], gold[real], mean[real])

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
        if tokens is None:
            tokens = torch.full((len(self.mask),), self.network.first, device=self.mask.device)
        output = self.network.model(
            encoder_outputs=(self.memory,),
            attention_mask=self.mask,
            decoder_input_ids=tokens[:, None],
            use_cache=True,
            **{self.network.cache_name: self.cache},
        )
        self.cache = getattr(output, self.network.cache_name)
        return output.logits[:, 0].log_softmax(dim=1, dtype=torch.float32)

    def select(self, rows: Tensor, same_sources: bool) -> None:
        if self.cache is not None:
            (self.cache.self_attention_cache if same_sources else self.cache).reorder_cache(rows)
        if not same_sources:
            self.mask, self.memory = self.mask[rows], self.memory[rows]
