"""`report.html`: one page for a build, which needs no other file and no network. So is `comparison.html`."""

import base64
import hashlib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from termloom_data.files import checksum, read_json, write_lines
from termloom_data.glossary.changes import CHANGES, summarise_changes
from termloom_data.text.languages import NAMES, Languages
from termloom_flows.report.charts import histogram, line_chart
from termloom_flows.report.samples import choose_samples, mark
from termloom_flows.report.terms import glossary_facts
from termloom_models.comparison.tables import comet_note, tables


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {
        "n": "{:,}".format,
        "score": lambda value: "–" if value is None else f"{value:.1f}",
    }
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment


def render(template: str, languages: Languages, **facts: object) -> str:
    direction = " to ".join(NAMES.get(code, code) for code in languages.sides.values())
    common = {"languages": languages, "direction": direction, "mark": mark, "histogram": histogram}
    return _environment().get_template(template).render(common | facts)


def _write(path: Path, template: str, languages: Languages, **facts: object) -> None:
    write_lines(path, [render(template, languages, **facts)])


def _script() -> dict[str, str]:
    """The page's one script, and the hash by which its content security policy allows that and no other."""
    text = (files(__name__) / "search.js").read_text(encoding="utf-8")
    return {"text": text, "hash": f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"}


def _stale(build: Path, facts: dict[str, Any]) -> bool:
    return bool(facts["trained_on"] != checksum(build / "data" / "sets" / "train.mode2.parquet"))


def _write_comparison(build: Path, manifest: dict[str, Any], languages: Languages) -> None:
    facts, results = manifest["comparison"], read_json(build / "comparison" / "comparison.json")
    _write(
        build / "comparison.html",
        "comparison.html",
        languages,
        results=results,
        tables=tables(results),
        comet_note=comet_note(results),
        settings=facts["settings"],
        stale=_stale(build, facts),
        version=manifest["termloom"],
        script=None,
    )


def _charts(curves: Mapping[str, Any]) -> dict[str, Any]:
    def chart(points: str, value: str) -> object:
        return line_chart({name: [(p["epoch"], p[value]) for p in own[points]] for name, own in curves.items()})

    return {"loss": chart("losses", "loss"), "chrf": chart("validations", "chrf")}


def draw_curves(curves: Mapping[str, Any]) -> str:
    """The training curves as one SVG picture."""
    return _environment().get_template("curves.svg").render(_charts(curves))


def _training(build: Path, manifest: dict[str, Any]) -> dict[str, Any]:
    facts = dict(manifest["training"])
    curves = {name: read_json(build / "training" / name / "curve.json") for name in facts["development_chrf"]}
    return facts | _charts(curves) | {"curves": curves, "stale": _stale(build, facts)}


def write_report(build: Path) -> None:
    manifest = read_json(build / "manifest.json")
    languages = Languages.model_validate(manifest["data"]["settings"]["languages"])
    if "comparison" in manifest:
        _write_comparison(build, manifest, languages)
    evaluated = manifest.get("evaluation")
    spread = build / "data" / "distributions.json"
    _write(
        build / "report.html",
        "page.html",
        languages,
        manifest=manifest,
        counts=manifest["data"]["counts"],
        distributions=read_json(spread) if spread.exists() else None,
        training=_training(build, manifest) if "training" in manifest else None,
        scores=evaluated and read_json(build / "scores.json"),
        samples=evaluated
        and choose_samples(build / "evaluation", evaluated["methods"], manifest["training"]["chosen"]),
        script=_script(),
        told=summarise_changes,
        change_kinds=CHANGES,
        **glossary_facts(build / "data", languages),
    )


def write_filter_report(
    path: Path, languages: Languages, counts: dict[str, Any], distributions: dict[str, Any]
) -> None:
    """The filters' part of the page, alone."""
    _write(path, "filter.html", languages, counts=counts, distributions=distributions, script=None)
