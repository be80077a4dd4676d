"""From prompts to translations: on CTranslate2 where it can be, and with our own search for the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch

from termloom_data.encoders.batches import pad, token_batches
from termloom_data.text.normalisation import one_line
from termloom_data.text.tokens import continues_word
from termloom_models.decoding.beam_search import beam_search
from termloom_models.decoding.constraints import SearchConstraints
from termloom_models.decoding.conversion import POSITIONS
from termloom_models.decoding.ctranslate import Engine, Hypotheses
from termloom_models.decoding.vdba import ATTACHED, FIRST, Required
from termloom_models.methods.method import Method, Prompt
from termloom_models.networks.network import Network
from termloom_models.networks.vecconst import VecConst
from termloom_models.vocab.vocabulary import UNKNOWN, Vocabulary

_BATCH_TOKENS = {"cpu": 8192, "cuda": 65536}
"""Of the sources, times the beam."""


def _is_free(prompt: Prompt) -> bool:
    return not prompt.required and not prompt.banned and 3 * len(prompt.source) < POSITIONS


@dataclass(frozen=True)
class Decoding:
    network: Network
    vocabulary: Vocabulary
    method: Method
    beam: int
    gated: bool
    engine: Engine | None

    def _spellings(self, forms: Sequence[str]) -> list[list[int]]:
        """Each form as a word of its own, and straight after a quote or a hyphen. A capital must open the text."""
        spellings = []
        for form in forms:
            opens = form[0].isupper() and forms[0][0].islower()
            spellings.append([FIRST] * opens + self.vocabulary.encode(form, "target"))
            spellings.append([ATTACHED, *self.vocabulary.encode(form, "target", joined=True)])
        return spellings

    def _attaches(self, token: int) -> bool:
        last = self.vocabulary.decode([token])[-1:]
        return bool(last) and not continues_word(last) and last not in f".,;:!?{UNKNOWN}"

    def _goal(self, prompt: Prompt) -> SearchConstraints:
        vocabulary, limit = self.vocabulary, self.network.max_length or 1 << 30
        phrases = [tuple(vocabulary.encode(phrase, "target")) for phrase in prompt.required]
        forms = {tuple(vocabulary.encode(own[0], "target")): self._spellings(own) for own in prompt.forms}
        needed = sum(max(map(len, forms.get(phrase, [phrase]))) for phrase in phrases)
        room = limit - len(prompt.prefix) - needed - len(prompt.slots) - 1
        attaches = self._attaches if forms else lambda token: False
        return SearchConstraints(
            prompt.prefix,
            min(2 * len(prompt.source) + 10 + max(needed, len(prompt.terms)), room),
            grammar=self.method.grammar(vocabulary, prompt),
            required=Required(phrases, vocabulary.continuations, forms, attaches) if phrases else None,
            banned=[
                tuple(id_ for id_ in ids if id_ not in (ATTACHED, FIRST)) for ids in self._spellings(prompt.banned)
            ],
            in_place=bool(forms),
        )

    def _batch(self, prompts: Sequence[Prompt]) -> tuple[torch.Tensor, torch.Tensor | None]:
        sources, terms = [prompt.source for prompt in prompts], [prompt.terms for prompt in prompts]
        filler, device = self.vocabulary.pad, self.network.device
        return pad(sources, filler, device), pad(terms, filler, device) if any(terms) else None

    def _batches(self, prompts: Sequence[Prompt]) -> list[list[int]]:
        self.network.eval()
        if isinstance(self.network, VecConst):
            self.network.gated_decoding = self.gated
        budget = _BATCH_TOKENS[self.network.device.type] // self.beam
        return token_batches([len(prompt.source) for prompt in prompts], budget)

    @torch.no_grad()
    def _search(self, prompts: Sequence[Prompt], advance: Callable[[int], None]) -> list[Hypotheses]:
        vocabulary, goals = self.vocabulary, list(map(self._goal, prompts))
        lengthening = vocabulary.continuations if any(goal.grammar for goal in goals) else ()
        rules = vocabulary.end, vocabulary.unspeakable, self.network.device, lengthening
        with self.network.mixed_precision():
            for batch in self._batches(prompts):
                decoder = self.network.start(*self._batch([prompts[at] for at in batch]))
                beam_search(decoder, [goals[at] for at in batch], self.beam, *rules)
                advance(len(batch))
        return [[ids for _, ids in sorted(goal.finished, reverse=True)] or [[]] for goal in goals]

    def run(
        self, prompts: Sequence[Prompt], advance: Callable[[int], None] = lambda count: None
    ) -> list[list[str]]:
        """Each prompt's translations, the best first. A repeat is translated once."""
        distinct = list(dict.fromkeys(prompts))
        advance(len(prompts) - len(distinct))
        found: dict[Prompt, Hypotheses] = {}
        if self.engine and (free := list(filter(_is_free, distinct))):
            results = self.engine.search(
                [own.source for own in free], list(map(self._goal, free)), self.beam, advance
            )
            found.update(zip(free, results, strict=True))
        rest = [own for own in distinct if own not in found]
        found.update(zip(rest, self._search(rest, advance), strict=True))

        def read(prompt: Prompt, ids: list[int]) -> str:
            return one_line(self.method.read(self.vocabulary, prompt, ids)).strip()

        return [[read(prompt, ids) for ids in found[prompt]] for prompt in prompts]

    @torch.no_grad()
    def likelihoods(self, sentences: Sequence[str], translations: Sequence[str]) -> list[list[float]]:
        """The log-probability of each subword of each translation, with no term given."""
        pairs = zip(sentences, translations, strict=True)
        examples = [self.method.example(self.vocabulary, source, target, []) for source, target in pairs]
        if self.engine:
            return self.engine.likelihoods([own.source for own in examples], [own.target[:-1] for own in examples])
        prompts = [Prompt(tuple(own.source), terms=tuple(own.terms)) for own in examples]
        found: list[list[float]] = [[] for _ in examples]
        with self.network.mixed_precision():
            for batch in self._batches(prompts):
                source, terms = self._batch([prompts[at] for at in batch])
                targets = [examples[at].target for at in batch]
                gold = self.network.score(source, pad(targets, self.vocabulary.pad, source.device), terms).gold
                for at, own in zip(batch, gold.split(list(map(len, targets))), strict=True):
                    found[at] = own.tolist()
        return found
