"""The rebuild flow: from the sources to the glossary and the sets."""

import logging
import time
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from prefect import flow

from termloom_data.alignment.aligner import Aligner
from termloom_data.datasets.set_files import set_size
from termloom_data.errors import InputError
from termloom_data.files import checksum, checksums, read_json
from termloom_data.formats.corpora.public import is_public
from termloom_data.formats.tables.findings import read_findings
from termloom_data.formats.writer import write_glossary
from termloom_data.ingest import short_names
from termloom_data.mining.lexicon import read_verdicts
from termloom_data.pipeline import run_phase
from termloom_data.senses.chooser import goes_without_chooser
from termloom_data.text.languages import Languages
from termloom_flows.builds.folder import BuildPart
from termloom_flows.builds.inputs import load_for_run
from termloom_flows.builds.layout import SENSES, TERMBASE
from termloom_flows.builds.measures import read_terms
from termloom_flows.builds.store import Builds
from termloom_flows.config.model_choice import small_corpus_warning
from termloom_flows.config.plan import Plan, check_training
from termloom_flows.config.schema import Project
from termloom_flows.config.targets import find_target, usual_code
from termloom_flows.evaluate import evaluate
from termloom_flows.runtime import artifacts
from termloom_flows.runtime.downstream import downstream
from termloom_flows.runtime.flow_runner import FlowRunner
from termloom_flows.runtime.languages import parts_of_each
from termloom_flows.runtime.pools import holding_pool, release_pool
from termloom_flows.runtime.publishing import Publisher
from termloom_flows.runtime.retraining import decide_retraining
from termloom_flows.runtime.runs import report_crash, run_name, running, several_targets
from termloom_flows.runtime.tokens import note_tokens
from termloom_flows.sync import syncing_afterwards
from termloom_flows.train import train
from termloom_tasks import corpus
from termloom_tasks.cache import Cache
from termloom_tasks.outcome import CACHED, Stages, stage_task
from termloom_tasks.senses import encode_examples
from termloom_tasks.table import IngestedTable, PairTable

_SECTIONS = {"languages", "filter", "domain", "similarity", "annotate", "align", "terms", "split"}


@stage_task("check inputs")
def _load_and_check(project: Path, tgt: str | None) -> tuple[Project, Plan]:
    """Load the project and make its plan. It is a task so that a failed download or read is tried again."""
    settings = load_for_run(find_target(project, tgt))
    return settings, Plan.of(settings)


def _ingest(project: Project, cache: Cache, stages: Stages, lock: Path) -> PairTable:
    languages = project.languages
    files = [path for source in project.sources for path in source.files]
    for path in filter(is_public, [*files, *filter(None, [project.terms.titles])]):
        stages.run(f"fetch {path.stem}", corpus.fetch_corpus, path, languages)
    folders = [
        stages.run(
            f"ingest {source.name}", corpus.ingest_source, cache, source, languages, project.filter.repair, lock
        )
        for source in project.sources
    ]
    return IngestedTable(cache, folders)


def _run_phases(project: Project, plan: Plan, table: PairTable, stages: Stages) -> PairTable:
    """Filter, align and mine the table. Return it with the columns of the mining stages."""
    with holding_pool() as pools:
        runner = FlowRunner(table, stages, project.execution, pools)
        run_phase("filter", plan, runner)
        run_phase("align", plan, runner)
        if plan.one_pass:
            cached = stages.states[plan.one_pass.name] == CACHED
            stages.record(Aligner.name, cached, time.monotonic(), ", in similarity's pass")
        earlier = len(runner.table.stages)
        run_phase("mine", plan, runner)
    return replace(runner.table, stages=runner.table.stages[earlier:])


def _glossary_changes(builds: Builds, glossary: Path, languages: Languages, stages: Stages) -> Path | None:
    """Return the folder with the changes from the current build. An unchanged glossary keeps its last ones."""
    previous = builds.current / "data"
    if not (previous / "glossary.tsv").exists():
        return None
    if builds.manifest()["data"]["files"]["glossary.tsv"] == checksum(glossary):
        return previous.resolve() if (previous / corpus.CHANGES).exists() else None
    folder = stages.run(
        "glossary changes", corpus.compare_glossaries, builds.cache, previous / "glossary.tsv", glossary, languages
    )
    artifacts.show_changes(read_findings(folder / corpus.CHANGES))
    return folder


def _describe_inputs(project: Project) -> dict[str, object]:
    sources = {
        source.name: source.model_dump(exclude={"name"})
        | {"files": {name: checksum(path) for path, name in short_names(source.files).items()}}
        for source in project.sources
    }
    lists = {name: checksum(path) for name, path in project.terms.lists.items()}
    return {"sources": sources, "lists": lists, "excluded": list(map(checksum, project.filter.exclude))}


