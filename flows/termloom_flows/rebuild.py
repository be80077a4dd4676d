"""The rebuild flow: from the sources to the glossary and the sets."""

import logging
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from prefect import Task, flow

from termloom_data.datasets.phrase_pairs import PhraseFinder
from termloom_data.errors import InputError
from termloom_data.files import checksum, checksums, read_json
from termloom_data.formats.corpora.public import is_public
from termloom_data.formats.tables.findings import read_findings
from termloom_data.glossary.changes import summarise_changes
from termloom_data.ingest import short_names
from termloom_data.mining.sightings import SightingFinder
from termloom_data.stage import PairStage
from termloom_data.text.languages import Languages
from termloom_flows.builds.folder import BuildPart
from termloom_flows.builds.store import Builds
from termloom_flows.config.plan import Plan, check_training, protect_project
from termloom_flows.config.project_file import load_project, require_project
from termloom_flows.config.schema import Project
from termloom_flows.evaluate import evaluate
from termloom_flows.runtime import artifacts
from termloom_flows.runtime.downstream import downstream
from termloom_flows.runtime.retraining import is_due
from termloom_flows.runtime.runs import run_name, running
from termloom_flows.runtime.shards import Shards
from termloom_flows.train import train
from termloom_tasks import corpus
from termloom_tasks.cache import Cache
from termloom_tasks.outcome import CACHED, Stages, stage_task
from termloom_tasks.table import PairTable

log = logging.getLogger("termloom")
_SECTIONS = {"languages", "filter", "domain", "similarity", "annotate", "align", "terms", "split"}


@stage_task("check inputs")
def _planned(project: Path) -> tuple[Project, Plan]:
    """A task, so that a download or a shared disk that fails for a moment is tried again."""
    settings = load_project(project)
    protect_project(settings, Builds(project).outputs)
    return settings, Plan.of(settings)


def _ingested(project: Project, cache: Cache, stages: Stages) -> PairTable:
    languages = project.languages
    for path in (path for source in project.sources for path in source.files if is_public(path)):
        stages.run(f"fetch {path.stem}", corpus.fetch_corpus, path, languages)
    sources = [
        stages.run(f"ingest {s.name}", corpus.ingest_source, cache, s, languages, project.filter.repair)
        for s in project.sources
    ]
    return PairTable(cache, stages.run("rules", corpus.apply_rules, cache, sources, languages, project.filter))


def _terms(project: Project, plan: Plan, table: PairTable, stages: Stages) -> tuple[PairTable, Plan]:
    """The table of every pair, with the terms of those that the filters keep; and the plan that made it."""

    def sifted(label: str, task: Task[..., Any], stage: PairStage | None, *settings: object) -> PairTable:
        own = replace(table, stages=(stage,) if stage else ())
        return replace(table, folder=stages.run(label, task, own, *settings))

    if project.domain.keep < 1:
        table = sifted("domain filter", corpus.filter_domain, None, project.languages, project.domain)
    with Shards(table.cache, stages, project.execution) as shards:
        if plan.language:
            shards.extend(table, plan.language)
            table = sifted("language filter", corpus.filter_language, plan.language, project.filter)
        if plan.one_pass:
            table = shards.extend(shards.extend(table, plan.annotator), plan.one_pass)
        elif plan.similarity:
            shards.extend(table, plan.similarity)
        if plan.similarity:
            scorer = plan.one_pass or plan.similarity
            table = sifted("similarity filter", corpus.filter_similarity, scorer, project.similarity)
        if plan.one_pass:
            cached = stages.states[plan.one_pass.name] == CACHED
            stages.record(plan.aligner.name, cached, time.monotonic(), ", in similarity's pass")
        else:
            table = shards.extend(table, plan.annotator)
            if project.align.tuned:
                stages.run("tune aligner", corpus.tune_aligner, table, plan.aligner, project.align.tuned)
                plan = plan.tuned(project)
            table = shards.extend(table, plan.aligner)
        finders = plan.finder, SightingFinder(plan.finder), PhraseFinder(plan.finder)
        for stage in finders:
            shards.extend(table, stage)
    return replace(table, stages=finders), plan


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
    log.info("glossary.tsv: %s", summarise_changes(row["change"] for row in rows))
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


