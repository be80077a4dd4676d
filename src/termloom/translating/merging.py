"""The outputs of formats with ids. An existing one is added to, as it is at the time of each save."""

import logging
from abc import abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from pathlib import Path

from termloom.outputs import content_of, edited_meanwhile, keep_a_copy, keep_in_cache
from termloom.translating.output_files import Filled, FillOptions, OutputFile, Task
from termloom_data.audit.length import shown_length
from termloom_data.errors import InputError
from termloom_data.formats.documents.codes import BrokenCodesError
from termloom_data.formats.documents.merging import Merger, is_open, is_same_source, pruning, sources_of
from termloom_data.formats.documents.text_file import write_bytes
from termloom_data.formats.documents.unit import Block, Edit, Unit
from termloom_data.formats.io.lines import excerpt
from termloom_data.formats.kinds import OpenFile
from termloom_data.formats.segment import Segment
from termloom_data.text.plurals import plural_counts

log = logging.getLogger("termloom")

IsDone = Callable[[Block], bool]
_TRIES = 3


def _name(unit: Unit) -> Hashable:
    """Return what a unit of the source shares with itself in the output."""
    return unit.segments[0].details.key, unit.segments[0].details.context, unit.wording


def _uneven_lists(source: Block, output: Block, out: Path) -> Iterator[tuple[Segment, str]]:
    """Yield a remark for each list whose items, which are paired by their order, may no longer be in step."""
    others = {child.key: child for child in output.children}
    is_uneven = source.is_list and 0 < len(others) != len(source.children)
    if is_uneven and (first := next(filter(is_open, source.entries()), None)):
        sizes = f"{len(source.children)} items, and {len(others)} in {out}"
        yield first.units[0].segments[0], f"this list has {sizes}. They are paired by their order"
    for child in source.children:
        if child.children and child.key in others:
            yield from _uneven_lists(child, others[child.key], out)


