"""A pretrained model's tokenizer, with our tags and the characters that it lacks (T5 has no `Ä` or `{`)."""

import string
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import regex

from termloom_data.encoders.hub import quiet_transformers
from termloom_data.errors import InputError
from termloom_data.files import read_json
from termloom_data.text.tokens import continues_word
from termloom_models.base_model import NAMES_LANGUAGES
from termloom_models.vocab.vocabulary import SPACE, TAG_COUNT, UNKNOWN, SideName

_TYPOGRAPHY = regex.compile(r"[\p{P}\s\xad\uff01-\uffef]")
"""The characters that the tokenizer may normalise, because a translation has its own typography."""
_ASCII = string.ascii_letters + string.digits + string.punctuation


class PretrainedVocabulary:
    """A Hugging Face tokenizer as a `Vocabulary`.

    The ids are those of the tokenizer, then the tags, then the `added` characters. Only tuning adds the last two.
    For NLLB and M2M100 the `prompt` is two tokens: the source's language and the target's.
    """

    def __init__(self, folder: Path, prompt: str, added: str, tuned: bool = True) -> None:
        from transformers import AutoTokenizer

        quiet_transformers()
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        self.prompt, self.added = prompt, added
        language_tokens = getattr(self._tokenizer, "lang_token_to_id", {})  # M2M100's may be left out of the rest.
        tokens = self._tokenizer.get_vocab() | language_tokens
        self.pretrained_size = max(tokens.values()) + 1
        self.tags: Sequence[int] = range(self.pretrained_size, self.pretrained_size + TAG_COUNT * tuned)
        self.size = self.pretrained_size + len(self.tags) + len(added)
        self.pad: int = self._tokenizer.pad_token_id
        self.end: int = self._tokenizer.eos_token_id
        self.unknown: int = self._tokenizer.unk_token_id
        special = {
            *self._tokenizer.all_special_ids,
            *self._tokenizer.added_tokens_decoder,
            *language_tokens.values(),
        }
        # T5 learned to write `Ä` and `Ö` as unknown, and would otherwise have to avoid every word that has one.
        speakable = {self.end} if tuned else {self.end, self.unknown}
        config = read_json(folder / "config.json")
        unused = range(self.size, 0 if tuned else config["vocab_size"])
        self.unspeakable: Sequence[int] = sorted({*special, *self.tags, *unused} - speakable)
        # Without the special tokens, `</s>` in a sentence is spelled out like any other text.
        self.ids: dict[str, int] = {piece: id_ for piece, id_ in tokens.items() if id_ not in special}
        self.ids |= {character: self.tags[-1] + 1 + index for index, character in enumerate(added)}
        self._pieces = {id_: piece for piece, id_ in self.ids.items()} | {self.unknown: UNKNOWN}
        self._spellable: dict[str, bool] = {}
        self.spaced_target = True
        self.continuations = frozenset(
            id_ for id_, piece in self._pieces.items() if id_ == self.unknown or continues_word(piece)
        )
        self.lead: list[int] = []
        """The ids that the decoder reads after its start token: the target's language, if the model names it."""
        if config.get("model_type") == NAMES_LANGUAGES:
            names = prompt.split()
            if len(names) != 2 or not all(tokens.get(name) in special for name in names):
                raise InputError(
                    f"The model in {folder} lacks one of the languages {prompt!r}. Give its tokens for the source "
                    "and the target as the prompt, such as `eng_Latn deu_Latn` or `__en__ __de__`."
                )
            self._prompt_ids, self.lead = [tokens[names[0]]], [tokens[names[1]]]
        else:
            self._prompt_ids = self.encode(prompt.strip(), "source")

    @classmethod
    def covering(cls, folder: Path, prompt: str, texts: Iterable[str]) -> Self:
        """Load the tokenizer, and add the characters of ASCII and of the texts that it lacks."""
        characters = set(_ASCII).union(*map(set, texts))
        plain = cls(folder, prompt, "")
        lacking = {
            piece for piece in plain._split(" ".join(sorted(characters)), "source") if piece not in plain.ids
        }
        return cls(folder, prompt, "".join(sorted(lacking)))

    def _split(self, text: str, side: SideName) -> list[str]:
        """Split the text into the tokenizer's pieces. A piece that has no id is split into characters."""
        if side == "target" and hasattr(self._tokenizer, "spm_target"):  # Marian has a model for each side.
            pieces = self._tokenizer.spm_target.encode(text, out_type=str)
        else:
            pieces = self._tokenizer.tokenize(text, split_special_tokens=True)
        return [part for piece in pieces for part in ([piece] if piece in self.ids else piece)]

    def encode(self, text: str, side: SideName, joined: bool = False) -> list[int]:
        pieces = self._split(text, side) if text else []
        if joined and pieces and pieces[0].startswith(SPACE):
            bare = pieces[0][1:]
            spelled = list(bare) if side == "target" or not bare else pieces[:1]  # A target gains no space.
            pieces[:1] = [bare] if bare in self.ids else spelled
        return [self.ids.get(piece, self.unknown) for piece in pieces]

    def frame(self, ids: list[int]) -> list[int]:
        return [*self._prompt_ids, *ids, self.end]

    def decode(self, ids: Sequence[int]) -> str:
        text = "".join(self._pieces.get(id_, "") for id_ in ids)
        return unicodedata.normalize("NFC", text.replace(SPACE, " ").strip())

    def _can_spell(self, character: str) -> bool:
        pieces = self._split(f"a{character}a", "source")
        kept = "".join(pieces).replace(SPACE, " ").strip() == f"a{character}a"
        return (kept or bool(_TYPOGRAPHY.match(character))) and set(pieces) - {"a", SPACE} <= self.ids.keys()

    def lacks(self, text: str) -> set[str]:
        """Return the characters that the tokenizer can't encode or would change, as it makes `TM` of `™`."""
        self._spellable |= {new: self._can_spell(new) for new in set(text) - self._spellable.keys()}
        return {character for character in set(text) if not self._spellable[character]}

    def save(self, folder: Path) -> None:
        self._tokenizer.save_pretrained(folder)
