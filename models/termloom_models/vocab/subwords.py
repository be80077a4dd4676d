"""Our vocabulary: one sentencepiece BPE for both languages, which gives any text back unchanged."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Self

import regex
import sentencepiece

from termloom_data.morphology import Morphology, morphology_of
from termloom_data.text.languages import Languages
from termloom_data.text.tokens import continues_word
from termloom_models.vocab.settings import SubwordSettings
from termloom_models.vocab.vocabulary import SPACE, TAG_COUNT, SideName

VERSION = 1
_FILE = "subwords.model"
_RESERVED = 3 + TAG_COUNT + 256  # Padding, unknown and end; the tags; the bytes.


def _chunks(text: str, morphology: Morphology, segment: bool, joined: bool = False) -> list[str]:
    """Split the text at the borders that no subword may cross, and put a space before its first word."""
    if morphology.spaced and not joined and text:
        text = f" {text}"
    return morphology.segment(text) if segment else [text]


class Subwords:
    def __init__(self, proto: bytes, languages: Languages, segment_chinese: bool) -> None:
        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=proto)
        self.languages = languages
        self.segment = segment_chinese
        self.size: int = self._pieces.get_piece_size()
        self.pad, unknown, self.end = 0, 1, 2
        self.tags: Sequence[int] = range(3, 3 + TAG_COUNT)
        self.unspeakable: Sequence[int] = [self.pad, unknown, *self.tags]
        self.spaced_target = morphology_of(languages.target).spaced
        self.term_side: SideName = "target"
        # sentencepiece would decode a `▁` of the text as a space, so that character is encoded as bytes.
        self._space_mark_bytes = [self._pieces.piece_to_id(f"<0x{byte:02X}>") for byte in SPACE.encode()]

    @cached_property
    def continuations(self) -> frozenset[int]:
        def continues(id_: int) -> bool:
            spelled = self._bytes(id_)
            if self._pieces.is_byte(id_) and not spelled.isascii():
                return 0xC3 <= spelled[0] < 0xE0  # These start a character of two bytes, most often a letter.
            return continues_word(spelled.decode())

        return frozenset(filter(continues, range(self.size)))

    @classmethod
    def learn(cls, pairs: Iterable[tuple[str, str]], languages: Languages, settings: SubwordSettings) -> Self:
        texts = [
            chunk
            for pair in pairs
            for text, language in zip(pair, languages.sides.values(), strict=True)
            for chunk in _chunks(text, morphology_of(language), settings.segment_chinese)
            if chunk
        ]
        # sentencepiece fails if the characters alone exceed the size. The rarest are left to the bytes.
        counts = Counter(character for text in texts for character in text)
        room = max((settings.size - _RESERVED) * 2 // 3, 2)
        common = {character for character, count in counts.most_common(room) if count > 1} | {" "}
        if rare := counts.keys() - common:
            splitter = regex.compile(f"[{''.join(map(regex.escape, sorted(rare)))}]")
            texts = [part for text in texts for part in splitter.split(text) if part] or [" "]
        proto = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts),
            model_writer=proto,
            model_type="bpe",
            vocab_size=settings.size,
            hard_vocab_limit=False,
            character_coverage=1.0,
            byte_fallback=True,
            normalization_rule_name="identity",  # NFKC would turn Chinese punctuation into ASCII.
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            max_sentence_length=1 << 20,
            pad_id=0,
            unk_id=1,
            eos_id=2,
            bos_id=-1,
            control_symbols=[f"<tag{number}>" for number in range(TAG_COUNT)],
            minloglevel=2,
        )
        return cls(proto.getvalue(), languages, settings.segment_chinese)

    @classmethod
    def load(cls, folder: Path, languages: Languages, segment_chinese: bool) -> Self:
        return cls((folder / _FILE).read_bytes(), languages, segment_chinese)

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_bytes(self._pieces.serialized_model_proto())

    def encode(self, text: str, side: SideName, joined: bool = False) -> list[int]:
        ids: list[int] = []
        for chunk in _chunks(text, morphology_of(self.languages.sides[side]), self.segment, joined):
            for index, part in enumerate(chunk.split(SPACE)):
                ids += self._space_mark_bytes * bool(index) + self._pieces.encode(part)
        return ids

    def frame(self, ids: list[int]) -> list[int]:
        return [*ids, self.end]

    def _bytes(self, id_: int) -> bytes:
        piece = self._pieces.id_to_piece(id_)
        if self._pieces.is_byte(id_):
            return bytes([int(piece[1:-1], 16)])
        return b"" if self._pieces.is_control(id_) else piece.replace(SPACE, " ").encode()

    def offsets(self, text: str, ids: Sequence[int]) -> list[tuple[int, int]]:
        """Return the span of characters that each of a text's subwords covers."""
        characters = [index for index, character in enumerate(text) for _ in character.encode()]  # One a byte.
        ends = list(accumulate(len(self._bytes(id_)) for id_ in ids))
        characters[:0] = [0] * (max(ends, default=0) - len(characters))  # The space before the first word.
        return [(characters[start], characters[end - 1] + 1) for start, end in pairwise([0, *ends])]

    def decode(self, ids: Sequence[int]) -> str:
        text = b"".join(map(self._bytes, ids)).decode(errors="replace")
        return text.removeprefix(" ") if self.spaced_target else text

    def lacks(self, text: str, side: SideName = "source") -> set[str]:
        return set()
