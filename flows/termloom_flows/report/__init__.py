"""`report.html`: one page for a build, which needs no other file and no network."""

from collections import Counter
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from termloom_data.files import checksum, read_json, write_lines
from termloom_data.formats.glossary import Sense, read_glossary
from termloom_data.languages import NAMES, Languages
from termloom_flows.report.charts import line_chart
from termloom_flows.report.samples import choose_samples, mark

_TOP_TERMS = 40
_TOP_OF_KIND = 8


def _glossary(path: Path, languages: Languages) -> dict[str, Any]:
    terms: dict[str, list[Sense]] = {}
    for sense in read_glossary(path, languages):
        terms.setdefault(sense.source, []).append(sense)
    kinds = Counter(senses[0].kind for senses in terms.values())
    return {
        "terms": len(terms),
        "senses": sum(map(len, terms.values())),
        "top": list(terms.values())[:_TOP_TERMS],
        "kinds": [
            (kind, count, [senses[0] for senses in terms.values() if senses[0].kind == kind][:_TOP_OF_KIND])
            for kind, count in kinds.most_common()
        ],
    }


def _training(build: Path, manifest: dict[str, Any]) -> dict[str, Any]:
    facts = manifest["training"]
    curves = {name: read_json(build / "training" / name / "curve.json") for name in facts["development_chrf"]}

    def chart(points: str, value: str) -> object:
        return line_chart({name: [(p["epoch"], p[value]) for p in own[points]] for name, own in curves.items()})

    return facts | {
        "curves": curves,
        "loss": chart("losses", "loss"),
        "chrf": chart("validations", "chrf"),
        "stale": facts["trained_on"] != checksum(build / "data" / "sets" / "train.mode2.parquet"),
    }


def write_report(build: Path) -> None:
    manifest = read_json(build / "manifest.json")
    languages = Languages.model_validate(manifest["data"]["settings"]["languages"])
    evaluated = manifest.get("evaluation")
    environment = Environment(
        loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {
        "n": "{:,}".format,
        "score": lambda value: "–" if value is None else f"{value:.1f}",
    }
    page = environment.get_template("page.html").render(
        manifest=manifest,
        languages=languages,
        direction=" to ".join(NAMES.get(code, code) for code in languages.sides.values()),
        counts=manifest["data"]["counts"],
        glossary=_glossary(build / "data" / "glossary.tsv", languages),
        training=_training(build, manifest) if "training" in manifest else None,
        scores=evaluated and read_json(build / "scores.json"),
        samples=evaluated
        and choose_samples(build / "evaluation", evaluated["methods"], manifest["training"]["chosen"]),
        mark=mark,
    )
    write_lines(build / "report.html", [page])
