"""The `context` method: a link is judged by the two words' similarity and by the links around it.

Words that stand together tend to have translations that stand together. So the links are estimated from
similarity alone, and then again a few times, each with a bonus for the links near it. The weights are
logistic fits to the odd lines of the Chinese-English and English-French gold sets.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch.nn.functional import conv2d

from termloom_data.encoders.batches import token_batches

_ROUNDS = 4
_REACH, _ALONE = 2.5, 0.024
_LEAST_LOG = -30.0
_CELLS_AT_ONCE = 60_000


class LinkWeights(NamedTuple):
    """The fitted weights. A kernel has those of a link, of the cells beside it, and of its two diagonals."""

    similarity: tuple[float, float, float]
    """Of two words' cosine, of their closest subwords' cosine, and of only one being punctuation."""
    support: tuple[float, float, float, float]
    """The kernel of what a link gains in each round."""
    region: float
    """Links further off count less by e every `_REACH` words. Their sum counts as this times its log."""
    final: tuple[float, float, float, float, float, float]
    """Of the higher and the lower direction's log-probability, the similarity, the higher probability, and only
    one word being punctuation. The last is the bias."""
    rivals: tuple[float, float, float, float]
    """The kernel of the final score, in which a link loses by each near link that could stand in its place."""


CONTEXT = LinkWeights(
    similarity=(8.8, 2.8, -2.0),
    support=(2.35, 1.6, 0.2, 0.4),
    region=1.1,
    final=(0.8, 0.54, 0.14, 0.9, 0.0, 0.3),
    rivals=(1.75, -0.75, -0.35, -0.75),
)
"""Fitted with mBERT's layer 6. They suit the middle layers of LaBSE and MiniLM too."""
SHALLOW = LinkWeights(
    similarity=(7.0, 3.0, 0.0),
    support=(2.23, 2.24, 0.68, 0.73),
    region=1.06,
    final=(0.88, 0.43, 0.18, 1.06, -3.8, 0.65),
    rivals=(2.35, -1.36, -0.46, -1.24),
)
"""Fitted with LaBSE's layer 3, less a fifth of its layer 1."""


class WordVectors(NamedTuple):
    """One sentence as unit vectors, of its `subwords` [subwords, width] and its `whole` words [words, width]."""

    subwords: torch.Tensor
    whole: torch.Tensor
    word_rows: torch.Tensor
    """[subwords]: the row in `whole` of each subword's word."""
    is_mark: torch.Tensor
    """[words]: whether the word is punctuation."""
    numbers: list[int]
    """Each row's word in the sentence. A word that the tokenizer drops has no row."""


def _max_by_word(cosines: torch.Tensor, words: WordVectors) -> torch.Tensor:
    best = cosines.new_full((len(words.numbers), cosines.shape[1]), -1.0)
    return best.scatter_reduce_(0, words.word_rows[:, None].expand_as(cosines), cosines, "amax")


def _evidence(source: WordVectors, target: WordVectors) -> torch.Tensor:
    """Return the three kinds of similarity of each two words, as [3, source words, target words]."""
    closest = _max_by_word(_max_by_word(target.subwords @ source.subwords.T, target).T, source)
    return torch.stack([source.whole @ target.whole.T, closest, source.is_mark[:, None] != target.is_mark])


def _sum_neighbours(links: torch.Tensor, weights: Sequence[float]) -> torch.Tensor:
    own, beside, along, across = weights
    kernel = torch.tensor([[along, beside, across], [beside, own, beside], [across, beside, along]])
    return conv2d(links[None], kernel.expand(len(links), 1, 3, 3), padding=1, groups=len(links))[0]


def _decay(size: int) -> torch.Tensor:
    distances = (torch.arange(size)[:, None] - torch.arange(size)).abs()
    # Far weights are cut to zero: numbers near the smallest float slow a processor a hundredfold.
    return torch.exp(-distances.clamp(max=50) / _REACH) * (distances > 0) * (distances < 50)


def _probabilities(evidence: torch.Tensor, real: torch.Tensor, weights: LinkWeights) -> torch.Tensor:
    """Estimate a batch's links, as [pairs, source words, target words]. Padding is not `real`."""
    cosines, closest, one_mark = evidence.unbind(dim=1)
    of_cosines, of_closest, of_marks = weights.similarity
    similarities = of_cosines * cosines + of_closest * closest + of_marks * one_mark
    rows, columns = _decay(real.shape[1]), _decay(real.shape[2])
    scores = start = similarities.masked_fill(~real, -1e4)
    for remaining in range(_ROUNDS, -1, -1):
        forward, backward = (scores.log_softmax(dim).clamp(min=_LEAST_LOG) for dim in (2, 1))
        links = ((forward + backward) / 2).exp() * real
        if remaining:
            region = (rows @ links @ columns + _ALONE).log()
            scores = start + _sum_neighbours(links, weights.support) + weights.region * region
    higher, lower = torch.maximum(forward, backward), torch.minimum(forward, backward)
    *factors, bias = weights.final
    logits = sum(map(torch.mul, (higher, lower, similarities, higher.exp(), one_mark), factors))
    return (logits + _sum_neighbours(links, weights.rivals) + bias).sigmoid()


def link_probabilities(
    pairs: Sequence[Sequence[WordVectors]], weights: LinkWeights = CONTEXT
) -> list[torch.Tensor]:
    """Return for each source and target the probability of each link. No side may be empty."""
    sizes = [(len(source.numbers), len(target.numbers)) for source, target in pairs]
    by_index: dict[int, torch.Tensor] = {}
    for batch in token_batches([max(size) ** 2 for size in sizes], _CELLS_AT_ONCE):
        shape = [max(sizes[index][side] for index in batch) for side in (0, 1)]
        evidence, real = torch.zeros(len(batch), 3, *shape), torch.zeros(len(batch), *shape, dtype=torch.bool)
        cells = [(row, slice(sizes[index][0]), slice(sizes[index][1])) for row, index in enumerate(batch)]
        for index, (row, rows, columns) in zip(batch, cells, strict=True):
            evidence[row, :, rows, columns], real[row, rows, columns] = _evidence(*pairs[index]), True
        by_index.update(zip(batch, map(_probabilities(evidence, real, weights).__getitem__, cells), strict=True))
    return [by_index[index] for index in range(len(pairs))]
