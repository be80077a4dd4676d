"""The presets: which models a machine can afford. The settings' own defaults are the `gpu` preset."""

import logging
from collections.abc import Mapping
from typing import Any

from termloom_data.errors import InputError

log = logging.getLogger("termloom")
_MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PRESETS: dict[str, dict[str, Any]] = {
    "gpu": {
        "annotate": {"pipelines": {"zh": "zh_core_web_lg", "en": "en_core_web_md", "de": "de_core_news_md"}},
    },
    "cpu": {
        "similarity": {"model": _MINILM, "min": 0.3, "min_quality": 0.5},
        "annotate": {"pipelines": {"zh": "zh_core_web_sm", "en": "en_core_web_sm", "de": "de_core_news_sm"}},
        "align": {
            "model": "google-bert/bert-base-multilingual-cased",
            "layer": 6,
            "method": "context",
            "threshold": 0.001,
        },
        "subwords": {"size": 8000},
        "train": {"network": "cpu"},
    },
}
QUALITIES = ("fast", "default", "accurate")
_MBERT_BEST_LAYER = 8


def choose_preset(name: str | None) -> str:
    """Return the named preset, or with no name the one that suits the hardware."""
    if name is None:
        from termloom_data.encoders.hardware import best_device

        name = "gpu" if best_device().type == "cuda" else "cpu"
        log.info("Using the %s preset, which suits this machine. --preset chooses another.", name)
    if name not in PRESETS:
        raise InputError(f"There is no preset {name!r}. Use {' or '.join(PRESETS)}.")
    return name


def overlay(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return nested settings with the changes merged in. A change wins over the base."""
    merged = dict(base)
    for name, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(base.get(name), Mapping)
        merged[name] = overlay(base[name], value) if nested else value
    return merged


def with_preset(preset: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings, with the preset's defaults for what they leave out.

    Some defaults follow from the settings. A `threshold` with no method selects `softmax`, and the papers' methods
    use mBERT's layer 8. The cosine alone decides if `similarity.min` is set without `min_quality`, or if the model
    is not the one that the quality score was fitted for.
    """
    defaults = PRESETS.get(preset, {})
    sections = {name: value for name, value in values.items() if isinstance(value, Mapping)}
    align, band = sections.get("align", {}), sections.get("similarity", {})
    if preset == "cpu":
        if (method := align.get("method", "softmax" if "threshold" in align else "context")) != "context":
            defaults = overlay(defaults, {"align": {"method": method, "layer": _MBERT_BEST_LAYER}})
        if "min_quality" not in band and ("min" in band or band.get("model", _MINILM) != _MINILM):
            defaults = overlay(defaults, {"similarity": {"min": 0.5, "min_quality": 0.0}})
    return overlay(defaults, values)


def align_quality(preset: str, quality: str | None) -> dict[str, Any]:
    """Return the settings under `align` that `--quality` stands for. `accurate` is also tuned on the corpus."""
    if quality not in (None, *QUALITIES):
        raise InputError(f"--quality: there is no setting {quality!r}. Use {', '.join(QUALITIES)}.")
    if quality == "fast":
        return {"model": _MINILM, "layer": 4, "method": "context"}
    if quality == "accurate":
        return {"method": "context"} | ({"layer": _MBERT_BEST_LAYER} if preset == "cpu" else {})
    return {}
