"""Searching and scoring in torch, for what CTranslate2 can't do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch

from termloom_data.encoders.batches import pad, token_batches
from termloom_models.decoding.beam_search import beam_search
from termloom_models.decoding.constraints import SearchConstraints
from termloom_models.decoding.ctranslate import BATCH_TOKENS, Hypotheses
from termloom_models.methods.method import EncodedExample, Prompt
from termloom_models.networks.network import Network
from termloom_models.networks.vecconst import VecConst
from termloom_models.vocab.vocabulary import Vocabulary


@dataclass(frozen=True)
class TorchSearch:
    network: Network
    vocabulary: Vocabulary
    beam: int
    gated: bool

    def _pad(self, prompts: Sequence[Prompt]) -> tuple[torch.Tensor, torch.Tensor | None]:
        sources, terms = [prompt.source for prompt in prompts], [prompt.terms for prompt in prompts]
        filler, device = self.vocabulary.pad, self.network.device
        return pad(sources, filler, device), pad(terms, filler, device) if any(terms) else None

    def _batches(self, prompts: Sequence[Prompt]) -> list[list[int]]:
        self.network.eval()
        if isinstance(self.network, VecConst):
            self.network.gated_decoding = self.gated
        budget = BATCH_TOKENS[self.network.device.type] // self.beam
        return token_batches([len(prompt.source) for prompt in prompts], budget)

    @torch.no_grad()
    def search(
        self, prompts: Sequence[Prompt], searches: Sequence[SearchConstraints], advance: Callable[[int], None]
    ) -> list[Hypotheses]:
        vocabulary = self.vocabulary
        continuations = vocabulary.continuations if any(search.grammar for search in searches) else ()
        rules = vocabulary.end, vocabulary.unspeakable, self.network.device, continuations
        with self.network.mixed_precision():
            for batch in self._batches(prompts):
                decoder = self.network.start(*self._pad([prompts[index] for index in batch]))
                beam_search(decoder, [searches[index] for index in batch], self.beam, *rules)
                advance(len(batch))
        return [[ids for _, ids in sorted(search.finished, reverse=True)] or [[]] for search in searches]

    @torch.no_grad()
    def likelihoods(self, examples: Sequence[EncodedExample]) -> list[list[float]]:
        prompts = [Prompt(tuple(example.source), terms=tuple(example.terms)) for example in examples]
        log_probs: list[list[float]] = [[] for _ in examples]
        with self.network.mixed_precision():
            for batch in self._batches(prompts):
                source, terms = self._pad([prompts[index] for index in batch])
                targets = [examples[index].target for index in batch]
                gold = self.network.score(source, pad(targets, self.vocabulary.pad, source.device), terms).gold
                for index, subwords in zip(batch, gold.split(list(map(len, targets))), strict=True):
                    log_probs[index] = subwords.tolist()
        return log_probs