def _data(settings: Project, plan: Plan, builds: Builds, stages: Stages) -> BuildPart:
    table, plan = _terms(settings, plan, _ingested(settings, builds.cache, stages), stages)
    names, languages = [source.name for source in settings.sources], settings.languages
    band = settings.similarity if plan.similarity else None
    spread = stages.run("score distributions", corpus.describe_scores, table, settings.filter, band)
    table = replace(table, folder=stages.run("split", corpus.split_corpus, table, names, settings.split))
    counts = stages.run("term statistics", corpus.count_terms, table)
    mined = stages.run("glossary", corpus.make_glossary, table, languages, settings.terms)
    files = {
        "glossary.tsv": mined / "glossary.tsv",
        corpus.INCONSISTENT: mined / corpus.INCONSISTENT,
        "sets": stages.run("sets", corpus.make_sets, table, counts, languages, settings.terms),
        "rejected.jsonl": table.folder / "rejected.jsonl",
        corpus.DISTRIBUTIONS: spread / corpus.DISTRIBUTIONS,
    }
    if changed := _changes(builds, files["glossary.tsv"], languages, stages):
        files[corpus.CHANGES] = changed / corpus.CHANGES
    facts = {
        "inputs": _inputs(settings),
        "settings": settings.model_dump(mode="json", include=_SECTIONS),
        "models": plan.models(),
        "counts": read_json(table.folder / "summary.json"),
    }
    artifacts.show_funnel(facts["counts"])
    artifacts.show_glossary(files["glossary.tsv"], languages)
    artifacts.show_inconsistent(read_findings(files[corpus.INCONSISTENT]))
    builds.cache.remember("rebuild", stages.folders)
    return BuildPart(files, facts, stages.states)


@flow(name="termloom-rebuild", flow_run_name=run_name("rebuild"), persist_result=False)
def rebuild(project: Path, publish: bool = True, retrain: bool = False) -> BuildPart:
    """Filter and align the corpus of a project file, and build its glossary and sets.

    With `retrain`, a model is then trained again if enough pairs have changed. It must score no worse to be kept.
    """
    if retrain and not publish:
        raise InputError("retrain: a rebuild that doesn't publish can't retrain. Turn one of the two off.")
    builds, stages = Builds(project), Stages()
    require_project(project)
    with running(builds, locked=publish, patient=True):
        (settings, plan), _ = stages.quietly(_planned, project)
        part = _data(settings, plan, builds, stages)
        if publish:
            builds.publish({"data": part})
        if retrain and is_due(builds, part.files["sets"], settings):
            check_training(settings)
            part.stages = train_and_publish(project, settings, part, keep_better=True)
    return part


def _rival(builds: Builds, candidate: Path) -> Path | None:
    current = builds.current / "model"
    return current.resolve() if current.exists() and checksums(current) != checksums(candidate) else None


def train_and_publish(project: Path, settings: Project, data: BuildPart, keep_better: bool) -> dict[str, str]:
    """Train, evaluate and publish. Returns the state that each stage ended in."""
    builds, sets = Builds(project), data.files["sets"]
    training = downstream(train, project, settings, sets=sets)
    models = {method: folder / "model" for method, folder in training.files.items()}
    new = models[training.facts["chosen"]]
    rival = _rival(builds, new) if keep_better else None
    contest = {"contest": {"current": rival, "new": new}} if rival else {}
    evaluation = downstream(evaluate, project, settings, sets=sets, models=models, **contest)
    scores, accepted = evaluation.facts.pop("contest", None), True
    if scores:
        accepted = scores["current"] is None or scores["new"] >= scores["current"]
        current = "can't be scored" if scores["current"] is None else f"scores {scores['current']:.2f}"
        told = f"The new model scores {scores['new']:.2f} chrF on the development set. The current one {current}"
        told += ", and is replaced." if accepted else ", and stays."
        log.log(logging.INFO if accepted else logging.WARNING, "%s", told)
        artifacts.show_decision("new-model", told, "Whether the new model replaces the current one")
    builds.publish({"data": data} | ({"training": training, "evaluation": evaluation} if accepted else {}))
    builds.note_training(sets)
    return data.stages | training.stages | evaluation.stages