class MergedOutput(OutputFile):
    _side: int
    """Which of a segment's texts is the translation, in the output."""
    _replaceable: Collection[Hashable] = ()

    def __init__(self, source: OpenFile, out: Path, options: FillOptions) -> None:
        super().__init__(source, out, options)
        self._in_place = out.exists() and out.samefile(source.file.path)
        self._discarded: str | None = None
        """The checksum of an output that can't be added to, and that the user wants replaced."""
        try:
            output = self._prepared(self.read_output())
            merger = self._merger(self.remember(output)) if output and not self._in_place else None
        except InputError as error:
            if not options.retranslate:
                raise type(error)(f"{error} It is the output: --retranslate would replace it.") from None
            output, merger, self._discarded = None, None, content_of(out)
        self._output, self._first_merger = output, merger
        self.encoding = (output or source).file.encoding
        entries = list(merger.output_outline.entries()) if merger else []
        self._replaceable = set(map(self._state, entries)) if options.retranslate else set()
        self._replaces = (
            options.retranslate
            and not options.is_temporary
            and any(
                segment.texts[self._side].strip()
                for unit in (output.document.units if output else ())
                for segment in unit.segments
            )
        )
        if not merger or self.is_followed:
            return
        self.remarks += _uneven_lists(merger.outline, merger.output_outline, out)
        taken = set(merger.counterparts.values())
        if others := [entry.units[0].segments[0] for entry in entries if entry not in taken and is_open(entry)]:
            log.warning(
                "%s: entries that the source lacks stay, as this does. In all: %d.", others[0].place, len(others)
            )

    def read_output(self) -> OpenFile | None:
        return None if self._discarded and content_of(self.out) == self._discarded else super().read_output()

    def _prepared(self, output: OpenFile | None) -> OpenFile | None:
        """Return the output without what must leave it before anything is added."""
        return output

    def _translations(self, entry: Block) -> tuple[str, ...]:
        segments = (segment for unit in entry.units for segment in unit.segments)
        return tuple(s.texts[self._side] for s in segments if not self._side or s.reason != "untranslated")

    def _state(self, entry: Block) -> Hashable:
        return entry.key, self._translations(entry)

    def _is_empty(self, entry: Block) -> bool:
        """In a file with one language, a space may be a person's way of showing nothing."""
        text = "".join(self._translations(entry))
        return not (text.strip() if self._side or "\n" in text else text)

    def _is_free(self, entry: Block) -> bool:
        """Return whether an entry of the output has no translation, or one that the user wants replaced."""
        if not entry.units or any(segment.details.is_locked for unit in entry.units for segment in unit.segments):
            return False
        return self._is_empty(entry) or self._state(entry) in self._replaceable

    def _merger(self, output: OpenFile) -> Merger:
        merger = Merger(self.source.document, output.document, is_bilingual=bool(self._side))
        if (kind := merger.output_outline.key) != merger.outline.key:
            raise InputError(
                f"{self.out}: it is {kind}, and its source {merger.outline.key}. Choose another output."
            )
        return merger

    def _with(self, opened: OpenFile, edits: Sequence[Edit]) -> OpenFile:
        return self.parse(opened.file.with_edits(edits, opened.format.unencodable)) if edits else opened

    @abstractmethod
    def _merged(self, output: OpenFile | None, is_done: IsDone) -> tuple[OpenFile, Sequence[Unit]]:
        """Return the output with the source's entries, and the units of it that may be filled."""

    def _render(self, output: OpenFile | None, finished: Sequence[Filled]) -> tuple[bytes, list[Filled]]:
        names = {_name(filled.task.unit) for filled in finished}
        merged, units = self._merged(
            output, lambda entry: all(_name(unit) in names for unit in entry.units if unit.blank(retranslate=True))
        )
        return self.filled(merged, units, finished, names_language=bool(self._side) or not output)

    def alone(self, finished: Sequence[Filled]) -> bytes:
        return self._render(self._output, finished)[0]

    def save(self, finished: Sequence[Filled], done: int) -> list[Filled]:
        for _ in range(_TRIES):
            content, output = content_of(self.out), self.read_output()
            data, used = self._render(output, finished)
            if output and data == output.edited([]):
                return used
            if content_of(self.out) == content:
                if content and content == self._discarded:
                    keep_a_copy(self.out)
                elif content and self._replaces and used:
                    keep_in_cache(self.out)
                    self._replaces = False
                write_bytes(self.out, data)
                return used
        raise edited_meanwhile(self.out)


class KeyedOutput(MergedOutput):
    """A file with one language. A string that a stopped run has not reached is left out of it."""

    _side = 0

    def __init__(self, source: OpenFile, out: Path, options: FillOptions) -> None:
        super().__init__(source, out, options)
        self.base = source
        merger = self._first_merger
        wanted = self._wanted(merger, lambda entry: True)
        merged, units = self._merged(self._output, lambda entry: True)
        placed = set(map(_name, units))
        self.remember(merged)
        for unit in (unit for entry in wanted for unit in entry.units):
            if _name(unit) not in placed:
                self.remarks.append((unit.segments[0], f"{out} has something else at its place"))
            elif blank := unit.blank():
                self.tasks.append(Task(unit, blank, unit.segments[0]))
        others = merger.counterparts if merger else {}
        untranslated = (e for e in wanted if e not in others or self._is_empty(others[e]))
        self.empty_if_failed = {unit for entry in untranslated for unit in entry.units}
        forms, taken = len(plural_counts(options.languages.target)), set(wanted)
        for entry, other in others.items():
            if entry not in taken and is_open(entry):
                first = entry.units[0].segments[0]
                if not other.units:
                    self.remarks.append((first, f"{out} has something else at its place"))
                elif first.details.form and sum(bool(text.strip()) for text in self._translations(other)) < forms:
                    self.remarks.append((first, f"{out} has only some forms of this plural"))

    def _wanted(self, merger: Merger | None, is_done: IsDone) -> list[Block]:
        assert self.source.document.outline
        outline, others = (merger.outline, merger.counterparts) if merger else (self.source.document.outline(), {})
        entries = (entry for entry in outline.entries() if is_open(entry) and is_done(entry))
        return [entry for entry in entries if entry not in others or self._is_free(others[entry])]

    def _merged(self, output: OpenFile | None, is_done: IsDone) -> tuple[OpenFile, Sequence[Unit]]:
        merger = output and self._merger(output)
        wanted = self._wanted(merger, is_done)
        keys = {entry.key for entry in wanted}

        def is_wanted(entry: Block) -> bool | None:
            return entry.key in keys if is_open(entry) or entry.is_source_only else None

        if output and merger:
            merged = self._with(output, merger.edits(is_wanted, [e for e in wanted if e in merger.counterparts]))
        else:
            merged = self._with(self.source, [pruning(self.source.document, is_wanted)])
        return merged, [unit for unit in merged.document.units if unit.segments[0].details.key in keys]


