"""`termloom translate --in --out`: translating whole files, and changing nothing else in them."""

import logging
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from termloom.outputs import rescue
from termloom.translating.merging import BilingualOutput, KeyedOutput
from termloom.translating.output_files import EditedPageError, Filled, FillOptions, OutputFile, PageOutput, Task
from termloom.translating.recording import Recorder
from termloom_data.collector import collecting_rarely
from termloom_data.downloads import gone_without, noting_without
from termloom_data.errors import InputError, TermloomError
from termloom_data.files import is_stream, protect_inputs
from termloom_data.formats.corpora.discovery import find_files
from termloom_data.formats.corpora.lock import Lock
from termloom_data.formats.documents.codes import BrokenCodesError
from termloom_data.formats.documents.unit import Origin
from termloom_data.formats.io.compression import ending
from termloom_data.formats.kinds import (
    TRANSLATED,
    OpenFile,
    document_format,
    is_translatable,
    kind_of,
    open_document,
)
from termloom_data.formats.sides import OtherLanguages
from termloom_data.progress import progress
from termloom_data.text.icu import require_within_limits
from termloom_models.translation.messages.pieces import Passage, Translate
from termloom_models.translation.neighbours import NO_NEIGHBOURS
from termloom_models.translation.result import Translation

log = logging.getLogger("termloom")

_OUTPUTS: dict[str, Callable[[OpenFile, Path, FillOptions], OutputFile]] = {
    "bilingual": BilingualOutput,
    "keyed": KeyedOutput,
    "page": PageOutput,
}
_FIRST_BATCH, _LARGEST_BATCH = 16, 256
"""A batch is a quarter of what is finished, within these bounds, so that a run that is stopped loses little."""
_SAVE_SECONDS = 30
_LISTED = 5


@dataclass(frozen=True)
class UnitTranslation:
    """The translation of one text of a file, which stands at `line` in the source file."""

    file: str
    line: int
    result: Translation


@dataclass
class FileReport:
    """What became of the units of a file or a folder."""

    from_memory: int = 0
    from_model: int = 0
    left_alone: int = 0
    needing_a_look: int = 0
    """The units that have a fault or a doubt, or whose match had a fault."""
    translations: list[UnitTranslation] = field(default_factory=list)

    def __str__(self) -> str:
        return noting_without(
            f"{self.from_memory:,} from the memory, {self.from_model:,} from the model, "
            f"{self.left_alone:,} left alone, {self.needing_a_look:,} needing a look.",
            gone_without(),
        )


def within_limits(output: OutputFile) -> OutputFile:
    """Return an output, unless one of its texts is too long or too deeply nested to translate."""
    for task in output.tasks:
        for segment in task.blank.segments:
            require_within_limits(segment.texts[0], task.original.place)
    return output


def _open(path: Path, out: Path, options: FillOptions) -> OutputFile:
    source = open_document(path, options.languages, options.reading, is_source=True)
    if source.format.kind not in _OUTPUTS:
        raise InputError(f"{path}: Termloom translates {TRANSLATED}. Give a memory with --memory.")
    protect_inputs([out], [] if source.format.kind == "bilingual" else [path])
    return within_limits(_OUTPUTS[source.format.kind](source, out, options))


