"""From prompts to translations: on CTranslate2 where it can be, and with our search for the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch

from termloom_data.encoders.batches import pad, token_batches
from termloom_data.text.normalisation import one_line
from termloom_data.text.tokens import continues_word
from termloom_models.decoding.beam_search import beam_search
from termloom_models.decoding.constraints import SearchConstraints
from termloom_models.decoding.conversion import POSITIONS
from termloom_models.decoding.ctranslate import BATCH_TOKENS, Engine, Hypotheses
from termloom_models.decoding.vdba import ATTACHED, FIRST, RequiredPhrases
from termloom_models.methods.method import Method, Prompt
from termloom_models.networks.network import Network
from termloom_models.networks.vecconst import VecConst
from termloom_models.vocab.vocabulary import UNKNOWN, Vocabulary


def _suits_engine(prompt: Prompt) -> bool:
    return not prompt.required and not prompt.banned and 3 * len(prompt.source) < POSITIONS


@dataclass(frozen=True)
class Decoding:
    """A network set up to translate prompts and to score translations."""

    network: Network
    vocabulary: Vocabulary
    method: Method
    beam: int
    gated: bool
    engine: Engine | None

    def _spellings(self, forms: Sequence[str]) -> list[list[int]]:
        """Encode each form as a separate word, and as it stands straight after a quote or a hyphen.

        A capitalised form of a term in lower case may only open the text.
        """
        spellings = []
        for form in forms:
            only_first = form[0].isupper() and forms[0][0].islower()
            spellings.append([FIRST] * only_first + self.vocabulary.encode(form, "target"))
            spellings.append([ATTACHED, *self.vocabulary.encode(form, "target", joined=True)])
        return spellings

    def _attaches(self, token: int) -> bool:
        """Return whether a word may follow the token with no space, as after a quote or a hyphen."""
        last = self.vocabulary.decode([token])[-1:]
        return bool(last) and not continues_word(last) and last not in f".,;:!?{UNKNOWN}"

    def _constraints(self, prompt: Prompt) -> SearchConstraints:
        vocabulary, limit = self.vocabulary, self.network.max_length or 1 << 30
        phrases = [tuple(vocabulary.encode(phrase, "target")) for phrase in prompt.required]
        forms = {tuple(vocabulary.encode(group[0], "target")): self._spellings(group) for group in prompt.forms}
        needed = sum(max(map(len, forms.get(phrase, [phrase]))) for phrase in phrases)
        room = limit - len(prompt.prefix) - needed - len(prompt.slots) - 1
        attaches = self._attaches if forms else lambda token: False
        return SearchConstraints(
            prompt.prefix,
            min(2 * len(prompt.source) + 10 + max(needed, len(prompt.terms)), room),
            grammar=self.method.grammar(vocabulary, prompt),
            required=RequiredPhrases(phrases, vocabulary.continuations, forms, attaches) if phrases else None,
            banned=[
                tuple(id_ for id_ in ids if id_ not in (ATTACHED, FIRST)) for ids in self._spellings(prompt.banned)
            ],
            in_place=bool(forms),
        )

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
    def _search(self, prompts: Sequence[Prompt], advance: Callable[[int], None]) -> list[Hypotheses]:
        vocabulary, searches = self.vocabulary, list(map(self._constraints, prompts))
        continuations = vocabulary.continuations if any(search.grammar for search in searches) else ()
        rules = vocabulary.end, vocabulary.unspeakable, self.network.device, continuations
        with self.network.mixed_precision():
            for batch in self._batches(prompts):
                decoder = self.network.start(*self._pad([prompts[index] for index in batch]))
                beam_search(decoder, [searches[index] for index in batch], self.beam, *rules)
                advance(len(batch))
        return [[ids for _, ids in sorted(search.finished, reverse=True)] or [[]] for search in searches]

    def run(
        self, prompts: Sequence[Prompt], advance: Callable[[int], None] = lambda count: None
    ) -> list[list[str]]:
        """Return each prompt's translations, the best first. A repeat is translated once."""
        distinct = list(dict.fromkeys(prompts))
        advance(len(prompts) - len(distinct))
        hypotheses: dict[Prompt, Hypotheses] = {}
        if self.engine and (free := list(filter(_suits_engine, distinct))):
            results = self.engine.search(
                [prompt.source for prompt in free], list(map(self._constraints, free)), self.beam, advance
            )
            hypotheses.update(zip(free, results, strict=True))
        rest = [prompt for prompt in distinct if prompt not in hypotheses]
        hypotheses.update(zip(rest, self._search(rest, advance), strict=True))
        return [
            [one_line(self.method.read(self.vocabulary, prompt, ids)).strip() for ids in hypotheses[prompt]]
            for prompt in prompts
        ]

    @torch.no_grad()
    def likelihoods(self, sentences: Sequence[str], translations: Sequence[str]) -> list[list[float]]:
        """Return the log-probability of each translation's subwords and end mark, with no term given."""
        pairs = zip(sentences, translations, strict=True)
        examples = [self.method.example(self.vocabulary, source, target, []) for source, target in pairs]
        if self.engine:
            return self.engine.likelihoods(
                [example.source for example in examples], [example.target[:-1] for example in examples]
            )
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