class BilingualOutput(MergedOutput):
    """A file with both languages. It gets all of the source's entries, translated or not."""

    _side = 1

    def __init__(self, source: OpenFile, out: Path, options: FillOptions) -> None:
        super().__init__(source, out, options)
        self.base = self.remember(self._merged(self._output, lambda entry: True)[0])
        originals = {_name(unit): unit for unit in source.document.units}
        if self._first_merger and not self.is_followed:
            for entry, other in self._reworded(self._first_merger):
                if not self._is_free(other):
                    old = excerpt(other.units[0].segments[0].source)
                    self.remarks.append(
                        (entry.units[0].segments[0], f'{out} has a translation of another source, "{old}"')
                    )
        for unit in self.base.document.units:
            original = unit if self.base is source else originals.get(_name(unit))
            if not original:
                continue
            blank = unit.blank(options.retranslate)
            if limit := original.segments[0].details.limit:
                is_kept = not blank and not unit.segments[0].details.is_locked
                if is_kept and any(shown_length(segment.texts[1]) > limit for segment in unit.segments):
                    self.remarks.append(
                        (original.segments[0], f"its translation in {out} is over the limit of {limit}")
                    )
            if blank:
                task = Task(unit, blank, original.segments[0])
                if original is unit or options.retranslate or not self._keep(task, original):
                    self.tasks.append(task)
            elif unit.segments[0].details.form and {"untranslated"} < {
                segment.reason for segment in unit.segments
            }:
                self.remarks.append((original.segments[0], f"{out} has only some forms of this plural"))

    def _keep(self, task: Task, original: Unit) -> bool:
        """Take the translation that the source file has for a unit, and return whether there is one that fits."""
        texts, reasons = [s.texts[1] for s in original.segments], {s.reason for s in original.segments}
        if len(texts) != len(task.blank.segments) or not all(texts) or not reasons <= {None, "fuzzy"}:
            return False
        try:
            list(task.blank.write(texts, "match"))
        except BrokenCodesError:
            return False
        self.kept.append(Filled(task, texts, "match" if "fuzzy" in reasons else "exact"))
        return True

    def _reworded(self, merger: Merger) -> Iterator[tuple[Block, Block]]:
        for entry, other in merger.counterparts.items():
            if not is_same_source(sources_of(entry.units), sources_of(other.units)) and is_open(entry):
                yield entry, other

    def _merged(self, output: OpenFile | None, is_done: IsDone) -> tuple[OpenFile, Sequence[Unit]]:
        merged = output or self.source
        if output and not self._in_place:
            merger = self._merger(output)
            # A new source must not stand beside the old translation, so it comes only with its own.
            replaced = [
                entry for entry, other in self._reworded(merger) if self._is_free(other) and is_done(entry)
            ]
            merged = self._with(output, merger.edits(lambda entry: None if entry.restore else True, replaced))
        return merged, merged.document.units
