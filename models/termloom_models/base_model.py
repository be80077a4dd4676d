"""Finding a pretrained translation model, and the prompt that it needs. It loads no weights."""

from dataclasses import dataclass
from typing import Self

from termloom_data.encoders.hub import ModelFolder, find_model, loading, model_config
from termloom_data.errors import InputError
from termloom_data.files import read_json
from termloom_data.text.languages import NAMES, Languages

NAMES_LANGUAGES = "m2m_100"
"""The type of NLLB and M2M100, which read a token for each side's language."""
_FAMILIES = ("t5", "mt5", "marian", NAMES_LANGUAGES)
"""The model types that we can run. They share sentencepiece's way of writing spaces."""
_FLORES = {"ar": "arb", "az": "azj", "fa": "pes", "lv": "lvs", "mn": "khk", "ms": "zsm", "ne": "npi", "no": "nob",
           "ps": "pbt", "sq": "als", "sw": "swh", "tl": "tgl", "uz": "uzn"}  # fmt: skip
"""NLLB's codes for the languages of which it names one variety."""


def _nllb_token(code: str) -> str:
    from langcodes import Language

    language = Language.get(code, normalize=False)
    return f"{_FLORES.get(code) or language.to_alpha3()}_{language.maximize().script}".replace("_Kore", "_Hang")


def _usual_prompt(folder: ModelFolder, family: object, languages: Languages) -> str:
    codes = languages.source, languages.target
    if family == "marian":
        return ""
    if family != NAMES_LANGUAGES:
        return "translate {} to {}:".format(*(NAMES.get(code, code) for code in codes))
    with loading(folder):
        nllb = "nllb" in str(read_json(folder.path / "tokenizer_config.json").get("tokenizer_class")).lower()
        return " ".join(_nllb_token(code) if nllb else f"__{code}__" for code in codes)


@dataclass(frozen=True)
class BaseModelSpec:
    """A pretrained model's folder, and the prompt that tells it which languages to translate."""

    folder: ModelFolder
    prompt: str

    @classmethod
    def find(cls, name: str, setting: str, languages: Languages, prompt: str | None = None) -> Self:
        """Find the model by its name or folder. `setting` is where the name was given, for error messages."""
        folder = find_model(name, setting)
        family = model_config(folder).get("model_type")
        if family not in _FAMILIES:
            raise InputError(
                f"{setting}: {name} is a {family} model. "
                f"Name an encoder-decoder of one of these families: {', '.join(_FAMILIES)}."
            )
        return cls(folder, _usual_prompt(folder, family, languages) if prompt is None else prompt)

    def identity(self) -> dict[str, object]:
        return {"model": self.folder.identity(), "prompt": self.prompt}
