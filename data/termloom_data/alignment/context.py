"""The `context` method: a link is judged by the two words' likeness and by the links around it.

Words that stand together tend to have translations that stand together. So the links are estimated from
likeness alone, and then again a few times, each with a bonus for the links near it. The constants are a
logistic fit to the odd lines of the Chinese-English and English-French gold sets, with mBERT's layer 6.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch.nn.functional import conv2d, normalize
from torch.nn.utils.rnn import pad_sequence

from termloom_data.encoders.batches import token_batches

_WHOLE_WORDS, _BEST_SUBWORDS, _WORD_WITH_MARK = 8.8, 2.8, -2.0
"""Likeness: the weights of the words' cosine, of their closest subwords' cosine, and of a word against a mark."""
_ROUNDS = 4
_SUPPORT = torch.tensor([[0.2, 1.6, 0.4], [1.6, 2.35, 1.6], [0.4, 1.6, 0.2]])
"""What a link gains from itself and from the links in the cells next to it."""
_REACH, _REGION, _ALONE = 2.5, 1.1, 0.024
"""Links further off count less by e every `_REACH` words. Their sum counts as `_REGION * log(sum + _ALONE)`."""
_BETTER_WAY, _WORSE_WAY, _LIKENESS, _CERTAINTY, _BIAS = 0.8, 0.54, 0.14, 0.9, 0.3
_RIVALS = torch.tensor([[-0.35, -0.75, -0.75], [-0.75, 1.75, -0.75], [-0.75, -0.75, -0.35]])
"""In the verdict, a link loses by each near link that could stand in its place."""
_NEVER = -30.0
_CELLS_AT_ONCE = 60_000


class Words(NamedTuple):
    """One sentence, as unit vectors."""

    subwords: torch.Tensor
    """[subwords, width]"""
    owners: torch.Tensor
    """[subwords]: the row in `whole` of each one's word."""
    whole: torch.Tensor
    """[words, width]"""
    marks: torch.Tensor
    """[words]: whether it is punctuation."""
    numbers: list[int]
    """Each row's word in the sentence. A word that the tokenizer drops has no row."""

    @classmethod
    def of(cls, vectors: torch.Tensor, owners: Sequence[int], words: Sequence[str]) -> "Words":
        numbers, rows = torch.tensor(owners, dtype=torch.long).unique_consecutive(return_inverse=True)
        subwords = normalize(vectors)
        whole = normalize(subwords.new_zeros(len(numbers), subwords.shape[1]).index_add_(0, rows, subwords))
        marks = [not any(map(str.isalnum, words[number])) for number in numbers.tolist()]
        return cls(subwords, rows, whole, torch.tensor(marks, dtype=torch.bool), numbers.tolist())


def _best_of_each_word(cosines: torch.Tensor, words: Words) -> torch.Tensor:
    best = cosines.new_full((len(words.numbers), cosines.shape[1]), -1.0)
    return best.scatter_reduce_(0, words.owners[:, None].expand_as(cosines), cosines, "amax")


def likeness(source: Words, target: Words) -> torch.Tensor:
    """[source words, target words]"""
    closest = _best_of_each_word(_best_of_each_word(target.subwords @ source.subwords.T, target).T, source)
    unlike = source.marks[:, None] != target.marks
    return _WHOLE_WORDS * (source.whole @ target.whole.T) + _BEST_SUBWORDS * closest + _WORD_WITH_MARK * unlike


def _near(links: torch.Tensor, kernel: torch.Tensor) -> torch.Tensor:
    return conv2d(links[None], kernel.expand(len(links), 1, 3, 3), padding=1, groups=len(links))[0]


def _decay(size: int) -> torch.Tensor:
    distances = (torch.arange(size)[:, None] - torch.arange(size)).abs()
    # Far weights are cut to zero: numbers near the smallest float slow a processor a hundredfold.
    return torch.exp(-distances.clamp(max=50) / _REACH) * (distances > 0) * (distances < 50)


def _probabilities(alike: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
    """Both are [pairs, source words, target words]. `real` is false for padding."""
    rows, columns = _decay(alike.shape[1]), _decay(alike.shape[2])
    scores = start = alike.masked_fill(~real, -1e4)
    for remaining in range(_ROUNDS, -1, -1):
        forward, backward = (scores.log_softmax(dim).clamp(min=_NEVER) for dim in (2, 1))
        links = ((forward + backward) / 2).exp() * real
        if remaining:
            scores = start + _near(links, _SUPPORT) + _REGION * (rows @ links @ columns + _ALONE).log()
    better, worse = torch.maximum(forward, backward), torch.minimum(forward, backward)
    odds = _BETTER_WAY * better + _WORSE_WAY * worse + _LIKENESS * alike + _CERTAINTY * better.exp()
    return (odds + _near(links, _RIVALS) + _BIAS).sigmoid()


def _padded(matrices: Sequence[torch.Tensor]) -> torch.Tensor:
    width = max(matrix.shape[1] for matrix in matrices)
    widened = [torch.nn.functional.pad(matrix, (0, width - matrix.shape[1])) for matrix in matrices]
    return pad_sequence(widened, batch_first=True)


def link_probabilities(alike: Sequence[torch.Tensor]) -> list[torch.Tensor]:
    """For each pair's `likeness`, the probability of each link. No side may be empty."""
    found = {}
    for batch in token_batches([max(matrix.shape) ** 2 for matrix in alike], _CELLS_AT_ONCE):
        own = [alike[index] for index in batch]
        padded = _probabilities(_padded(own), _padded([torch.ones_like(m, dtype=torch.bool) for m in own]))
        for index, matrix, probabilities in zip(batch, own, padded, strict=True):
            found[index] = probabilities[: matrix.shape[0], : matrix.shape[1]]
    return [found[index] for index in range(len(alike))]
