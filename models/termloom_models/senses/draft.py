"""What the baseline's own translation of a sentence says about a term's senses."""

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


def _spaced(text: str) -> str:
    return f" {' '.join(words_of(text))} "


class Drafter(nn.Module):
    def __init__(self, shape: Shape, subwords: Subwords) -> None:
        super().__init__()
        self.subwords = subwords
        self.translator = Transformer(shape, subwords, False).requires_grad_(False)

    def _draft(self, sentences: Sequence[str]) -> tuple[list[str], Tensor]:
        """Greedy translations; and each subword's best log-probability at any of their places."""
        own, network = self.subwords, self.translator
        rows = [own.frame(own.encode(sentence, "source")) for sentence in sentences]
        source, goals = (
            pad(rows, own.pad, network.device),
            [SearchConstraints((), 2 * len(row) + 10) for row in rows],
        )
        found = beam_search(network.start(source), goals, 1, own.end, own.unspeakable, network.device)
        states = network.start(source).advance(pad([[own.end, *ids] for ids in found], own.pad, network.device))
        best = [
            network.logits(states[at, : len(ids) + 1]).log_softmax(dim=1).amax(dim=0)
            for at, ids in enumerate(found)
        ]
        return list(map(own.decode, found)), torch.stack(best).cpu()

    @torch.no_grad()
    def forward(
        self, sentences: Sequence[str], senses: Sequence[Sequence[str]]
    ) -> list[list[tuple[float, float]]]:
        """For each sense: whether the draft has it, and how likely the least likely of its subwords ever was."""
        places = {sentence: at for at, sentence in enumerate(dict.fromkeys(sentences))}
        drafts, best = self._draft(list(places))
        texts, chances = list(map(_spaced, drafts)), best.numpy()
        read = {
            sense: (_spaced(sense), self.subwords.encode(sense, "target"))
            for sense in {sense for own in senses for sense in own}
        }
        return [
            [(read[sense][0] in texts[at], float(chances[at, read[sense][1]].min(initial=0))) for sense in own]
            for at, own in zip(map(places.__getitem__, sentences), senses, strict=True)
        ]
