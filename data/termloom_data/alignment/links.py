"""From two sides' subword states to links between their words."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import torch

from termloom_data.alignment.context import Words, likeness, link_probabilities
from termloom_data.encoders.hub import ModelFolder
from termloom_data.encoders.states import Encoder
from termloom_data.encoders.words import TokenizedWords, encode_words

Pair = tuple[Sequence[str], Sequence[str]]
Link = tuple[int, int, float]
"""A source word, a target word, and the link's strength from 0 to 1."""
_WORDS_AT_ONCE = 30_000
"""Enough for batches of even length, and few enough to hold all their states."""


@lru_cache(maxsize=1)
def word_encoder(model: ModelFolder, layer: int) -> Encoder:
    """Loaded once for each worker."""
    return Encoder(model, layer)


def encoded_chunks(
    encoder: Encoder, pairs: Sequence[Pair], layers: Sequence[int]
) -> Iterator[tuple[Sequence[Pair], list[tuple[TokenizedWords, TokenizedWords]]]]:
    """The pairs in order, some at a time, with both sides' states."""
    start, words = 0, 0
    for end, (source, target) in enumerate(pairs, 1):
        words += len(source) + len(target) + 2
        if words >= _WORDS_AT_ONCE or end == len(pairs):
            encoded = encode_words(encoder, [side for pair in pairs[start:end] for side in pair], layers)
            yield pairs[start:end], list(zip(encoded[::2], encoded[1::2], strict=True))
            start, words = end, 0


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


def _links(matrix: torch.Tensor, rows: Sequence[int], columns: Sequence[int], floor: float) -> list[Link]:
    """`rows` and `columns` give the word of each. Two words' link is as strong as their strongest cell."""
    strong = matrix > floor
    links: dict[tuple[int, int], float] = {}
    for (row, column), strength in zip(strong.nonzero().tolist(), matrix[strong].tolist(), strict=True):
        words = rows[row], columns[column]
        links[words] = max(strength, links.get(words, 0.0))
    return [(*words, strength) for words, strength in sorted(links.items())]


def as_words(
    encoder: Encoder, side: TokenizedWords, words: Sequence[str], adapter: torch.Tensor | None = None
) -> Words:
    """The sentence's layers side by side, seen through a tuned aligner's adapter if there is one."""
    vectors = encoder.meanings(side.states).transpose(0, 1).flatten(1)
    return Words.of(vectors if adapter is None else vectors @ adapter, side.words, words)


def link_encoded(
    encoder: Encoder,
    pairs: Sequence[Pair],
    encoded: Sequence[tuple[TokenizedWords, TokenizedWords]],
    method: str,
    floor: float,
    adapter: torch.Tensor | None = None,
) -> list[list[Link]]:
    links: list[list[Link]] = [[] for _ in pairs]
    alike, places = [], []
    for index, ((source, target), words) in enumerate(zip(encoded, pairs, strict=True)):
        if not source.words or not target.words:
            continue
        if method == "context":
            sides = as_words(encoder, source, words[0], adapter), as_words(encoder, target, words[1], adapter)
            alike.append(likeness(*sides))
            places.append((index, sides[0].numbers, sides[1].numbers))
        else:
            matrix = strengths(source.states[0], target.states[0], method)
            links[index] = _links(matrix, source.words, target.words, floor)
    for (index, rows, columns), matrix in zip(places, link_probabilities(alike), strict=True):
        links[index] = _links(matrix, rows, columns, floor)
    return links


def tuned_layers(layer: int) -> tuple[int, int]:
    """A tuned aligner also reads a lower layer, which knows more of spelling and less of context."""
    return layer * 5 // 8, layer


def link_words(
    pairs: Sequence[Pair],
    model: ModelFolder,
    layer: int,
    method: str,
    floor: float,
    adapter: torch.Tensor | None = None,
) -> list[list[Link]]:
    """For each pair of word lists, the links that are stronger than `floor`."""
    encoder = word_encoder(model, layer)
    chunks = encoded_chunks(encoder, pairs, (layer,) if adapter is None else tuned_layers(layer))
    return [own for chunk in chunks for own in link_encoded(encoder, *chunk, method, floor, adapter)]
