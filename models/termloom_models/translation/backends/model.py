"""Our `Model`, tuned or pretrained, as a backend. Here text becomes subword ids."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from termloom_data.errors import InputError
from termloom_data.glossary.term import Term
from termloom_data.morphology import morphology_of
from termloom_data.text.languages import Languages
from termloom_models.methods.method import Prompt
from termloom_models.translation.backends.backend import (
    BackendOptions,
    ConstrainedBackend,
    LengthLimitedBackend,
    Request,
    ScoringBackend,
)

if TYPE_CHECKING:
    from termloom_models.model import Model

_MOST_SUBWORDS = 160
"""Networks are trained on sentences, and start to drop words from a longer input."""
_AFTER_DIGITS = ("", ")", ").", "),", ".", ",", ":", "-")
"""What may follow a mask in its last subword. A vocabulary may have one subword for a digit and such a mark."""


def _load(name: str, options: BackendOptions) -> "Model":
    """Load a run's model folder, or else a pretrained model as it is. Only now is torch imported."""
    from termloom_models.base_model import BaseModelSpec
    from termloom_models.model import CARD, Model

    folder = Path(name)
    if (folder / CARD).is_file() or (folder.exists() and not (folder / "config.json").is_file()):
        model = Model.load(folder)
        trained = model.card.languages
        asked = Languages.of(options.src or trained.source, options.tgt or trained.target)
        if asked != trained or options.prompt is not None:
            raise InputError(
                f"{folder}: this model translates {trained.source} to {trained.target}, with its own prompt. "
                "Leave out --src, --tgt and --prompt."
            )
        return model
    if not options.src or not options.tgt:
        raise InputError(
            f"{name}: this is not a Termloom model, as it has no {CARD}. Name a run's `model`, "
            "or add --src and --tgt to use a pretrained model as it is."
        )
    languages = Languages.of(options.src, options.tgt)
    base = BaseModelSpec.find(name, "MODEL", languages, options.prompt, (options.src, options.tgt))
    return Model.untuned(base, languages)


class ModelBackend(ConstrainedBackend, ScoringBackend, LengthLimitedBackend):
    """A network that runs in this process."""

    def __init__(self, name: str, options: BackendOptions) -> None:
        self._model = model = _load(name, options)
        self._decoding = model.decoding(
            options.beam, fast=options.engine == "auto", gated_decoding=options.gated_decoding
        )
        self.languages = model.card.languages
        self.uses_terms = model.method.uses_terms
        self.takes_senses = model.method.takes_senses
        self.marks_places = model.method.marks_places
        self.copies_masks = model.needs_masking
        self.chooser = model.chooser
        self.max_length = model.network.max_length
        self.preferred_length = (
            min(_MOST_SUBWORDS, self.max_length * 2 // 3) if self.max_length else _MOST_SUBWORDS
        )

    def _prompt(self, request: Request) -> Prompt:
        terms = list(request.terms)
        if not self.copies_masks:  # A network trained from scratch has never seen a mask, but it can copy a term.
            terms += [Term(mask, mask, start=request.text.index(mask)) for mask in request.masks]
        return self._model.prompt(request.text, sorted(terms, key=lambda term: term.start or 0), request.vdba)

    def _constrained_prompt(self, request: Request) -> Prompt:
        prompt = self._prompt(request)
        forms_of = morphology_of(self.languages.target).phrase_forms
        phrases = [forms_of(translation) for translation in request.required]
        phrases += [tuple(mask + mark for mark in _AFTER_DIGITS) for mask in request.masks]
        for slot in prompt.slots:  # A template writes these by itself.
            if in_slot := [forms for forms in phrases if forms[0] == slot]:
                phrases.remove(in_slot[0])
        return prompt._replace(
            required=tuple(forms[0] for forms in phrases),
            forms=tuple(phrases),
            banned=tuple(form for word in request.forbidden for form in forms_of(word)),
        )

    def translate(self, requests: Sequence[Request]) -> list[list[str]]:
        return self._decoding.run(list(map(self._prompt, requests)))

    def translate_constrained(self, requests: Sequence[Request]) -> list[list[str]]:
        return self._decoding.run(list(map(self._constrained_prompt, requests)))

    def score(self, sources: Sequence[str], translations: Sequence[str], complete: bool) -> list[float]:
        likelihoods = self._decoding.likelihoods(sources, translations)
        return [sum(subwords if complete else subwords[:-1]) for subwords in likelihoods]  # The last is the end.

    def length(self, request: Request) -> int:
        return len(self._prompt(request).source)

    def cannot_copy(self, text: str) -> set[str]:
        return self._model.cannot_copy(text)

    def cannot_write(self, text: str) -> set[str]:
        return self._model.vocabulary.lacks(text, "target")

    def mend_characters(self, output: str, sentence: str, terms: Iterable[Term]) -> str:
        return self._model.mend_characters(output, sentence, terms)
