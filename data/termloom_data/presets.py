"""The presets: which models a machine can afford. The settings' own defaults are the `gpu` preset."""

import logging
from collections.abc import Mapping
from typing import Any

from termloom_data.errors import InputError

log = logging.getLogger("termloom")
PRESETS: dict[str, dict[str, Any]] = {
    "gpu": {
        "annotate": {"pipelines": {"zh": "zh_core_web_lg", "en": "en_core_web_md", "de": "de_core_news_md"}},
    },
    "cpu": {
        "similarity": {"model": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "min": 0.5},
        "annotate": {"pipelines": {"zh": "zh_core_web_sm", "en": "en_core_web_sm", "de": "de_core_news_sm"}},
        "align": {"model": "google-bert/bert-base-multilingual-cased", "layer": 8, "threshold": 0.001},
        "subwords": {"size": 8000},
        "train": {"network": "cpu"},
    },
}


def choose_preset(name: str | None) -> str:
    """The named preset, or the one that the hardware suits."""
    if name is None:
        from termloom_data.encoders.hardware import best_device

        name = "gpu" if best_device().type == "cuda" else "cpu"
        log.info("Using the %s preset, which suits this machine. --preset chooses another.", name)
    if name not in PRESETS:
        raise InputError(f"There is no preset {name!r}. Use {' or '.join(PRESETS)}.")
    return name


def overlay(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Nested settings with the changes laid over them."""
    merged = dict(base)
    for name, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(base.get(name), Mapping)
        merged[name] = overlay(base[name], value) if nested else value
    return merged
