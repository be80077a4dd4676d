"""Bringing one language's files up to date: surveying them, deciding each string's fate, and writing them."""

import tempfile
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from termloom.outputs import content_of
from termloom.syncing.locations import SyncedLanguage
from termloom.syncing.planning import FilePlan, find_moves, state_of
from termloom.syncing.results import LanguageSync
from termloom.syncing.terms import TeamTerms
from termloom.syncing.writing import synced_output
from termloom.translating.files import FileReport, FileRun, within_limits
from termloom.translating.output_files import FillOptions
from termloom_data.collector import collector_paused
from termloom_data.errors import InputError, TermloomError
from termloom_data.files import protect_inputs
from termloom_data.formats.corpora.keyed import paired_segments, survey_of
from termloom_data.formats.corpora.lock import REMOVED
from termloom_data.formats.corpora.tracking import FileLines, Survey, Tracked
from termloom_data.formats.kinds import OpenFile, document_format, open_document, read_document_text
from termloom_data.formats.reading import DEFAULT_READING
from termloom_data.formats.segment import Segment
from termloom_data.memory.choosing import Entry
from termloom_data.memory.entries import entries_of

if TYPE_CHECKING:
    from termloom.syncing.drafting import SyncTranslator


class SyncOptions(NamedTuple):
    dry_run: bool = False
    model: str | None = None
    write_flagged: bool = False
    approve: Sequence[str] = ()
    accept_loss: bool = False


