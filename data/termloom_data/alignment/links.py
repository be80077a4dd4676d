"""Linking the words of two sentences, from the encoder's states for their subwords."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import torch
from torch.nn.functional import normalize

from termloom_data.alignment.context import CONTEXT, SHALLOW, WordVectors, link_probabilities
from termloom_data.encoders.hub import ModelFolder
from termloom_data.encoders.states import Encoder
from termloom_data.encoders.words import EncodedWords, encode_words

_SPELLING_SHARE = 0.2
WordPair = tuple[Sequence[str], Sequence[str]]
Link = tuple[int, int, float]
"""A source word, a target word, and the link's strength from 0 to 1."""


@lru_cache(maxsize=1)
def word_encoder(model: ModelFolder, layer: int) -> Encoder:
    """Return the encoder up to this layer, which each worker loads once."""
    return Encoder(model, layer)


def encoded_chunks(
    encoder: Encoder, pairs: Sequence[WordPair], layers: Sequence[int]
) -> Iterator[list[tuple[EncodedWords, EncodedWords]]]:
    """Encode both sides of the pairs, and yield them in order, a chunk at a time."""
    for chunk in encoder.chunks(len(source) + len(target) for source, target in pairs):
        encoded = encode_words(encoder, [side for pair in pairs[chunk] for side in pair], layers, paired=True)
        yield list(zip(encoded[::2], encoded[1::2], strict=True))


def _subword_strengths(source: torch.Tensor, target: torch.Tensor, method: str) -> torch.Tensor:
    """Return how strongly each source subword is linked to each target subword, from 0 to 1."""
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


def _word_links(matrix: torch.Tensor, rows: Sequence[int], columns: Sequence[int], floor: float) -> list[Link]:
    """Turn the cells above `floor` into links. `rows` and `columns` give the word of each row and column.

    A link between two words is as strong as their strongest cell.
    """
    strong = matrix > floor
    links: dict[tuple[int, int], float] = {}
    for (row, column), strength in zip(strong.nonzero().tolist(), matrix[strong].tolist(), strict=True):
        words = rows[row], columns[column]
        links[words] = max(strength, links.get(words, 0.0))
    return [(*words, strength) for words, strength in sorted(links.items())]


def word_vectors(encoder: Encoder, side: EncodedWords, adapter: torch.Tensor | None = None) -> WordVectors:
    """Make a sentence's vectors from its layers side by side, through a tuned aligner's adapter if it has one."""
    vectors = encoder.centre(side.states).transpose(0, 1).flatten(1)
    subwords = normalize(vectors if adapter is None else vectors @ adapter)
    numbers, rows = torch.tensor(side.word_numbers, dtype=torch.long).unique_consecutive(return_inverse=True)
    whole = normalize(subwords.new_zeros(len(numbers), subwords.shape[1]).index_add_(0, rows, subwords))
    is_mark = [not any(map(str.isalnum, side.words[number])) for number in numbers.tolist()]
    return WordVectors(subwords, whole, rows, torch.tensor(is_mark, dtype=torch.bool), numbers.tolist())


def _with_less_spelling(side: EncodedWords) -> EncodedWords:
    """Take a share of a low layer, which knows little but the spelling, from the states of a higher one."""
    return side._replace(states=side.states[1:] - _SPELLING_SHARE * side.states[:1])


def link_encoded(
    encoder: Encoder,
    pairs: Sequence[Sequence[EncodedWords]],
    method: str,
    floor: float,
    adapter: torch.Tensor | None = None,
) -> list[list[Link]]:
    """Return each pair's links that are stronger than `floor`. A pair with an empty side has none."""
    links: list[list[Link]] = [[] for _ in pairs]
    linkable = {index: pair for index, pair in enumerate(pairs) if all(side.word_numbers for side in pair)}
    if method == "shallow":
        linkable = {index: list(map(_with_less_spelling, pair)) for index, pair in linkable.items()}
    if weights := {"context": CONTEXT, "shallow": SHALLOW}.get(method):
        vectors = [[word_vectors(encoder, side, adapter) for side in pair] for pair in linkable.values()]
        matrices = link_probabilities(vectors, weights)
        for index, (source, target), matrix in zip(linkable, vectors, matrices, strict=True):
            links[index] = _word_links(matrix, source.numbers, target.numbers, floor)
    else:
        for index, (source_side, target_side) in linkable.items():
            matrix = _subword_strengths(source_side.states[0], target_side.states[0], method)
            links[index] = _word_links(matrix, source_side.word_numbers, target_side.word_numbers, floor)
    return links
