"""Scoring a model on the test set in the three modes."""

from collections.abc import Callable, Sequence
from pathlib import Path

from termloom_data.datasets.set_files import MODES, read_set
from termloom_data.files import json_line, write_json, write_lines
from termloom_data.glossary.term import Term
from termloom_data.matching.index import GlossaryIndex
from termloom_data.progress import progress
from termloom_models.metrics import term_success
from termloom_models.metrics.comet import check_comet, comet_scores
from termloom_models.metrics.consistency import Align
from termloom_models.metrics.scorecard import Scorecard
from termloom_models.model import Model
from termloom_models.settings import EvaluateSettings
from termloom_models.translation.backends import open_backend
from termloom_models.translation.backends.backend import BackendOptions
from termloom_models.translation.lines import LineTranslator
from termloom_models.translation.llm.settings import Connection
from termloom_models.translation.llm.usage import recorded
from termloom_models.translation.messages.pieces import Passage
from termloom_models.translation.messages.translator import MessageTranslator

TranslateWithTerms = Callable[[Sequence[str], Sequence[Sequence[Term]]], Sequence[str]]


def evaluate(model: Model, sets: Path, settings: EvaluateSettings, out: Path, align: Align | None = None) -> None:
    """Score a network in the three modes, in one pass."""
    check_comet(settings.comet)

    def translate(sources: Sequence[str], terms: Sequence[Sequence[Term]]) -> Sequence[str]:
        fast = settings.engine == "auto" and not model.card.shape
        with progress(f"evaluate {model.card.method}", len(sources), "sentences") as advance:
            return model.translate(sources, terms, settings.beam, advance, fast=fast, **settings.switches)

    _score_modes(translate, model.card.languages.target, sets, settings, out, align)


def evaluate_llm(
    model: Path,
    connection: Connection,
    sets: Path,
    settings: EvaluateSettings,
    out: Path,
    align: Align | None = None,
) -> None:
    """Score a language model in the three modes. It is told of the terms, and isn't asked again for them."""
    check_comet(settings.comet)
    options = BackendOptions(None, None, None, settings.beam, settings.engine, False, llm=connection.model_dump())
    backend = open_backend(str(model), options)
    translator = MessageTranslator(LineTranslator(backend, force=False), GlossaryIndex([], backend.languages))

    def translate(sources: Sequence[str], terms: Sequence[Sequence[Term]]) -> Sequence[str]:
        return [line.translation for line in translator.translate(list(map(Passage, sources, terms)))]

    with recorded(lambda: backend.usage, out):
        _score_modes(translate, backend.languages.target, sets, settings, out, align)


def _score_modes(
    translate: TranslateWithTerms,
    language: str,
    sets: Path,
    settings: EvaluateSettings,
    out: Path,
    align: Align | None,
) -> None:
    """Translate the test set in each mode, and write `scores.json` and `translations.jsonl`.

    As in WMT23, `term_success` is of the proper terms in every mode. `given_term_success` is of the terms
    that the mode gives.
    """
    tests = {mode: read_set(sets, "test", mode) for mode in MODES}
    sources, references = [example.source for example in tests[1]], [example.target for example in tests[1]]
    terms = {mode: [example.terms for example in tests[mode]] for mode in MODES}
    translated = translate(sources * len(MODES), [given for mode in MODES for given in terms[mode]])
    outputs = {
        mode: translated[index * len(sources) : (index + 1) * len(sources)] for index, mode in enumerate(MODES)
    }

    scores = {}
    for mode in MODES:
        card = Scorecard.of(sources, outputs[mode], references, terms[2], language, align)
        if settings.comet:
            card.add("comet", comet_scores(settings.comet, sources, outputs[mode], references))
        success, count = term_success(sources, outputs[mode], terms[mode], language)
        scores[f"mode{mode}"] = card.summary() | {"given_term_success": success, "given_terms": count}
    write_json(out / "scores.json", scores)
    rows = (
        {"source": source, "reference": references[index]}
        | {
            f"mode{mode}": {
                "output": outputs[mode][index],
                "terms": [term[:2] for term in terms[mode][index]],
            }
            for mode in MODES
        }
        for index, source in enumerate(sources)
    )
    write_lines(out / "translations.jsonl", map(json_line, rows))
