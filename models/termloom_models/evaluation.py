"""Scoring a model on the test set in the three modes."""

from pathlib import Path

from termloom_data.datasets.set_files import MODES, read_set
from termloom_data.files import json_line, write_json, write_lines
from termloom_data.progress import progress
from termloom_models.metrics import term_success
from termloom_models.metrics.comet import check_comet, comet_scores
from termloom_models.metrics.consistency import Align
from termloom_models.metrics.scorecard import Scorecard
from termloom_models.model import Model
from termloom_models.settings import EvaluateSettings


def evaluate(model: Model, sets: Path, settings: EvaluateSettings, out: Path, align: Align | None = None) -> None:
    """Translate the test set in each mode, and write `scores.json` and `translations.jsonl`.

    As in WMT23, `term_success` is of the proper terms in every mode. `given_term_success` is of the terms
    that the mode gives.
    """
    check_comet(settings.comet)
    tests = {mode: read_set(sets, "test", mode) for mode in MODES}
    sources, references = [example.source for example in tests[1]], [example.target for example in tests[1]]
    terms = {mode: [example.terms for example in tests[mode]] for mode in MODES}
    with progress(f"evaluate {model.card.method}", len(sources) * len(MODES), "sentences") as advance:
        all_terms = [given for mode in MODES for given in terms[mode]]
        fast = settings.engine == "auto" and not model.card.shape
        translated = model.translate(
            sources * len(MODES), all_terms, settings.beam, advance, fast=fast, **settings.switches
        )
    outputs = {
        mode: translated[index * len(sources) : (index + 1) * len(sources)] for index, mode in enumerate(MODES)
    }

    scores, language = {}, model.card.languages.target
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
