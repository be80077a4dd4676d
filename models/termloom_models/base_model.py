"""Finding a pretrained translation model, and the prompt that it needs. It loads no weights."""

from dataclasses import dataclass
from typing import Self

from termloom_data.encoders.hub import ModelFolder, find_model, model_config
from termloom_data.errors import InputError
from termloom_data.text.languages import Languages, Locale
from termloom_models.prompts import NAMES_LANGUAGES, check_prompt, usual_prompt

_FAMILIES = ("t5", "mt5", "marian", NAMES_LANGUAGES)
"""The model types that we can run. They share sentencepiece's way of writing spaces."""


@dataclass(frozen=True)
class BaseModelSpec:
    """A pretrained model's folder, and the prompt that tells it which languages to translate."""

    folder: ModelFolder
    prompt: str
    tuning_version: int = 1
    """The version of the way that such a model is tuned. The cache reuses no model of another version."""

    @classmethod
    def find(
        cls,
        name: str,
        setting: str,
        languages: Languages,
        prompt: str | None = None,
        locales: tuple[str, str] | None = None,
    ) -> Self:
        """Find the model by its name or folder. `setting` is where the name was given, for error messages.

        `locales` are the two codes as the user wrote them, such as `zh-TW`, which choose a script or a region.
        """
        folder = find_model(name, setting)
        config = model_config(folder)
        family = config.get("model_type")
        if family not in _FAMILIES:
            raise InputError(
                f"{setting}: {name} is a {family} model. "
                f"Name an encoder-decoder of one of these families: {', '.join(_FAMILIES)}."
            )
        if prompt is None:
            source, target = (
                Locale.of(code)._replace(language=language)
                for code, language in zip(locales or ("", ""), languages.sides.values(), strict=True)
            )
            prompt = usual_prompt(folder, family, source, target)
        check_prompt(folder, family, prompt)
        original_t5 = family == "t5" and config.get(
            "scale_decoder_outputs", config.get("tie_word_embeddings", True)
        )
        return cls(folder, prompt, 1 if original_t5 else 2)

    def identity(self) -> dict[str, object]:
        version = {"tuning": self.tuning_version} if self.tuning_version > 1 else {}
        return {"model": self.folder.identity(), "prompt": self.prompt, **version}
