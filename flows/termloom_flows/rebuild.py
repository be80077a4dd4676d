"""The rebuild flow: from the sources to the glossary and the sets."""

import logging
import time
from contextlib import nullcontext
from pathlib import Path

from prefect import flow

from termloom_data.files import checksum, read_json
from termloom_data.formats.findings import read_findings
from termloom_data.ingest import short_names
from termloom_data.languages import Languages
from termloom_data.terms.audit import told
from termloom_data.terms.phrase_pairs import PhraseFinder
from termloom_data.terms.sightings import SightingFinder
from termloom_flows import artifacts
from termloom_flows.builds import Builds, Part
from termloom_flows.plan import Plan, protect_project
from termloom_flows.project import Project
from termloom_flows.project_file import load_project
from termloom_flows.shards import Shards
from termloom_tasks import corpus
from termloom_tasks.cache import Cache
from termloom_tasks.outcome import CACHED, Stages

log = logging.getLogger("termloom")
_SECTIONS = {"languages", "filter", "domain", "similarity", "annotate", "align", "terms", "split"}


def _terms(project: Project, plan: Plan, cache: Cache, stages: Stages) -> tuple[Path, Plan]:
    """The table of every pair, with the terms of those that the filters keep; and the plan that made it."""
    sources = [
        stages.run(f"ingest {s.name}", corpus.ingest_source, cache, s, project.languages, project.filter.repair)
        for s in project.sources
    ]
    table = stages.run("rules", corpus.apply_rules, cache, sources, project.languages, project.filter)
    if project.domain.keep < 1:
        table = stages.run("domain filter", corpus.filter_domain, cache, table, project.languages, project.domain)
    with Shards(cache, stages, project.execution) as shards:
        if plan.language:
            table = shards.extend(table, plan.language)
            table = stages.run("language filter", corpus.filter_language, cache, table, project.filter)
        if plan.one_pass:
            table = shards.extend(table, plan.annotator)
        if plan.similarity:
            table = shards.extend(table, plan.one_pass or plan.similarity)
            table = stages.run("similarity filter", corpus.filter_similarity, cache, table, project.similarity)
        if plan.one_pass:
            cached = stages.states[plan.one_pass.name] == CACHED
            stages.record(plan.aligner.name, cached, time.monotonic(), ", in similarity's pass")
        else:
            table = shards.extend(table, plan.annotator)
            if project.align.tuned:
                stages.run("tune aligner", corpus.tune_aligner, table, plan.aligner, project.align.tuned)
                plan = plan.tuned(project)
            table = shards.extend(table, plan.aligner)
        for stage in (plan.finder, SightingFinder(plan.finder), PhraseFinder(plan.finder)):
            table = shards.extend(table, stage)
    return table, plan


def _changes(builds: Builds, glossary: Path, languages: Languages, stages: Stages) -> Path | None:
    """The folder with what differs from the current build. An unchanged glossary keeps its last changes."""
    previous = builds.current / "data"
    if not (previous / "glossary.tsv").exists():
        return None
    if builds.manifest()["data"]["files"]["glossary.tsv"] == checksum(glossary):
        log.info("glossary.tsv: no term changed")
        return previous.resolve() if (previous / corpus.CHANGES).exists() else None
    folder = stages.run(
        "glossary changes", corpus.compare_glossaries, builds.cache, previous / "glossary.tsv", glossary, languages
    )
    rows = read_findings(folder / corpus.CHANGES)
    log.info("glossary.tsv: %s", told(row["change"] for row in rows))
    artifacts.show_changes(rows)
    return folder


def _inputs(project: Project) -> dict[str, object]:
    sources = {
        source.name: source.model_dump(exclude={"name"})
        | {"files": {name: checksum(path) for path, name in short_names(source.files).items()}}
        for source in project.sources
    }
    lists = {name: checksum(path) for name, path in project.terms.lists.items()}
    return {"sources": sources, "lists": lists, "excluded": list(map(checksum, project.filter.exclude))}


@flow(name="termloom-rebuild", flow_run_name="rebuild", persist_result=False)
def rebuild(project: Path, publish: bool = True) -> Part:
    """Filter and align the corpus of a project file, and build its glossary and sets."""
    settings, builds, stages = load_project(project), Builds(project), Stages()
    protect_project(settings, builds.outputs)
    plan, cache = Plan.of(settings), builds.cache
    with builds.locked() if publish else nullcontext():
        table, plan = _terms(settings, plan, cache, stages)
        names = [source.name for source in settings.sources]
        band = settings.similarity if plan.similarity else None
        spread = stages.run("score distributions", corpus.describe_scores, cache, table, settings.filter, band)
        table = stages.run("split", corpus.split_corpus, cache, table, names, settings.split)
        counts = stages.run("term statistics", corpus.count_terms, cache, table)
        mined = stages.run("glossary", corpus.make_glossary, cache, table, settings.languages, settings.terms)
        files = {
            "glossary.tsv": mined / "glossary.tsv",
            corpus.INCONSISTENT: mined / corpus.INCONSISTENT,
            "sets": stages.run("sets", corpus.make_sets, cache, table, counts, settings.languages, settings.terms),
            "rejected.jsonl": table / "rejected.jsonl",
            corpus.DISTRIBUTIONS: spread / corpus.DISTRIBUTIONS,
        }
        if changed := _changes(builds, files["glossary.tsv"], settings.languages, stages):
            files[corpus.CHANGES] = changed / corpus.CHANGES
        facts = {
            "inputs": _inputs(settings),
            "settings": settings.model_dump(mode="json", include=_SECTIONS),
            "models": plan.models(),
            "counts": read_json(table / "summary.json"),
        }
        artifacts.show_funnel(facts["counts"])
        artifacts.show_glossary(files["glossary.tsv"], settings.languages)
        artifacts.show_inconsistent(read_findings(files[corpus.INCONSISTENT]))
        part = Part(files, facts, stages.states)
        if publish:
            builds.publish({"data": part})
    return part
