"""Reading a project's history: which builds are sound, and which one to judge against or to go back to."""

from collections.abc import Sequence
from dataclasses import replace

from termloom_data.errors import InputError
from termloom_flows.builds.folder import is_whole, model_checksum, read_manifest
from termloom_flows.builds.limits import find_breaches
from termloom_flows.builds.measures import Measures
from termloom_flows.builds.results import BuildState, HistoryEntry
from termloom_flows.builds.store import Builds
from termloom_flows.config.schema import LimitSettings


def _judge_afterwards(build: Measures, last_sound: Measures | None) -> list[str]:
    """Return the default limits that a build breaks, if an earlier release published it without judging it.

    What followed from a change to the project file is taken as meant.
    """
    if not last_sound or build.changed_settings(last_sound):
        return []
    if build.counts["sources"].keys() != last_sound.counts["sources"].keys():
        return []
    return [f"{breach.finding}." for breach in find_breaches(build, last_sound, LimitSettings())]


def published_builds(builds: Builds) -> list[HistoryEntry]:
    """Return the builds that were published, the latest first."""
    entries, current, last_sound = [], builds.current_id, None
    for name, record in builds.history().items():
        state: BuildState = "current" if name == current else "withdrawn" if record["withdrawn"] else "earlier"
        entry = HistoryEntry(name, record["time"], state, run=record["run"])
        try:
            manifest, measures = read_manifest(builds.build(name)), Measures.of(builds.build(name))
            training, problems = manifest.get("training"), record["problems"]
            entry = replace(
                entry,
                problems=tuple(_judge_afterwards(measures, last_sound) if problems is None else problems),
                pairs=measures.counts["kept"],
                terms=measures.sizes["all"],
                model=model_checksum(manifest),
                development_chrf=training and training["development_chrf"][training["chosen"]],
            )
        except (InputError, KeyError):
            pass  # It is listed as damaged.
        if entry.sound and state != "withdrawn":
            last_sound = measures
        entries.append(entry)
    return entries[::-1]


def _lineage(published: Sequence[HistoryEntry]) -> list[HistoryEntry]:
    """Return the current build and those before it that are not withdrawn, the latest first."""
    position = next((position for position, build in enumerate(published) if build.state == "current"), None)
    return [] if position is None else [build for build in published[position:] if build.state != "withdrawn"]


def baseline(builds: Builds, sound_only: bool = False) -> str | None:
    """Return the id of the build that a new one is judged against, or None if there is none.

    That is the current build, unless it is empty, or it breaks a limit that nobody was asked about: then it is the
    last sound one. With `sound_only`, a build that someone published anyway is passed over too.
    """
    history, current = builds.history(), builds.current_id
    if current is None or current not in history or not (builds.current / "manifest.json").exists():
        return None
    if history[current]["problems"] == [] and Measures.of(builds.current).sizes["all"]:
        return current  # The usual case, which needs no other build to be read.
    for build in _lineage(published_builds(builds)):
        accepted = build.terms and history[build.id or ""]["problems"] and not sound_only
        if build.sound or accepted:
            return build.id
    return current


def last_sound(builds: Builds, published: Sequence[HistoryEntry]) -> HistoryEntry | None:
    """Return the latest sound build whose files are whole. A withdrawn one is taken only if there is no other."""
    candidates = (build for build in (*_lineage(published), *published) if build.sound)
    return next((build for build in candidates if is_whole(builds.build(build.id or ""))), None)


def rollback_target(published: Sequence[HistoryEntry]) -> HistoryEntry | None:
    """Return the build that a plain rollback goes to.

    From a build that isn't sound, that is the last sound one. Otherwise it is the last build with another model,
    or if the project has had no other model, the build before. A sound build is always preferred.
    """
    if not (lineage := _lineage(published)):
        return None
    current = lineage[0]
    earlier = [build for build in lineage[1:] if build.model or not current.model]
    if not current.sound and (sound := [build for build in lineage if build.sound]):
        return sound[0]
    earlier = [build for build in earlier if build.sound] or earlier
    return next((build for build in earlier if build.model != current.model), next(iter(earlier), None))


def before_last_run(builds: Builds, published: Sequence[HistoryEntry]) -> HistoryEntry | None:
    """Return the build that was current before the run that published the current one.

    A rebuild that retrains publishes twice: the glossary, and then the model. An earlier release didn't record the
    run, so there a build that only replaces the model counts with the one before it, if that brought new data.
    """
    if len(lineage := _lineage(published)) < 2:
        return None
    current, *earlier = lineage
    if current.run:
        return next((build for build in earlier if build.run != current.run), None)
    if len(earlier) > 1 and earlier[0].model not in (None, current.model) and earlier[0].model == earlier[1].model:
        last, previous = (read_manifest(builds.build(build.id or ""))["data"]["files"] for build in lineage[:2])
        if last == previous:
            return earlier[1]
    return earlier[0]
