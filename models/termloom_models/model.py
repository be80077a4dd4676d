"""A translation model: a network, its vocabulary and its method, and the folder that holds them."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import torch
from pydantic import Field
from safetensors import SafetensorError

from termloom_data.encoders.batches import pad, token_batches
from termloom_data.encoders.hardware import best_device
from termloom_data.errors import InputError, check_format
from termloom_data.files import read_json, write_json
from termloom_data.languages import Languages
from termloom_data.settings import Settings
from termloom_data.terms.constraints import MOST_CONSTRAINTS
from termloom_data.terms.term import Term
from termloom_data.text import one_line
from termloom_models.methods import METHODS
from termloom_models.methods.method import Method, Prompt
from termloom_models.networks.building import build_network
from termloom_models.networks.network import Network
from termloom_models.networks.pretrained import Pretrained
from termloom_models.networks.vecconst import VecConst
from termloom_models.pretrained_vocabulary import PretrainedVocabulary
from termloom_models.search import Goal, beam_search
from termloom_models.senses.chooser import Chooser
from termloom_models.settings import Shape
from termloom_models.subwords import Subwords
from termloom_models.vdba import Required
from termloom_models.vocabulary import MOST_SLOTS, Vocabulary

MODEL_FORMAT = 2
CARD = "termloom.json"
SENSES = "senses"
"""The folder of a model's chooser, inside its own."""


class Card(Settings):
    """What a model's folder says of itself."""

    format: int = MODEL_FORMAT
    method: str
    languages: Languages
    shape: Shape | None = None
    """Of our own Transformer. None for a pretrained model."""
    segment_chinese: bool = False
    prompt: str = ""
    added_characters: str = ""
    slots: int = Field(MOST_CONSTRAINTS, ge=1, le=MOST_SLOTS)
    """How many terms a template was trained with."""
    tracks_terms: bool = False


@dataclass
class Model:
    card: Card
    network: Network
    vocabulary: Vocabulary
    chooser: Chooser | None = None

    @property
    def method(self) -> Method:
        return replace(METHODS[self.card.method], slots=self.card.slots)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        write_json(folder / CARD, self.card.model_dump() | {"format": MODEL_FORMAT})
        self.vocabulary.save(folder)
        self.network.save(folder)
        if self.chooser:
            self.chooser.save(folder / SENSES)
        for weights in folder.glob("*.safetensors"):
            shutil.copymode(folder / CARD, weights)  # safetensors writes files that only their owner can read.

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / CARD).is_file():
            raise InputError(f"{folder}: this is not a Termloom model, as it has no {CARD}. Name a run's `model`.")
        try:
            values = read_json(folder / CARD)
            check_format(values["format"], MODEL_FORMAT, folder / CARD)
            card = Card.model_validate(values)
            method = METHODS[card.method]
            chooser = Chooser.load(folder / SENSES) if (folder / SENSES).exists() else None
            if card.shape:
                subwords = Subwords.load(folder, card.languages, card.segment_chinese)
                network = build_network(method, card.shape, subwords, tracks=card.tracks_terms)
                network.load(folder)
                return cls(card, network.to(best_device()), subwords, chooser)
            vocabulary = PretrainedVocabulary(folder, card.prompt, card.added_characters)
            return cls(card, Pretrained(folder, vocabulary).to(best_device()), vocabulary, chooser)
        except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise InputError(f"{folder}: the model is damaged ({cause}). Copy or train it again.") from None

    def _goal(self, prompt: Prompt) -> Goal:
        vocabulary, limit = self.vocabulary, self.network.max_length or 1 << 30
        phrases = [vocabulary.encode(phrase, "target") for phrase in prompt.required]
        needed = sum(map(len, phrases))
        room = limit - len(prompt.prefix) - needed - len(prompt.slots) - 1
        return Goal(
            prompt.prefix,
            min(2 * len(prompt.source) + 10 + max(needed, len(prompt.terms)), room),
            grammar=self.method.grammar(vocabulary, prompt),
            required=Required(phrases, vocabulary.continuations) if phrases else None,
        )

    def _search(self, prompts: Sequence[Prompt], beam: int) -> list[str]:
        vocabulary, device, method = self.vocabulary, self.network.device, self.method
        sources, terms = [prompt.source for prompt in prompts], [prompt.terms for prompt in prompts]
        decoder = self.network.start(
            pad(sources, vocabulary.pad, device), pad(terms, vocabulary.pad, device) if any(terms) else None
        )
        goals = list(map(self._goal, prompts))
        lengthening = vocabulary.continuations if any(goal.grammar for goal in goals) else ()
        found = beam_search(decoder, goals, beam, vocabulary.end, vocabulary.unspeakable, device, lengthening)
        return [one_line(method.read(vocabulary, *own)).strip() for own in zip(prompts, found, strict=True)]

    def _prompt(self, sentence: str, terms: Sequence[Term], vdba: bool) -> Prompt:
        prompt = self.method.write(self.vocabulary, sentence, terms)
        if vdba and not self.method.grammar(self.vocabulary, prompt):  # A template has its terms already.
            return prompt._replace(required=tuple(term.target for term in terms))
        return prompt

    def choose(self, sentences: Sequence[str], terms: Sequence[Sequence[Term]]) -> Sequence[Sequence[Term]]:
        """The terms, each with the sense to use as its target."""
        return self.chooser.choose(sentences, terms) if self.chooser and not self.method.takes_senses else terms

    def translate(
        self,
        sentences: Sequence[str],
        terms: Sequence[Sequence[Term]],
        beam: int,
        advance: Callable[[int], None] = lambda count: None,
        *,
        vdba: bool = False,
        gated_decoding: bool = True,
    ) -> list[str]:
        """Each sentence with its own terms. An empty one stays empty, and a repeat is translated once.

        With `vdba` the search sees to it that every term is in the output. `gated_decoding` is VecConstNMT's.
        """
        if isinstance(self.network, VecConst):
            self.network.gated_decoding = gated_decoding
        prompts = [
            self._prompt(sentence, own, vdba) if sentence else None
            for sentence, own in zip(sentences, self.choose(sentences, terms), strict=True)
        ]
        distinct = list(dict.fromkeys(filter(None, prompts)))
        advance(len(prompts) - len(distinct))
        for prompt in distinct:
            if self.network.max_length and len(prompt.source) > self.network.max_length:
                raise InputError(
                    f"The text that starts {sentences[prompts.index(prompt)][:40]!r} has {len(prompt.source)} "
                    f"subwords, and this model takes {self.network.max_length}. Split it into sentences."
                )
        translations: dict[Prompt | None, str] = {None: ""}
        budget = (65536 if self.network.device.type == "cuda" else 4096) // beam
        self.network.eval()
        with torch.no_grad(), self.network.mixed_precision():
            for indices in token_batches([len(prompt.source) for prompt in distinct], budget):
                batch = [distinct[index] for index in indices]
                translations.update(zip(batch, self._search(batch, beam), strict=True))
                advance(len(batch))
        return [translations[prompt] for prompt in prompts]
