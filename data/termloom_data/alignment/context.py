"""The `context` method: a link is judged by the two words' similarity and by the links around it.

Words that stand together tend to have translations that stand together. So the links are estimated from
similarity alone, and then again a few times, each with a bonus for the links near it. The constants are a
logistic fit to the odd lines of the Chinese-English and English-French gold sets, with mBERT's layer 6.
They suit LaBSE and MiniLM too.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch.nn.functional import conv2d, pad
from torch.nn.utils.rnn import pad_sequence

from termloom_data.encoders.batches import token_batches

_WHOLE_WORDS, _BEST_SUBWORDS, _WORD_WITH_MARK = 8.8, 2.8, -2.0
"""The weights of two words' cosine, of their closest subwords' cosine, and of only one being punctuation."""
_ROUNDS = 4
_SUPPORT = torch.tensor([[0.2, 1.6, 0.4], [1.6, 2.35, 1.6], [0.4, 1.6, 0.2]])
"""What a link gains from itself and from the links in the cells next to it."""
_REACH, _REGION, _ALONE = 2.5, 1.1, 0.024
"""Links further off count less by e every `_REACH` words. Their sum counts as `_REGION * log(sum + _ALONE)`."""
_HIGHER, _LOWER, _SIMILARITY, _CERTAINTY, _BIAS = 0.8, 0.54, 0.14, 0.9, 0.3
_RIVALS = torch.tensor([[-0.35, -0.75, -0.75], [-0.75, 1.75, -0.75], [-0.75, -0.75, -0.35]])
"""In the final score, a link loses by each near link that could stand in its place."""
_LEAST_LOG = -30.0
_CELLS_AT_ONCE = 60_000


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


def _similarities(source: WordVectors, target: WordVectors) -> torch.Tensor:
    """Score how alike each two words are, as a matrix [source words, target words]."""
    closest = _max_by_word(_max_by_word(target.subwords @ source.subwords.T, target).T, source)
    one_mark = source.is_mark[:, None] != target.is_mark
    return _WHOLE_WORDS * (source.whole @ target.whole.T) + _BEST_SUBWORDS * closest + _WORD_WITH_MARK * one_mark


def _sum_neighbours(links: torch.Tensor, kernel: torch.Tensor) -> torch.Tensor:
    return conv2d(links[None], kernel.expand(len(links), 1, 3, 3), padding=1, groups=len(links))[0]


def _decay(size: int) -> torch.Tensor:
    distances = (torch.arange(size)[:, None] - torch.arange(size)).abs()
    # Far weights are cut to zero: numbers near the smallest float slow a processor a hundredfold.
    return torch.exp(-distances.clamp(max=50) / _REACH) * (distances > 0) * (distances < 50)


def _probabilities(similarities: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
    """Estimate a batch's links. All tensors are [pairs, source words, target words]. Padding is not `real`."""
    rows, columns = _decay(similarities.shape[1]), _decay(similarities.shape[2])
    scores = start = similarities.masked_fill(~real, -1e4)
    for remaining in range(_ROUNDS, -1, -1):
        forward, backward = (scores.log_softmax(dim).clamp(min=_LEAST_LOG) for dim in (2, 1))
        links = ((forward + backward) / 2).exp() * real
        if remaining:
            scores = start + _sum_neighbours(links, _SUPPORT) + _REGION * (rows @ links @ columns + _ALONE).log()
    higher, lower = torch.maximum(forward, backward), torch.minimum(forward, backward)
    logits = _HIGHER * higher + _LOWER * lower + _SIMILARITY * similarities + _CERTAINTY * higher.exp()
    return (logits + _sum_neighbours(links, _RIVALS) + _BIAS).sigmoid()


def _pad_matrices(matrices: Sequence[torch.Tensor]) -> torch.Tensor:
    width = max(matrix.shape[1] for matrix in matrices)
    widened = [pad(matrix, (0, width - matrix.shape[1])) for matrix in matrices]
    return pad_sequence(widened, batch_first=True)


def link_probabilities(pairs: Sequence[Sequence[WordVectors]]) -> list[torch.Tensor]:
    """Return for each source and target the probability of each link. No side may be empty."""
    similarities = [_similarities(source, target) for source, target in pairs]
    by_index = {}
    for batch in token_batches([max(matrix.shape) ** 2 for matrix in similarities], _CELLS_AT_ONCE):
        matrices = [similarities[index] for index in batch]
        real = _pad_matrices([torch.ones_like(matrix, dtype=torch.bool) for matrix in matrices])
        for index, matrix, padded in zip(
            batch, matrices, _probabilities(_pad_matrices(matrices), real), strict=True
        ):
            by_index[index] = padded[: matrix.shape[0], : matrix.shape[1]]
    return [by_index[index] for index in range(len(pairs))]
