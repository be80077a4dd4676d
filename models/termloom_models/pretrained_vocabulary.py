"""A pretrained model's tokenizer, with our tags and the characters that it lacks (T5 has no `Ä` or `{`)."""

import string
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from termloom_data.encoders.hub import quiet_transformers
from termloom_data.terms.matcher import continues_word
from termloom_models.vocabulary import TAG_COUNT, Side

_SPACE = "▁"
_ALWAYS = string.ascii_letters + string.digits + string.punctuation


class PretrainedVocabulary:
    """Ids: the tokenizer's own, then the tags, then the added characters."""

    def __init__(self, folder: Path, prompt: str, added: str) -> None:
        from transformers import AutoTokenizer

        quiet_transformers()
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        self.prompt, self.added = prompt, added
        own = self._tokenizer.get_vocab()
        self.pretrained_size = max(own.values()) + 1
        self.tags: Sequence[int] = range(self.pretrained_size, self.pretrained_size + TAG_COUNT)
        self.size = self.pretrained_size + TAG_COUNT + len(added)
        self.pad: int = self._tokenizer.pad_token_id
        self.end: int = self._tokenizer.eos_token_id
        special = set(self._tokenizer.all_special_ids) | set(self._tokenizer.added_tokens_decoder)
        self.unspeakable: Sequence[int] = sorted((special | set(self.tags)) - {self.end})
        # Without the special tokens, `</s>` in a sentence is spelled out like any other text.
        self.ids: dict[str, int] = {piece: id_ for piece, id_ in own.items() if id_ not in special}
        self.ids |= {character: self.tags[-1] + 1 + index for index, character in enumerate(added)}
        self._pieces = {id_: piece for piece, id_ in self.ids.items()}
        self.spaced_target = True
        self.continuations = frozenset(id_ for id_, piece in self._pieces.items() if continues_word(piece))
        self._prompt_ids = self.encode(prompt.strip(), "source")

    @classmethod
    def covering(cls, folder: Path, prompt: str, texts: Iterable[str]) -> Self:
        """With every character of the texts, and all of ASCII."""
        characters = set(_ALWAYS).union(*map(set, texts))
        lacking = cls(folder, prompt, "").lacks(" ".join(sorted(characters)))
        return cls(folder, prompt, "".join(sorted(lacking)))

    def _split(self, text: str, side: Side) -> list[str]:
        """The tokenizer's pieces. One that it has no id for comes back as characters."""
        # Marian has a sentencepiece model for each side.
        separate = side == "target" and hasattr(self._tokenizer, "spm_target")
        if separate:
            pieces = self._tokenizer.spm_target.encode(text, out_type=str)
        else:
            pieces = self._tokenizer.tokenize(text, split_special_tokens=True)
        return [part for piece in pieces for part in ([piece] if piece in self.ids else piece)]

    def encode(self, text: str, side: Side, joined: bool = False) -> list[int]:
        pieces = self._split(text, side) if text else []
        if joined and pieces and pieces[0].startswith(_SPACE):
            bare = pieces[0][1:]
            spelled = list(bare) if side == "target" or not bare else pieces[:1]  # A target gains no space.
            pieces[:1] = [bare] if bare in self.ids else spelled
        return [self.ids.get(piece, self._tokenizer.unk_token_id) for piece in pieces]

    def frame(self, ids: list[int]) -> list[int]:
        return [*self._prompt_ids, *ids, self.end]

    def decode(self, ids: Sequence[int]) -> str:
        text = "".join(self._pieces.get(id_, "") for id_ in ids)
        return unicodedata.normalize("NFC", text.replace(_SPACE, " ").strip())

    def lacks(self, text: str) -> set[str]:
        return {piece for piece in self._split(text, "source") if piece not in self.ids}

    def save(self, folder: Path) -> None:
        self._tokenizer.save_pretrained(folder)