def _build_data(settings: Project, plan: Plan, builds: Builds, stages: Stages) -> BuildPart:
    lock, locale = builds.target.lock, usual_code(settings.locales[1])
    table = _run_phases(settings, plan, _ingest(settings, builds.cache, stages, lock), stages)
    names, languages = [source.name for source in settings.sources], settings.languages
    distributions = stages.run("score distributions", corpus.describe_scores, table, plan.rules, plan.similarity)
    split = stages.run("split", corpus.split_corpus, table, names, settings.split)
    table = replace(table, folders=[split])
    counts = stages.run("term statistics", corpus.count_terms, table)
    mined = stages.run("glossary", corpus.make_glossary, table, languages, settings.terms)
    notes = None
    if settings.train.pretrained:  # It may be a language model, which only a download would show.
        notes = stages.run("notes", corpus.collect_notes, builds.cache, settings.sources, languages, lock)
    files = {
        "glossary.tsv": mined / "glossary.tsv",
        corpus.INCONSISTENT: mined / corpus.INCONSISTENT,
        "sets": stages.run("sets", corpus.make_sets, table, counts, languages, settings.terms, notes),
        "memory": stages.run(
            "memory", corpus.make_memory, table, settings.sources, languages, settings.filter, lock, locale
        ),
        "rejected.jsonl": split / "rejected.jsonl",
        corpus.DISTRIBUTIONS: distributions / corpus.DISTRIBUTIONS,
    }
    if not goes_without_chooser():
        inputs = files["glossary.tsv"], files["memory"], languages, builds.current / SENSES
        files["senses"] = stages.run("senses", encode_examples, builds.cache, *inputs)
    if settings.terms.glossary:
        files[TERMBASE] = builds.cache.work(TERMBASE)
        write_glossary(files[TERMBASE], read_verdicts(settings.terms, languages)[0])
    if changed := _glossary_changes(builds, files["glossary.tsv"], languages, stages):
        files[corpus.CHANGES] = changed / corpus.CHANGES
    facts = {
        "inputs": _describe_inputs(settings),
        "settings": settings.model_dump(mode="json", include=_SECTIONS),
        "models": plan.models(),
        "counts": read_json(split / "summary.json"),
        "glossary": read_terms(files["glossary.tsv"]).sizes(),
    }
    artifacts.show_funnel(facts["counts"])
    artifacts.show_glossary(files["glossary.tsv"], languages)
    artifacts.show_inconsistent(read_findings(files[corpus.INCONSISTENT]))
    builds.cache.remember("rebuild", stages.folders)
    return BuildPart(files, facts, stages.states)


@flow(name="termloom-rebuild", flow_run_name=run_name("rebuild"), persist_result=False, on_crashed=[report_crash])
def rebuild(
    project: Path,
    publish: bool = True,
    retrain: bool = False,
    publish_anyway: bool = False,
    tgt: str | None = None,
) -> BuildPart:
    """Filter and align the corpus of a project file, and build its glossary and sets.

    With `retrain`, a model is then trained again if enough pairs have changed. It must score no worse to be kept.
    The sync flow then runs too, if the project's `rebuild.sync` is set.
    A build that breaks the project's limits is held, unless `publish_anyway` is set.
    Each target language is a subflow. `tgt` runs one of them alone.
    """
    if retrain and not publish:
        raise InputError("retrain: a rebuild that doesn't publish can't retrain. Turn one of the two off.")
    with syncing_afterwards(project, tgt) if retrain else nullcontext():
        if targets := several_targets(project, tgt):
            return parts_of_each(
                targets, lambda code: rebuild(project, publish, retrain, publish_anyway, code), patient=True
            )
        return _rebuild_language(project, publish, retrain, publish_anyway, tgt)


def _rebuild_language(
    project: Path, publish: bool, retrain: bool, publish_anyway: bool, tgt: str | None
) -> BuildPart:
    with running(project, tgt, publish, patient=True) as publisher:
        builds, stages = publisher.builds, Stages()
        (settings, plan), _ = stages.call(_load_and_check, project, tgt)
        part = _build_data(settings, plan, builds, stages)
        if not publish:
            return part
        retraining = decide_retraining(builds, part.files["sets"], settings) if retrain else None
        publisher.admit(part, settings, publish_anyway, compares=bool(retraining and retraining.due))
        publisher.publish({"data": part})
        if retraining:
            publisher.summary.note(retraining.reason)
            artifacts.show_decision("retraining", retraining.reason, "Whether the model is trained again")
        if retraining and retraining.due:
            check_training(settings)
            part.stages = train_and_publish(settings, part, publisher, keep_better=True)
    return part


def _current_model_if_different(builds: Builds, new: Path) -> Path | None:
    current = builds.current / "model"
    return current.resolve() if current.exists() and checksums(current) != checksums(new) else None


def train_and_publish(
    settings: Project, data: BuildPart, publisher: Publisher, keep_better: bool
) -> dict[str, str]:
    """Train, evaluate and publish. Return the state that each stage ended in."""
    builds, sets = publisher.builds, data.files["sets"]
    if warning := small_corpus_warning(settings, set_size(sets, "train")):
        publisher.summary.note(warning, logging.WARNING)
    release_pool()
    training = downstream(train, builds.target, settings, sets=sets)
    models = {method: folder / "model" for method, folder in training.files.items()}
    new = models[training.facts["chosen"]]
    rival = _current_model_if_different(builds, new) if keep_better else None
    contest = {"contest": {"current": rival, "new": new}} if rival else {}
    shipped = {"glossary": data.files["glossary.tsv"], "chosen": training.facts["chosen"]}
    evaluation = downstream(evaluate, builds.target, settings, sets=sets, models=models, **shipped, **contest)
    note_tokens(publisher.summary, training, evaluation)
    scores, accepted = evaluation.facts.pop("contest", None), True
    if scores:
        accepted = scores["current"] is None or scores["new"] >= scores["current"]
        current = "can't be scored" if scores["current"] is None else f"scores {scores['current']:.2f}"
        message = (
            f"The new model scores {scores['new']:.2f} chrF on the development set. The current one {current}"
        )
        message += ", and is replaced." if accepted else ", and stays."
        publisher.summary.note(message, logging.INFO if accepted else logging.WARNING)
        artifacts.show_decision("new-model", message, "Whether the new model replaces the current one")
    publisher.publish({"data": data} | ({"training": training, "evaluation": evaluation} if accepted else {}))
    builds.note_training(sets)
    return data.stages | training.stages | evaluation.stages
