"""From two sides' subword states to links between their words."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import torch

from termloom_data.encoders.hub import ModelFolder
from termloom_data.encoders.states import Encoder

_PAIRS_AT_ONCE = 1000
"""Enough for batches of even length, and few enough to hold all their states."""


class Subwords(NamedTuple):
    states: torch.Tensor
    """[subwords, width]"""
    words: list[int]
    """The word that each subword belongs to."""


@lru_cache(maxsize=1)
def _encoder(model: ModelFolder, layer: int) -> Encoder:
    return Encoder(model, layer)


def _encode(encoder: Encoder, sentences: Sequence[Sequence[str]]) -> list[Subwords]:
    """Each sentence alone. One that is too long for the model goes through in several windows."""
    tokenizer = encoder.tokenizer
    encoded = tokenizer([list(words) for words in sentences], is_split_into_words=True, add_special_tokens=False)
    width = encoder.max_length - 4  # Two special tokens, and RoBERTa's two reserved positions.
    windows: dict[tuple[int, ...], int] = {}
    parts = []
    for ids in encoded["input_ids"]:
        cuts = (ids[at : at + width] for at in range(0, max(len(ids), 1), width))
        framed = ((tokenizer.cls_token_id, *cut, tokenizer.sep_token_id) for cut in cuts)
        parts.append([windows.setdefault(window, len(windows)) for window in framed])
    states = dict(encoder.states(list(windows)))
    return [
        Subwords(torch.cat([states[window][1:-1] for window in own]), encoded.word_ids(index))
        for index, own in enumerate(parts)
    ]


def strengths(source: torch.Tensor, target: torch.Tensor, method: str) -> torch.Tensor:
    """How firmly each source subword is tied to each target subword, from 0 to 1."""
    if method == "softmax":
        # AccAlign: both softmaxes of the raw dot product must pass, so the lesser one decides.
        scores = source @ target.T
        return torch.minimum(scores.softmax(dim=0), scores.softmax(dim=1))
    from simalign import SentenceAligner

    cosines = SentenceAligner.get_similarity(source.numpy(), target.numpy())
    if method == "argmax":
        forward, backward = SentenceAligner.get_alignment_matrix(cosines)
        return torch.from_numpy(forward * backward)
    choose = SentenceAligner.iter_max if method == "itermax" else SentenceAligner.get_max_weight_match
    return torch.from_numpy(choose(cosines)).clamp(max=1)


def _word_links(source: Subwords, target: Subwords, method: str, floor: float) -> list[tuple[int, int, float]]:
    if not source.words or not target.words:
        return []
    matrix = strengths(source.states, target.states, method)
    strong = matrix > floor
    links: dict[tuple[int, int], float] = {}
    for (row, column), strength in zip(strong.nonzero().tolist(), matrix[strong].tolist(), strict=True):
        words = source.words[row], target.words[column]
        links[words] = max(strength, links.get(words, 0.0))
    return [(*words, strength) for words, strength in sorted(links.items())]


def link_words(
    pairs: Sequence[tuple[Sequence[str], Sequence[str]]],
    model: ModelFolder,
    layer: int,
    method: str,
    floor: float,
) -> list[list[tuple[int, int, float]]]:
    """For each pair of word lists, (source word, target word, strength) for links stronger than `floor`."""
    links = []
    for at in range(0, len(pairs), _PAIRS_AT_ONCE):
        sentences = [side for pair in pairs[at : at + _PAIRS_AT_ONCE] for side in pair]
        encoded = _encode(_encoder(model, layer), sentences)
        links += [_word_links(*sides, method, floor) for sides in zip(encoded[::2], encoded[1::2], strict=True)]
    return links
