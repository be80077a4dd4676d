"""`termloom sync` on a whole project."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

from termloom.arguments import File, project_file
from termloom.outputs import content_of
from termloom.syncing.language import LanguageRun, SyncOptions
from termloom.syncing.locations import SyncedLanguage
from termloom.syncing.results import LanguageSync, SyncedString, SyncReport
from termloom_data.downloads import gone_without
from termloom_data.errors import InputError
from termloom_data.files import fingerprint, read_json, write_json
from termloom_data.formats.corpora.lock import Lock
from termloom_flows.builds.current import build_folder
from termloom_flows.builds.store import Builds
from termloom_flows.config.targets import ProjectValues, Target, split_codes
from termloom_flows.runtime.signals import unwinding_on_sigterm
from termloom_flows.runtime.summary import describe_error

log = logging.getLogger("termloom")
RECEIPT_FORMAT = 1


class _Receipt:
    """How a language stood after its last run. By it, a run knows that nothing has changed since."""

    def __init__(self, synced: SyncedLanguage, options: SyncOptions) -> None:
        self._synced, self._options = synced, options
        self._path = folder_of(synced.target.project) / f"{synced.code}.json"
        paths = filter(None, [*(path for file in synced.files for path in file[:2]), *synced.term_files])
        self._contents = {synced.lock.name_of(path): content_of(path) for path in paths}

    def _state(self, written: Mapping[str, str | None]) -> str:
        synced, contents = self._synced, {**self._contents, **written}
        lines = sorted(line[1:6] for lines in synced.lock.files[synced.code].values() for line in lines)
        settings = synced.settings.model_dump(mode="json", include={"sync", "terms", "llm"})
        chosen = (
            str(build_folder(synced.target)),
            self._options.model,
            self._options.write_flagged,
            *gone_without(),
        )
        return fingerprint(
            [RECEIPT_FORMAT, {name: found for name, found in contents.items() if found}, lines, settings, chosen]
        )

    def read(self) -> LanguageSync | None:
        """Return how the language stands, if it is as it was left."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            receipt = read_json(self._path)
            if not self._options.approve and receipt["state"] == self._state({}):
                return LanguageSync(
                    self._synced.code, receipt["total"], [SyncedString(**row) for row in receipt["strings"]]
                )
        return None

    def write(self, result: LanguageSync) -> None:
        lasting = (
            row for row in result.strings if row.state != "removed" and (row.state != "approved" or row.notes)
        )
        facts = {"total": result.total, "strings": [vars(row) | {"change": None} for row in lasting]}
        write_json(self._path, {"format": RECEIPT_FORMAT, "state": self._state(result.files)} | facts)


def folder_of(project: Path) -> Path:
    """Return the folder with the release's pages and the receipts."""
    return project.absolute().parent / ".termloom" / "sync"


def _chosen(file: ProjectValues, tgt: str | Sequence[str] | None) -> list[Target]:
    targets = list(dict.fromkeys(map(file.find, split_codes(tgt)))) if tgt else file.targets()
    if not (chosen := [target for target in targets if file.value(target, "sync")]):
        example = 'sync: [{source: locale/en, target: "locale/{lang}"}]'
        raise InputError(f"{file.path}: it names no files to keep translated. Add a line such as `{example}`.")
    return chosen


def sync_project(
    project: File,
    *,
    tgt: str | Sequence[str] | None = None,
    dry_run: bool = False,
    model: File | None = None,
    write_flagged: bool = False,
    approve: Sequence[str] = (),
    accept_loss: bool = False,
    wait: bool = False,
) -> SyncReport:
    """Bring the files under a project's `sync` up to date with their sources, in every language or those in `tgt`.

    A `dry_run` writes nothing and loads no model. `model` takes the place of the project's. With `write_flagged`,
    a draft with a finding is written even where it can't be marked. `approve` has patterns of keys or files, whose
    drafts and stale translations then count as reviewed. What fails in one language is in the report's `errors`.
    With `accept_loss`, a file is not refused when it, or its source, has lost many of people's strings.
    With `wait`, it waits for another run of `sync` to end, where it would fail.
    """
    file = ProjectValues.read(path := project_file(project))
    targets, options = (
        _chosen(file, tgt),
        SyncOptions(dry_run, str(model) if model else None, write_flagged, approve, accept_loss),
    )
    results, has_run = [], False
    with nullcontext() if dry_run else Builds(path).locked(wait, "syncing"), unwinding_on_sigterm():
        lock = Lock(targets[0].lock)
        try:
            for target in targets:
                try:
                    receipt = _Receipt(synced := SyncedLanguage(file, target, lock), options)
                    if not (result := receipt.read()):
                        has_run = True
                        result = LanguageRun(synced, options).run()
                        if not dry_run and not result.errors:
                            receipt.write(result)
                except Exception as error:
                    if not targets[1:]:
                        raise
                    result, has_run = LanguageSync(target.code or "", errors=[describe_error(error)]), True
                results.append(result)
        finally:
            if not dry_run and has_run and any(lock.files.values()):
                lock.save()
        if approve and not any(result.approved for result in results):
            log.warning("--approve: it names no draft or stale string. In a file with marks, clear the mark.")
        if dry_run:
            return SyncReport(results)
        pages = [folder_of(path) / name for name in ("release.html", "release.md")]
        if has_run or not all(map(Path.exists, pages)):
            from termloom.syncing.release import write_pages

            write_pages(results, targets[0].project.absolute().parent.name, *pages)
    return SyncReport(results, pages)