def sort_files(files: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """Return those of a folder's files that are translated, and the others. Beside pages, YAML is settings."""
    is_site = any(form and form.kind == "page" for form in map(document_format, files))
    chosen = dict.fromkeys(
        path for path in files if is_translatable(path) and not (is_site and kind_of(path) == "yaml")
    )
    return list(chosen), [path for path in files if path not in chosen]


def translated_name(name: Path) -> Path:
    """Return the name that a folder's file has in the translated folder. Only a template's changes."""
    return name.with_name(re.sub(r"(?i)\.pot(?=(\.\w+)?$)", ".po", name.name)) if ending(name) == ".pot" else name


def _open_folder(source: Path, out: Path, options: FillOptions) -> tuple[list[OutputFile], list[EditedPageError]]:
    """Read every file now, so that a damaged one stops the command before anything is written."""
    inside = out.resolve() != source.resolve() and out.resolve().is_relative_to(source.resolve())
    files = [
        path for path in find_files([source]) if not (inside and path.resolve().is_relative_to(out.resolve()))
    ]
    (chosen, left_out), outputs, edited = sort_files(files), [], []
    others = [str(path.relative_to(source)) for path in left_out]
    for path in chosen:
        try:
            outputs.append(_open(path, out / translated_name(path.relative_to(source)), options))
        except OtherLanguages as error:
            log.warning("%s It is not translated.", error)
        except EditedPageError as error:
            edited.append(error)
    if not outputs and not edited:
        raise InputError(f"{source}: this folder has no file that Termloom translates. Check the path.")
    protect_inputs([output.out for output in outputs], [])
    if others:
        listed = ", ".join(others[:_LISTED] + (["…"] if others[_LISTED:] else []))
        log.warning("%s: %d of its files are of another kind, and are left out: %s", source, len(others), listed)
    return outputs, edited


class FileRun:
    """The translating of one file."""

    def __init__(self, output: OutputFile, translate: Translate, report: FileReport) -> None:
        self._output, self._translate, self._report = output, translate, report
        self._finished, self._done = list(output.kept), 0
        self._written: set[int] = set()
        units = output.base.document.units
        self._sources = [unit.segments[0].texts[0] for unit in units]
        self._numbers = {unit: number for number, unit in enumerate(units)}

    def _passages(self, task: Task) -> Iterator[Passage]:
        """Yield a unit's texts. Its neighbours are those in the file, translated already or not."""
        neighbours, newest = NO_NEIGHBOURS.around(self._sources, self._numbers[task.unit]), task.original.details
        for segment in task.blank.segments:
            details = segment.placed_details
            details = details._replace(note=newest.note or details.note, limit=details.limit or newest.limit)
            yield Passage(segment.texts[0], details=details._replace(faults=()), neighbours=neighbours)

    def _flag(self, where: str, faults: Sequence[str]) -> None:
        for fault in () if self._output.is_followed else dict.fromkeys(faults):  # `sync` has a page for them.
            log.warning("%s: %s.", where, fault)
        self._report.needing_a_look += bool(faults)

    def _finish(self, task: Task, results: Sequence[Translation]) -> None:
        """Keep a unit's translations if they can be written, and warn of what needs a look."""
        faults = [f"in the memory {fault.message}" for result in results for fault in result.match_faults]
        faults += [fault.message for result in results for fault in result.faults(self._output.options.force)]
        origin: Origin = "model"
        if all(result.origin == "memory" for result in results):
            origin = "match" if faults or any(result.adapted for result in results) else "exact"
        texts = [result.translation for result in results]
        if not any(result.failed for result in results):
            try:
                self._output.require_encodable(task.blank.write(texts, origin))
                self._finished += filter(None, [self._output.accepted(Filled(task, texts, origin, results))])
            except BrokenCodesError:
                faults.append("its inline codes could not be kept, so it is left as it was")
        elif task.unit in self._output.empty_if_failed and not self._output.is_followed:
            self._finished.append(Filled(task, [""] * len(texts), origin))
        self._flag(task.original.place, faults)
        file, line = str(task.original.file), task.original.line
        self._report.translations += (UnitTranslation(file, line, result) for result in results)
        self._done += 1

    def _save(self) -> None:
        self._written.update(map(id, self._output.save(self._finished, self._done)))

    def _save_or_rescue(self) -> None:
        try:
            self._save()
        except (TermloomError, OSError) as error:
            raise rescue(self._output.out, self._output.alone(self._finished), error) from None

    def _translate_all(self) -> None:
        tasks, next_save = self._output.tasks, time.monotonic() + _SAVE_SECONDS
        with progress(self._output.source.file.path.name, len(tasks), "units") as advance:
            while self._done < len(tasks):
                if (now := time.monotonic()) > next_save and not is_stream(self._output.out):
                    with suppress(TermloomError, OSError):  # The file may be half edited. The last save reports.
                        self._save()
                    next_save = time.monotonic() + max(_SAVE_SECONDS, 10 * (time.monotonic() - now))
                batch = tasks[self._done : self._done + min(max(self._done // 4, _FIRST_BATCH), _LARGEST_BATCH)]
                results = iter(self._translate([passage for task in batch for passage in self._passages(task)]))
                for task in batch:
                    self._finish(task, list(islice(results, len(task.blank.segments))))
                advance(len(batch))

    def origins(self) -> dict[str, Origin]:
        """Return by their keys where the translations that have been saved are from."""
        saved = (filled for filled in self._finished if id(filled) in self._written)
        return {filled.task.original.details.key: filled.origin for filled in saved}

    def run(self) -> None:
        output, report = self._output, self._report
        for segment, remark in output.remarks:
            self._flag(segment.place, [f"it is left as it is, since {remark}"])
        try:
            self._translate_all()
        except BaseException:
            if self._finished:
                try:
                    self._save_or_rescue()
                    log.warning(
                        "%s has the %d finished units. The same command goes on.", output.out, len(self._finished)
                    )
                except TermloomError as error:
                    log.warning("%s", error)
            raise
        self._save_or_rescue()
        new = [filled for filled in self._finished[len(output.kept) :] if any(filled.texts)]
        origins = [filled.origin for filled in new if id(filled) in self._written]
        if unused := len(new) - len(origins):
            log.warning(
                "%s: %d of the new translations are left out, as their entries have changed.", output.out, unused
            )
        report.from_model += origins.count("model")
        report.from_memory += len(origins) - origins.count("model")
        report.left_alone += len(output.base.document.units) - len(origins)


@collecting_rarely()
def translate_files(source: Path, out: Path, options: FillOptions, translate: Translate) -> FileReport:
    """Translate a file or a folder. The edited pages of a folder are refused once its other files are written."""
    outputs, edited = (
        _open_folder(source, out, options) if source.is_dir() else ([_open(source, out, options)], [])
    )
    report = FileReport()
    found = options.lock if options.lock and options.lock.is_file() else Lock.above(out / "file")
    lock = Lock(found) if found and any(map(Recorder.is_for, outputs)) else None
    for output in outputs:
        run, recorder = FileRun(output, translate, report), Recorder.is_for(output) and Recorder(output, lock)
        output.remarks += recorder.stale() if recorder else ()
        try:
            run.run()
        finally:
            with suppress(InputError):  # The output can't be read now, which the run has reported.
                if recorder:
                    recorder.record(run.origins())
    for error in edited[1:]:
        log.warning("%s", error)
    if edited:
        raise InputError(f"{edited[0]} The other files: {report}")
    return report
