"""Encoding sentences that are already split into words, whatever their length."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import torch

from termloom_data.encoders.states import Encoder


class EncodedWords(NamedTuple):
    """A sentence's words, and the encoder's states [layers, subwords, width] for them."""

    words: Sequence[str]
    states: torch.Tensor
    word_numbers: list[int]
    """The word that each subword belongs to."""
    first_window: torch.Tensor
    """The states of the first window, with its special tokens. A sentence vector is pooled from these."""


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
    encoder: Encoder, sentences: Sequence[Sequence[str]], layers: Sequence[int]
) -> list[EncodedWords]:
    """Encode each sentence alone, in windows if it is too long. A repeated sentence is encoded once."""
    tokenizer = encoder.tokenizer
    encoded = tokenizer([list(words) for words in sentences], is_split_into_words=True, add_special_tokens=False)
    width = encoder.max_length - 4  # Two special tokens, and RoBERTa's two reserved positions.
    first, last = tokenizer.cls_token_id, tokenizer.sep_token_id
    # SentencePiece spends a token on the space before most Chinese words, which real Chinese doesn't have.
    space = tokenizer.convert_tokens_to_ids("▁") if tokenizer.tokenize("a")[0].startswith("▁") else None
    rows: dict[tuple[int, ...], int] = {}
    plans = []
    for index, all_ids in enumerate(encoded["input_ids"]):
        kept = [pair for pair in zip(all_ids, encoded.word_ids(index), strict=True) if pair[0] != space]
        ids = [token for token, _ in kept]
        # For each window: its row in the encoder's input, and the subwords that are taken from that row.
        pieces = [
            (
                rows.setdefault((first, *ids[offset : offset + width], last), len(rows)),
                slice(1 + start - offset, 1 + end - offset),
            )
            for offset, start, end in windows(len(ids), width)
        ]
        plans.append((pieces, [word for _, word in kept]))
    states = dict(encoder.states(list(rows), layers))
    return [
        EncodedWords(
            words=words,
            states=torch.cat([states[row][:, span] for row, span in pieces], dim=1),
            word_numbers=word_numbers,
            first_window=states[pieces[0][0]],
        )
        for words, (pieces, word_numbers) in zip(sentences, plans, strict=True)
    ]
