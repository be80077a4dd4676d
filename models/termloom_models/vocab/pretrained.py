"""A pretrained model's tokenizer, with our tags and the characters that it lacks (T5 has no `Ä` or `{`)."""

import string
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import regex

from termloom_data.errors import InputError
from termloom_data.files import read_json
from termloom_data.text.tokens import continues_word
from termloom_models.prompts import NAMES_LANGUAGES
from termloom_models.vocab.tokenizer import RustTokenizer, load_tokenizer
from termloom_models.vocab.vocabulary import SPACE, TAG_COUNT, UNKNOWN, SideName

_TYPOGRAPHY = regex.compile(r"[\p{P}\s\xad\uff01-\uffef]")
"""The characters that the tokenizer may normalise, because a translation has its own typography."""
_ASCII = string.ascii_letters + string.digits + string.punctuation
_PLAIN_MARKS = dict.fromkeys("“”„«»", '"') | dict.fromkeys("‘’‚", "'") | dict.fromkeys("–—", "-")
"""The marks that NLLB's training text had in the place of typographic ones."""


class PretrainedVocabulary:
    """A Hugging Face tokenizer as a `Vocabulary`.

    The ids are those of the tokenizer, then the tags, then the `added` characters. Only tuning adds the last two.
    `ids` are the target's, and `source_ids` differ from them only in a Marian model with separate vocabularies.
    For NLLB and M2M100 the `prompt` is two tokens: the source's language and the target's.
    """

    def __init__(self, folder: Path, prompt: str, added: str, tuned: bool = True) -> None:
        self._tokenizer = tokenizer = load_tokenizer(folder)
        self.prompt, self.added = prompt, added
        tokens, target_tokens, special = tokenizer.tokens, tokenizer.target_tokens, tokenizer.special
        self.term_side: SideName = "target" if target_tokens is tokens else "source"
        self.pretrained_size = max(*tokens.values(), *target_tokens.values()) + 1
        self.tags: Sequence[int] = range(self.pretrained_size, self.pretrained_size + TAG_COUNT * tuned)
        self.size = self.pretrained_size + len(self.tags) + len(added)
        self.pad, self.end, self.unknown = (
            tokens[name] for name in (tokenizer.pad, tokenizer.end, tokenizer.unknown)
        )
        if any(target_tokens.get(name) != tokens[name] for name in (tokenizer.end, tokenizer.unknown)):
            raise ValueError("its two vocabularies give the end token or the unknown token different ids")
        added_ids = {character: id_ for id_, character in enumerate(added, self.size - len(added))}

        def text_ids(tokens: dict[str, int]) -> dict[str, int]:
            """Leave out the special tokens, so that `</s>` in a sentence is spelled out like any other text."""
            left_out = {*special, tokens.get(tokenizer.pad)}
            return added_ids | {piece: id_ for piece, id_ in tokens.items() if id_ not in left_out}

        self.source_ids = text_ids(tokens)
        self.ids = self.source_ids if target_tokens is tokens else text_ids(target_tokens)
        config = read_json(folder / "config.json")
        shared = config.get("share_encoder_decoder_embeddings", True)
        rows = self.size if tuned else config["vocab_size" if shared else "decoder_vocab_size"]
        # T5 learned to write `Ä` and `Ö` as unknown, and would otherwise have to avoid every word that has one.
        speakable = {*self.ids.values(), self.end, *(() if tuned else [self.unknown])}
        self.unspeakable: Sequence[int] = [id_ for id_ in range(rows) if id_ not in speakable]
        self._pieces = {id_: piece for piece, id_ in self.ids.items()} | {self.unknown: UNKNOWN}
        self._spellable: dict[tuple[str, SideName], bool] = {}
        is_nllb = config.get("model_type") == NAMES_LANGUAGES and isinstance(tokenizer, RustTokenizer)
        self.plain_marks = {mark: plain for mark, plain in _PLAIN_MARKS.items() if is_nllb and mark not in tokens}
        """The marks that a source gets in the place of those that the tokenizer lacks."""
        self.spaced_target = True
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

    @cached_property
    def continuations(self) -> frozenset[int]:
        return frozenset(
            id_ for id_, piece in self._pieces.items() if id_ == self.unknown or continues_word(piece)
        )

    @classmethod
    def covering(cls, folder: Path, prompt: str, pairs: Iterable[tuple[str, str]]) -> Self:
        """Load the tokenizer, and add the characters of ASCII and of the sentence pairs that it lacks."""
        sources, targets = set(_ASCII), set(_ASCII)
        for source, target in pairs:
            sources.update(source)
            targets.update(target)
        plain = cls(folder, prompt, "")
        # The encoder also reads the translations of terms.
        sides: dict[SideName, set[str]] = {"source": sources | targets, "target": targets}
        lacking = {
            piece
            for side, characters in sides.items()
            for piece in plain._split(" ".join(sorted(characters)), side)
            if piece not in plain._ids_of(side)
        }
        return cls(folder, prompt, "".join(sorted(lacking)))

    def _ids_of(self, side: SideName) -> dict[str, int]:
        return self.source_ids if side == "source" else self.ids

    def _split(self, text: str, side: SideName) -> list[str]:
        """Split the text into the tokenizer's pieces. A piece that has no id is split into characters."""
        if self.plain_marks and side == "source":
            text = text.translate(str.maketrans(self.plain_marks))
        pieces = self._tokenizer.split(text, side)
        ids = self._ids_of(side)
        return [part for piece in pieces for part in ([piece] if piece in ids else piece)]

    def encode(self, text: str, side: SideName, joined: bool = False) -> list[int]:
        pieces, ids = self._split(text, side) if text else [], self._ids_of(side)
        if joined and pieces and pieces[0].startswith(SPACE):
            bare = pieces[0][1:]
            spelled = list(bare) if side == "target" or not bare else pieces[:1]  # A target gains no space.
            pieces[:1] = [bare] if bare in ids else spelled
        return [ids.get(piece, self.unknown) for piece in pieces]

    def frame(self, ids: list[int]) -> list[int]:
        return [*self._prompt_ids, *ids, self.end]

    def decode(self, ids: Sequence[int]) -> str:
        text = "".join(self._pieces.get(id_, "") for id_ in ids)
        return unicodedata.normalize("NFC", text.replace(SPACE, " ").strip())

    def _can_spell(self, character: str, side: SideName) -> bool:
        if (character, side) not in self._spellable:
            pieces = self._split(f"a{character}a", side)
            kept = "".join(pieces).replace(SPACE, " ").strip() == f"a{character}a"
            known = set(pieces) - {"a", SPACE} <= self._ids_of(side).keys()
            self._spellable[character, side] = known and (kept or bool(_TYPOGRAPHY.match(character)))
        return self._spellable[character, side]

    def lacks(self, text: str, side: SideName = "source") -> set[str]:
        """Return the characters that the tokenizer can't encode or would change, as it makes `TM` of `™`."""
        return {character for character in set(text) if not self._can_spell(character, side)}

    def save(self, folder: Path) -> None:
        self._tokenizer.save(folder)
