"""A pretrained model's tokenizer. One that `tokenizers` can run starts without transformers, which is slow."""

from abc import ABC, abstractmethod
from importlib.metadata import version
from pathlib import Path
from typing import Any

import tokenizers

from termloom_data.derived import derived_folder
from termloom_data.encoders.hub import quiet_transformers
from termloom_data.files import checksum, read_json, write_json
from termloom_models.vocab.vocabulary import SideName

_FACTS, _RUST = "facts.json", "tokenizer.json"


def _with_transformers(folder: Path) -> Any:
    from transformers import AutoTokenizer

    quiet_transformers()
    return AutoTokenizer.from_pretrained(folder)


def _export(folder: Path, out: Path) -> None:
    """Write the tokenizer as transformers sets it up, which may differ from the model's own `tokenizer.json`."""
    loaded = _with_transformers(folder)
    languages = getattr(loaded, "lang_token_to_id", {})  # M2M100's may be left out of the rest.
    facts = {
        "tokens": loaded.get_vocab() | languages,
        "target_tokens": getattr(loaded, "target_encoder", None),
        "special": sorted({*loaded.all_special_ids, *loaded.added_tokens_decoder, *languages.values()}),
        "names": [loaded.pad_token, loaded.eos_token, loaded.unk_token],
    }
    write_json(out / _FACTS, facts)
    if loaded.is_fast:
        loaded.backend_tokenizer.save(str(out / _RUST), pretty=False)


class Tokenizer(ABC):
    """The tokens of a model, by their text. `target_tokens` are the same object unless each side has a list."""

    def __init__(self, folder: Path, exported: Path) -> None:
        facts = read_json(exported / _FACTS)
        self._folder = folder
        self.tokens: dict[str, int] = facts["tokens"]
        self.target_tokens: dict[str, int] = facts["target_tokens"] or self.tokens
        self.special = set[int](facts["special"])
        self.pad, self.end, self.unknown = map(str, facts["names"])

    @abstractmethod
    def split(self, text: str, side: SideName) -> list[str]:
        """Return the text's pieces. Unknown text is a piece that is no token, and `</s>` is text too."""

    def save(self, folder: Path) -> None:
        _with_transformers(self._folder).save_pretrained(folder)


class RustTokenizer(Tokenizer):
    """The tokenizer of T5, mT5 and NLLB."""

    def __init__(self, folder: Path, exported: Path) -> None:
        super().__init__(folder, exported)
        self._rust = tokenizers.Tokenizer.from_file(str(exported / _RUST))
        self._rust.no_padding()
        self._rust.no_truncation()
        self._rust.encode_special_tokens = True
        # BPE writes `<unk>` for unknown text, which is then taken from its place in the normalised text.
        self._hides_unknown = isinstance(self._rust.model, tokenizers.models.BPE)

    def split(self, text: str, side: SideName) -> list[str]:
        if self._hides_unknown and self._rust.normalizer:
            text = self._rust.normalizer.normalize_str(text)
        encoding = self._rust.encode(text, add_special_tokens=False)
        if not self._hides_unknown:
            return encoding.tokens
        parts = zip(encoding.tokens, encoding.offsets, strict=True)
        return [text[start:end] if piece == self.unknown else piece for piece, (start, end) in parts]


class SentencePieceTokenizer(Tokenizer):
    """The tokenizer of Marian and M2M100, which transformers runs in Python."""

    def __init__(self, folder: Path, exported: Path) -> None:
        super().__init__(folder, exported)
        self._loaded = _with_transformers(folder)

    def split(self, text: str, side: SideName) -> list[str]:
        if side == "target" and hasattr(self._loaded, "spm_target"):  # Marian has a model for each side.
            return self._loaded.spm_target.encode(text, out_type=str)
        return self._loaded.tokenize(text, split_special_tokens=True)


def load_tokenizer(folder: Path) -> Tokenizer:
    files = sorted(path for path in folder.iterdir() if path.suffix in (".json", ".model", ".spm", ".txt"))
    inputs = [version("transformers"), {path.name: checksum(path) for path in files}]
    exported = derived_folder("tokenizers", inputs, lambda out: _export(folder, out))
    return (RustTokenizer if (exported / _RUST).exists() else SentencePieceTokenizer)(folder, exported)
