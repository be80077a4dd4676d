"""Encoding sentences that are already split into words, whatever their length."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import torch

from termloom_data.encoders.states import Encoder, SentenceIds


class EncodedWords(NamedTuple):
    """A sentence's words, and the encoder's states [layers, subwords, width] for them."""

    words: Sequence[str]
    states: torch.Tensor
    word_numbers: list[int]
    """The word that each subword belongs to."""


def windows(length: int, width: int) -> list[tuple[int, int, int]]:
    """Cover a text with overlapping windows. Return each one's start, and the span that is taken from it.

    A subword is taken from the window whose middle it is nearest.
    """
    if length <= width:
        return [(0, 0, length)]
    starts = [*range(0, length - width, width - width // 4), length - width]
    borders = [0, *((start + width + following) // 2 for start, following in pairwise(starts)), length]
    return [(start, *span) for start, span in zip(starts, pairwise(borders), strict=True)]


def encode_words(
    encoder: Encoder,
    sentences: Sequence[Sequence[str]],
    layers: Sequence[int],
    known: Mapping[SentenceIds, torch.Tensor] | None = None,
    paired: bool = False,
) -> list[EncodedWords]:
    """Encode each sentence alone, in windows if it is too long. A repeated sentence is encoded once.

    `known` has the states of rows that were encoded already, and those aren't encoded again. With `paired`, each
    source is followed by its translation.
    """
    tokenizer = encoder.tokenizer
    encoded = tokenizer.encode_batch(list(map(list, sentences)), is_pretokenized=True, add_special_tokens=False)
    width = encoder.max_length - 4  # Two special tokens, and RoBERTa's two reserved positions.
    first, last = encoder.first_id, encoder.last_id
    # SentencePiece spends a token on the space before most Chinese words, which real Chinese doesn't have.
    space = tokenizer.token_to_id("▁") if tokenizer.encode("a").tokens[1].startswith("▁") else None
    plans = []
    for split in encoded:
        kept = [pair for pair in zip(split.ids, split.word_ids, strict=True) if pair[0] != space]
        ids = [token for token, _ in kept]
        # For each window: its row in the encoder's input, and the subwords that are taken from that row.
        pieces = [
            ((first, *ids[offset : offset + width], last), slice(1 + start - offset, 1 + end - offset))
            for offset, start, end in windows(len(ids), width)
        ]
        plans.append((pieces, [word or 0 for _, word in kept]))
    states = dict(known or {})
    new = [row for pieces, _ in plans for row, _ in pieces if row not in states]
    sources = [row for pieces, _ in plans[::2] for row, _ in pieces] if paired else []
    states |= encoder.states(new, layers, sources=sources)
    return [
        EncodedWords(words, torch.cat([states[row][:, span] for row, span in pieces], dim=1), word_numbers)
        for words, (pieces, word_numbers) in zip(sentences, plans, strict=True)
    ]
