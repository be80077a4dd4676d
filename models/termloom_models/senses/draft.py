"""Evidence about a term's senses from a draft: the baseline's greedy translation of the sentence."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from termloom_data.encoders.batches import pad
from termloom_data.text.tokens import words_of
from termloom_models.decoding.beam_search import beam_search
from termloom_models.decoding.constraints import SearchConstraints
from termloom_models.networks.shape import Shape
from termloom_models.networks.transformer import Transformer
from termloom_models.vocab.subwords import Subwords


def _spaced_words(text: str) -> str:
    return f" {' '.join(words_of(text))} "


class Drafter(nn.Module):
    def __init__(self, shape: Shape, subwords: Subwords) -> None:
        super().__init__()
        self.subwords = subwords
        self.translator = Transformer(shape, subwords).requires_grad_(False)

    def _draft(self, sentences: Sequence[str]) -> tuple[list[str], Tensor]:
        """Return the drafts, and each subword's best log-probability anywhere in each: [sentences, vocabulary]."""
        subwords, network = self.subwords, self.translator
        rows = [subwords.frame(subwords.encode(sentence, "source")) for sentence in sentences]
        source = pad(rows, subwords.pad, network.device)
        limits = [SearchConstraints((), 2 * len(row) + 10) for row in rows]
        drafts = beam_search(network.start(source), limits, 1, subwords.end, subwords.unspeakable, network.device)
        states = network.start(source).advance(
            pad([[subwords.end, *ids] for ids in drafts], subwords.pad, network.device)
        )
        best = [
            network.logits(states[row, : len(ids) + 1]).log_softmax(dim=1).amax(dim=0)
            for row, ids in enumerate(drafts)
        ]
        return list(map(subwords.decode, drafts)), torch.stack(best).cpu()

    @torch.no_grad()
    def forward(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[float, float]]:
        """Return two numbers for each pair of a sentence and a sense.

        They are whether the draft has the sense, and the lowest of its subwords' best log-probabilities.
        """
        sentences = list(dict.fromkeys(sentence for sentence, _ in pairs))
        drafts, best = self._draft(sentences)
        texts = dict(zip(sentences, map(_spaced_words, drafts), strict=True))
        log_probs = dict(zip(sentences, best.numpy(), strict=True))
        encoded = {sense: self.subwords.encode(sense, "target") for sense in {sense for _, sense in pairs}}
        words = {sense: _spaced_words(sense) for sense in encoded}
        return [
            (words[sense] in texts[sentence], float(log_probs[sentence][encoded[sense]].min(initial=0)))
            for sentence, sense in pairs
        ]
