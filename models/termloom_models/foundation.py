"""Finding a pretrained translation model, and the prompt that it needs. It loads no weights."""

from dataclasses import dataclass
from typing import Self

from termloom_data.encoders.hub import ModelFolder, find_model, model_config
from termloom_data.errors import InputError
from termloom_data.languages import NAMES, Languages
from termloom_models.settings import TrainSettings

_FAMILIES = ("t5", "mt5", "marian")
"""They share sentencepiece's way of writing spaces, and need no language token."""


@dataclass(frozen=True)
class Foundation:
    folder: ModelFolder
    prompt: str

    @classmethod
    def of(cls, settings: TrainSettings, languages: Languages) -> Self | None:
        if not settings.pretrained:
            return None
        folder = find_model(settings.pretrained, "train.pretrained")
        config = model_config(folder)
        if config.get("model_type") not in _FAMILIES:
            raise InputError(
                f"train.pretrained: {settings.pretrained} is a {config.get('model_type')} model. "
                f"Name an encoder-decoder of one of these families: {', '.join(_FAMILIES)}."
            )
        if settings.prompt is not None or config["model_type"] == "marian":
            return cls(folder, settings.prompt or "")
        source, target = (NAMES.get(code, code) for code in (languages.source, languages.target))
        return cls(folder, f"translate {source} to {target}:")

    def identity(self) -> dict[str, object]:
        return {"model": self.folder.identity(), "prompt": self.prompt}
