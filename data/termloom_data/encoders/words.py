"""Encoding sentences that are already split into words, whatever their length."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import torch

from termloom_data.encoders.states import Encoder


class TokenizedWords(NamedTuple):
    states: torch.Tensor
    """[layers, subwords, width]"""
    words: list[int]
    """The word that each subword belongs to."""
    opening: torch.Tensor
    """[layers, subwords, width] of the first window, with its special tokens: what a sentence vector pools."""


def windows(length: int, width: int) -> list[tuple[int, int, int]]:
    """Overlapping windows, each as its start and the span that it answers for: the part nearest its middle."""
    if length <= width:
        return [(0, 0, length)]
    starts = [*range(0, length - width, width - width // 4), length - width]
    borders = [0, *((start + width + following) // 2 for start, following in pairwise(starts)), length]
    return [(start, *span) for start, span in zip(starts, pairwise(borders), strict=True)]


def encode_words(
    encoder: Encoder, sentences: Sequence[Sequence[str]], layers: Sequence[int]
) -> list[TokenizedWords]:
    """Each sentence alone, and a repeated one once."""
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
        parts = [
            (rows.setdefault((first, *ids[at : at + width], last), len(rows)), 1 + start - at, 1 + end - at)
            for at, start, end in windows(len(ids), width)
        ]
        plans.append((parts, [word for _, word in kept]))
    states = dict(encoder.states(list(rows), layers))
    return [
        TokenizedWords(torch.cat([states[row][:, a:b] for row, a, b in parts], dim=1), words, states[parts[0][0]])
        for parts, words in plans
    ]
