"""The presets: which models a machine can afford. What a preset leaves out has the papers' values."""

import logging
from collections.abc import Mapping
from typing import Any

from termloom_data.errors import InputError

log = logging.getLogger("termloom")
LABSE = "sentence-transformers/LaBSE"
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_ENCODERS = {
    "similarity": {"model": LABSE, "min": 0.3, "min_quality": 0.5},
    "align": {"model": LABSE, "layer": 5, "method": "context"},
}
PRESETS: dict[str, dict[str, Any]] = {
    "gpu": {
        **_ENCODERS,
        "annotate": {"pipelines": {"zh": "zh_core_web_lg", "en": "en_core_web_md", "de": "de_core_news_md"}},
    },
    "cpu": {
        **_ENCODERS,
        "annotate": {"pipelines": {"zh": "zh_core_web_sm", "en": "en_core_web_sm", "de": "de_core_news_sm"}},
        "subwords": {"size": 8000},
        "train": {"network": "cpu"},
    },
}
SHALLOW_ALIGNER: dict[str, Any] = {"method": "shallow", "layer": 3, "confidence": 0.6}
QUALITIES = ("fast", "default", "accurate")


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


def _similarity_defaults(preset: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Let the cosine alone decide if only `min` is set, or if no quality score was fitted for the model."""
    if "min_quality" in given or ("min" not in given and given.get("model", LABSE) in (LABSE, MINILM)):
        return {}
    return {"min": 0.5 if preset == "cpu" else 0.7, "min_quality": 0.0}


def _align_defaults(preset: str, given: Mapping[str, Any], tunes: bool) -> dict[str, Any]:
    """Return the method, the layer and the thresholds that suit the given settings.

    A `threshold` with no method selects `softmax`. With LaBSE, the papers' methods have AccAlign's settings. The
    `cpu` preset gives any other model the settings that suit mBERT.
    """
    method = given.get("method", "softmax" if "threshold" in given else "context")
    if given.get("model", LABSE) == LABSE:
        if method == "shallow":
            return dict(SHALLOW_ALIGNER)
        return {"confidence": 0.6} if method == "context" else {"method": method, "layer": 6}
    if preset == "cpu":
        return {"method": method, "layer": 6 if method == "context" and not tunes else 8, "threshold": 0.001}
    return {"method": method, "layer": 6}


def with_preset(preset: str, values: Mapping[str, Any], tunes: bool = False) -> dict[str, Any]:
    """Return the settings, with the preset's defaults for what they leave out.

    Some defaults follow from the settings, and from whether `--quality` `tunes` the aligner.
    """
    sections = {name: value for name, value in values.items() if isinstance(value, Mapping)}
    following = {
        "similarity": _similarity_defaults(preset, sections.get("similarity", {})),
        "align": _align_defaults(preset, sections.get("align", {}), tunes),
    }
    return overlay(overlay(PRESETS.get(preset, {}), following), values)


def align_quality(quality: str | None) -> dict[str, Any]:
    """Return the settings under `align` that `--quality` stands for. `accurate` is also tuned on the corpus."""
    if quality not in (None, *QUALITIES):
        raise InputError(f"--quality: there is no setting {quality!r}. Use {', '.join(QUALITIES)}.")
    if quality == "fast":
        return {"model": MINILM, "layer": 4, "method": "context"}
    return {"method": "context"} if quality == "accurate" else {}
