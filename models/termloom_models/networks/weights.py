"""Loading and storing a pretrained model's weights, and resizing its embedding tables."""

import inspect
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import nn

from termloom_data.encoders.hub import quiet_transformers
from termloom_data.files import atomic_path, read_json

_DROPOUT_NAMES = ("dropout_rate", "dropout", "attention_dropout", "activation_dropout")
_LAYER_DROP_NAMES = ("encoder_layerdrop", "decoder_layerdrop")


def _some_of(names: Iterable[str]) -> str:
    first, *others = sorted(names)
    return f"{first} and {len(others)} more" if others else first


def _borrowed_table(folder: Path, model: Any) -> set[str]:
    """Return the name of a table that the files lack, and in whose place transformers has put the other one.

    transformers 5 ties the output layer of any T5 to its embeddings, whatever the model's settings say.
    """
    tied = model.get_output_embeddings().weight is model.get_input_embeddings().weight
    if not (tied and model.config.is_encoder_decoder) or read_json(folder / "config.json").get(
        "tie_word_embeddings", True
    ):
        return set()
    stored = set()
    for path in folder.glob("*.safetensors"):
        with safe_open(path, "pt") as file:
            stored.update(file.keys())
    return {"shared.weight", "lm_head.weight"} - stored


def load_weights(
    folder: Path, dropout: float, kind: str = "AutoModelForSeq2SeqLM", dtype: torch.dtype = torch.float32
) -> Any:
    """Load a model of a kind. Raise `ValueError` if a weight is missing, where transformers would make it up."""
    import transformers

    quiet_transformers()
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    rates = dict.fromkeys(_DROPOUT_NAMES, dropout) | dict.fromkeys(_LAYER_DROP_NAMES, 0.0)
    config.update({name: rate for name, rate in rates.items() if hasattr(config, name)})
    model, report = getattr(transformers, kind).from_pretrained(
        folder,
        config=config,
        dtype=dtype,
        use_safetensors=True,
        trust_remote_code=False,
        output_loading_info=True,
        ignore_mismatched_sizes=True,  # Its error would point to a report that we have silenced.
    )
    if missing := {*report["missing_keys"], *_borrowed_table(folder, model)}:
        raise ValueError(f"its weights lack {_some_of(missing)}")
    if misshapen := [name for name, *_ in report["mismatched_keys"]]:
        raise ValueError(f"config.json gives another shape for {_some_of(misshapen)}")
    for name, weight in model.named_parameters():
        if ".embed_positions." in name:  # Marian's sinusoids are never saved, so training must not change them.
            weight.requires_grad_(False)
    return model


def store_in_half_precision(folder: Path) -> None:
    """Rewrite a folder's fp32 weights in fp16, but for a tensor that is out of its range. They are loaded as fp32.

    This rounds eight times less than bf16, in which a GPU computes, and far less than a processor's int8.
    """
    for path in folder.glob("*.safetensors"):
        weights = load_file(path)
        for name, weight in weights.items():
            if weight.dtype == torch.float32 and (half := weight.half()).isfinite().all():
                weights[name] = half
        with atomic_path(path) as draft:
            save_file(weights, draft, {"format": "pt"})
            draft.chmod(path.stat().st_mode)  # safetensors writes a file that only its owner can read.


def cache_name(model: Any) -> str:
    """Return the name of the model's cache, which transformers renamed within the versions that we take."""
    return "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"


@torch.no_grad()
def resize_tables(model: Any, known: int, size: int) -> None:
    """Give each embedding table and the output layer `size` rows: their first `known` ones, and then random ones.

    The tables that were one stay one, and the others stay apart. transformers' own resizing would tie them all.
    """
    layers = [
        layer for name, layer in model.named_modules() if name.endswith(("shared", "embed_tokens", "lm_head"))
    ]
    for table in dict.fromkeys(layer.weight for layer in layers):
        kept = table[:known]
        noise = torch.randn(size - len(kept), table.shape[1], device=table.device)
        table.data = torch.cat([kept, kept.mean(dim=0) + kept.std(dim=0) * noise / 2])
    for layer in layers:
        setattr(layer, "out_features" if isinstance(layer, nn.Linear) else "num_embeddings", size)
    model.config.vocab_size = size
    if model.config.model_type == "marian":
        bias = model.final_logits_bias[:, :known]
        model.final_logits_bias = nn.functional.pad(bias, (0, size - bias.shape[1]))
        model.config.decoder_vocab_size = size
