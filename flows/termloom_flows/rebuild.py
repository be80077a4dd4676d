"""The rebuild flow: from the sources to the glossary and the sets."""

from contextlib import nullcontext
from pathlib import Path

from prefect import flow

from termloom_data.files import checksum, read_json
from termloom_data.ingest import short_names
from termloom_flows import artifacts
from termloom_flows.builds import Builds, Part
from termloom_flows.plan import Plan, protect_project
from termloom_flows.project import Project
from termloom_flows.project_file import load_project
from termloom_flows.shards import Shards
from termloom_tasks import corpus
from termloom_tasks.cache import Cache
from termloom_tasks.outcome import Stages

_SECTIONS = {"languages", "filter", "similarity", "annotate", "align", "terms", "split"}


def _candidates(project: Project, plan: Plan, cache: Cache, stages: Stages) -> Path:
    """The table of every pair, with the candidate terms of those that the filters keep."""
    sources = [
        stages.run(f"ingest {source.name}", corpus.ingest_source, cache, source, project.languages)
        for source in project.sources
    ]
    table = stages.run("rules", corpus.apply_rules, cache, sources, project.filter)
    with Shards(cache, stages, project.execution) as shards:
        if plan.language:
            table = shards.extend(table, plan.language)
            table = stages.run("language filter", corpus.filter_language, cache, table, project.filter)
        if plan.similarity:
            table = shards.extend(table, plan.similarity)
            table = stages.run("similarity filter", corpus.filter_similarity, cache, table, project.similarity)
        for stage in (plan.annotator, plan.aligner, plan.finder):
            table = shards.extend(table, stage)
    return table


def _inputs(project: Project) -> dict[str, object]:
    sources = {
        source.name: source.model_dump(exclude={"name"})
        | {"files": {name: checksum(path) for path, name in short_names(source.files).items()}}
        for source in project.sources
    }
    return {"sources": sources, "lists": {name: checksum(path) for name, path in project.terms.lists.items()}}


@flow(name="termloom-rebuild", flow_run_name="rebuild", persist_result=False)
def rebuild(project: Path, publish: bool = True) -> Part:
    """Filter and align the corpus of a project file, and build its glossary and sets."""
    settings, builds, stages = load_project(project), Builds(project), Stages()
    protect_project(settings, builds.outputs)
    plan, cache = Plan.of(settings), builds.cache
    with builds.locked() if publish else nullcontext():
        table = _candidates(settings, plan, cache, stages)
        names = [source.name for source in settings.sources]
        table = stages.run("split", corpus.split_corpus, cache, table, names, settings.split)
        counts = stages.run("term statistics", corpus.count_terms, cache, table)
        common = cache, table, counts, settings.languages, settings.terms
        files = {
            "glossary.tsv": stages.run("glossary", corpus.make_glossary, *common) / "glossary.tsv",
            "sets": stages.run("sets", corpus.make_sets, *common),
            "rejected.jsonl": table / "rejected.jsonl",
        }
        facts = {
            "inputs": _inputs(settings),
            "settings": settings.model_dump(mode="json", include=_SECTIONS),
            "models": plan.models(),
            "counts": read_json(table / "summary.json"),
        }
        artifacts.show_funnel(facts["counts"])
        artifacts.show_glossary(files["glossary.tsv"], settings.languages)
        part = Part(files, facts, stages.states)
        if publish:
            builds.publish({"data": part})
    return part
