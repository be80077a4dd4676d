"""Joint sentencepiece BPE that gives any text back unchanged."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Self

import regex
import sentencepiece

from termloom_data.morphology import morphology_of
from termloom_data.text.languages import Languages
from termloom_data.text.tokens import continues_word
from termloom_models.vocab.settings import SubwordSettings
from termloom_models.vocab.vocabulary import TAG_COUNT, Side

VERSION = 1
_FILE = "subwords.model"
_SPACE = "▁"
_RESERVED = 3 + TAG_COUNT + 256  # Padding, unknown and end; the tags; the bytes.


def _stretches(text: str, language: str, segment: bool, joined: bool = False) -> list[str]:
    """The parts that no subword may span. Joined again, they are the text, with a space before a first word."""
    if morphology_of(language).spaced and not joined and text:
        text = f" {text}"
    return morphology_of(language).segment(text) if segment else [text]


class Subwords:
    def __init__(self, proto: bytes, languages: Languages, segment_chinese: bool) -> None:
        self._proto = proto
        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=proto)
        self.languages = languages
        self.segment = segment_chinese
        self.size: int = self._pieces.get_piece_size()
        self.pad, unknown, self.end = 0, 1, 2
        self.tags: Sequence[int] = range(3, 3 + TAG_COUNT)
        self.unspeakable: Sequence[int] = [self.pad, unknown, *self.tags]
        self.spaced_target = morphology_of(languages.target).spaced
        # sentencepiece writes a space as this character, so a real one has to travel as bytes.
        self._real_space_mark = [self._pieces.piece_to_id(f"<0x{byte:02X}>") for byte in _SPACE.encode()]

    @cached_property
    def continuations(self) -> frozenset[int]:
        def continues(id_: int) -> bool:
            piece = self._pieces.id_to_piece(id_)
            if not self._pieces.is_byte(id_):
                return not self._pieces.is_control(id_) and continues_word(piece)
            byte = int(piece[1:-1], 16)  # A character of two bytes is most often a letter of an alphabet.
            return continues_word(chr(byte)) if byte < 0x80 else 0xC3 <= byte < 0xE0

        return frozenset(filter(continues, range(self.size)))

    @classmethod
    def learn(cls, pairs: Iterable[tuple[str, str]], languages: Languages, settings: SubwordSettings) -> Self:
        texts = [
            stretch
            for pair in pairs
            for text, language in zip(pair, languages.sides.values(), strict=True)
            for stretch in _stretches(text, language, settings.segment_chinese)
            if stretch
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
        (folder / _FILE).write_bytes(self._proto)

    def encode(self, text: str, side: Side, joined: bool = False) -> list[int]:
        ids: list[int] = []
        for stretch in _stretches(text, self.languages.sides[side], self.segment, joined):
            for index, part in enumerate(stretch.split(_SPACE)):
                ids += self._real_space_mark * bool(index) + self._pieces.encode(part)
        return ids

    def frame(self, ids: list[int]) -> list[int]:
        return [*ids, self.end]

    def _bytes(self, id_: int) -> bytes:
        piece = self._pieces.id_to_piece(id_)
        if self._pieces.is_byte(id_):
            return bytes([int(piece[1:-1], 16)])
        return b"" if self._pieces.is_control(id_) else piece.replace(_SPACE, " ").encode()

    def offsets(self, text: str, ids: Sequence[int]) -> list[tuple[int, int]]:
        """The characters of each of a text's subwords."""
        characters = [at for at, character in enumerate(text) for _ in character.encode()]
        ends = list(accumulate(len(self._bytes(id_)) for id_ in ids))
        characters[:0] = [0] * (max(ends, default=0) - len(characters))  # The space before the first word.
        return [(characters[start], characters[end - 1] + 1) for start, end in pairwise([0, *ends])]

    def decode(self, ids: Sequence[int]) -> str:
        text = b"".join(map(self._bytes, ids)).decode(errors="replace")
        return text if not morphology_of(self.languages.target).spaced else text.removeprefix(" ")

    def lacks(self, text: str) -> set[str]:
        return set()