class LanguageRun:
    """One language's part of a run. A file that fails doesn't hold back the others."""

    def __init__(self, synced: SyncedLanguage, options: SyncOptions) -> None:
        self._synced, self._lock, self._options = synced, synced.lock, options
        self._language, self._languages = synced.code, synced.settings.languages
        self._reading = DEFAULT_READING.in_locales(*synced.settings.locales)
        self._terms, self.result = TeamTerms(synced), LanguageSync(synced.code)
        self._plans, self._failed = list[FilePlan](), set[FilePlan]()
        for file in synced.files:
            try:
                with collector_paused():
                    survey = self._survey(self._source(file.source) if file.source else None, file.out)
            except (InputError, OSError) as error:
                self.result.errors.append(str(error))
                continue
            if survey:
                self._plans.append(FilePlan(survey, file.write_flagged or options.write_flagged))
            else:
                FileLines(self._lock, self._language, file.out).replace([])

    def _source(self, path: Path) -> OpenFile:
        source = open_document(path, self._languages, self._reading, is_source=True)
        if source.format.kind == "memory":
            raise InputError(f"{path}: this is a memory, and has nothing to translate. Check `sync`.")
        return source

    def _survey(self, source: OpenFile | None, out: Path) -> Survey | None:
        form, output = source.format if source else document_format(out), None
        if form and content_of(out):
            file = read_document_text(out, form, self._languages, self._reading)
            if file.text.strip("\ufeff \t\r\n"):
                output = OpenFile.parse(file, form, self._languages, self._reading)
        return survey_of(source, output, FileLines(self._lock, self._language, out)) if source or output else None

    def _is_approved(self, string: Tracked) -> bool:
        """Return whether `--approve` names a string."""
        names = string.line.key, string.line.file, f"{string.line.file}:{string.line.key}"
        return any(
            name == pattern or fnmatchcase(name, pattern) for pattern in self._options.approve for name in names
        )

    def _pairs(self, string: Tracked, survey: Survey) -> list[Segment]:
        """Return the segments of a translation, each with its source."""
        if survey.is_bilingual:
            return [segment for unit in string.target for segment in unit.segments]
        keyed = paired_segments([survey.known.path] * 2, string.source, string.target, self._languages)
        return [placed.segment for placed in keyed]

    def _entries(self) -> Iterator[Entry]:
        """Yield what people have approved in the repository, the oldest first."""
        yield from (
            Entry(source, text, key, None, form) for source, text, key, form in self._lock.retired(self._language)
        )
        for survey in (plan.survey for plan in self._plans):
            for string in survey.strings:
                if state_of(string) == "approved":
                    yield from (entry for segment in self._pairs(string, survey) for entry in entries_of(segment))

    def _translator(self, folder: Path) -> "SyncTranslator":
        from termloom.syncing.drafting import SyncTranslator

        translator = SyncTranslator(
            self._synced.target,
            self._synced.settings,
            self._options.model,
            self._terms.termbase,
            self._terms.review,
        )
        previous = {
            new.wording[side]: (old.line.source[side], old.texts[side])
            for plan in self._plans
            for new, old in plan.previous.items()
            for side in (0, -1)
            if old.line.state in ("person", "memory") and not old.is_marked and old.line.source
        }
        translator.remember(folder, self._entries(), previous)
        return translator

    def _write(self, plan: FilePlan, translator: "SyncTranslator") -> None:
        known, source = plan.survey.known, plan.survey.source
        protect_inputs([known.path], [])
        before = content_of(known.path)
        if source:
            output = synced_output(plan, source, FillOptions(self._languages, self._reading, False, True))
            FileRun(within_limits(output), translator.translate, FileReport()).run()
            known.replace(output.lines)
        else:
            known.path.unlink()
            known.replace([])
        if (after := content_of(known.path)) != before:
            self.result.files[known.name] = after
        plan.latest = self._survey(source, known.path)

    def _write_all(self) -> None:
        if not (plans := [plan for plan in self._plans if plan.has_work]):
            return
        self._lock.append(line for plan in plans for line in plan.retirements(plan.survey))
        with tempfile.TemporaryDirectory() as folder:
            translator = self._translator(Path(folder))
            for plan in plans:
                try:
                    self._write(plan, translator)
                except (TermloomError, OSError) as error:
                    self.result.errors.append(str(error))
                    self._failed.add(plan)
                    if not isinstance(error, InputError):  # The model or the disk would fail the other files too.
                        self._failed.update(plans[plans.index(plan) :])
                        break
            if translator.failures:
                self.result.errors.append(
                    f"The model gave no translation {len(translator.failures):,} times: {translator.failures[0]}."
                )

    def _review(self, plan: FilePlan) -> Iterator[tuple[Tracked, Segment]]:
        """Apply `--approve`, and yield people's translations that a change of the glossary affects."""
        if not (survey := plan.latest) or not (self._options.approve or self._terms.changed):
            return
        # A file's first run has no earlier glossary to compare with.
        seen = {string.identity for string in plan.survey.strings if plan.survey.known.by_key}
        for string in survey.strings:
            if string.identity not in seen or plan.is_displaced(string) or string.is_marked:
                continue
            if self._is_approved(string):
                self.result.approved += string.line.state != "person" or "notes" in string.line.more
                string.line = string.line._replace(state="person", more={})
            elif state_of(string) == "approved" and self._terms.affects(string):
                yield from ((string, segment) for segment in self._pairs(string, survey))

    def _tidy_lock(self) -> None:
        """Drop the retired translations that a file has again, and note the glossary that all now follow."""
        files = self._lock.files[self._language]
        live = {
            (line.source, line.digest) for line in self._lock.lines(self._language, "person", "memory", "stale")
        }
        for name, lines in files.items():
            files[name] = [
                line for line in lines if line.state not in REMOVED or (line.source, line.digest) not in live
            ]
        if not self.result.errors:
            files[""] = self._terms.lines

    def run(self) -> LanguageSync:
        plans, result, dry_run = self._plans, self.result, self._options.dry_run
        for plan in plans:
            drafts = (s for s in plan.survey.strings if s.line.state == "machine" and not self._is_approved(s))
            plan.outdated = {string.identity for string in drafts if self._terms.affects(string)}
        find_moves(plans)
        for plan in plans:
            plan.find_rewordings()
        for plan in [] if self._options.accept_loss else list(plans):
            if loss := plan.loss():
                result.errors.append(f"{loss}. Restore it, or run `termloom sync --accept-loss`.")
                plans.remove(plan)
        if not dry_run:
            self._write_all()
        if affected := [pair for plan in plans for pair in self._review(plan)]:
            self._terms.review_again(affected, repairs=not dry_run)
        for plan in plans:
            rows, strings = list(plan.rows()), [string for string in plan.survey.strings if string.wording]
            result.strings += rows
            result.total += len(strings)
            result.unrecorded += sum(string.is_translated and not string.is_recorded for string in strings)
            if dry_run and (plan.survey.is_rearranged or any(row.change for row in rows)):
                result.files[plan.survey.known.name] = None
            if plan.latest and not dry_run and plan not in self._failed:
                plan.latest.known.replace(plan.latest.lines())
        if not dry_run:
            self._tidy_lock()
        result.errors = list(dict.fromkeys(result.errors))
        return result
