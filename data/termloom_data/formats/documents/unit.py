"""A file's units, and the edits that put their translations in. All else in the file stays as it is."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

from termloom_data.formats.segment import Segment
from termloom_data.text.spans import Span, replaced

Origin = Literal["exact", "match", "model", "fixed"]
"""Where a new translation is from. Only `exact`, the memory's as it was approved, needs no review."""


class Edit(NamedTuple):
    """New text for a span of the file."""

    start: int
    end: int
    text: str


class Blank(NamedTuple):
    """The segments that a unit needs translated, which for a plural are the forms of the target language."""

    segments: Sequence[Segment]
    write: Callable[[Sequence[str], Origin], Iterable[Edit]]
    """Takes a translation for each segment. It raises `BrokenCodesError` if they lack the source's codes."""


class Unit:
    """The segments that a file marks for review together: an entry, the forms of a plural, or a paragraph.

    In a file with one language, each segment has the text as its source. Only a `Document`'s units can be edited.
    """

    def __init__(self, segments: Sequence[Segment]) -> None:
        self.segments = segments

    @property
    def sources(self) -> tuple[str, ...]:
        """The source with its inline codes, or its plural forms. They are the same in every language's file."""
        form = self.segments[0].details.form
        return tuple(form.sources.values() if form else (segment.texts[0] for segment in self.segments))

    @property
    def span(self) -> Span:
        """The place of its text, in a file with one language."""
        raise NotImplementedError

    @property
    def wording(self) -> str:
        """The source, in a form that is the same however a tool has segmented or wrapped it."""
        return "".join("".join(dict.fromkeys(segment.source for segment in self.segments)).split())

    def blank(self, retranslate: bool = False) -> Blank | None:
        """Return what is still to be translated, or with `retranslate` all that isn't locked."""
        return None

    def revise(self, texts: Mapping[int, str]) -> Iterable[Edit]:
        """Return the edits that give the segments with these indices new translations, marked for review."""
        raise NotImplementedError

    def adopt(self, other: Self) -> Iterable[Edit]:
        """Return the edits that give it the translation and the state of a unit with the same source.

        It raises `BrokenCodesError` if that translation can't stand here.
        """
        raise NotImplementedError

    def clear(self) -> Iterable[Edit]:
        """Return the edits that take its translation out, in a file with two languages."""
        return ()

    def retire(self) -> Iterable[Edit]:
        """Return the edits that make it obsolete, if its format has such entries."""
        return ()

    def note_previous(self, sources: Sequence[str]) -> Iterable[Edit]:
        """Return the edits that show what the source was before, if its format has a place for that."""
        return ()


class PlacedSegment(NamedTuple):
    """A segment, with the unit that has its translation and its number there."""

    segment: Segment
    unit: Unit
    number: int


@dataclass(eq=False)
class Block:
    """A part of a file that has an id: an entry, or a group of entries. Two files are merged block by block."""

    key: Hashable
    span: Span
    units: Sequence[Unit] = ()
    content: Span | None = None
    """The part of an entry that has its source, if that is not all of it."""
    aliases: Sequence[Hashable] = ()
    """Other keys that the entry may have in another language's file."""
    restore: Sequence[Edit] = ()
    """For an obsolete entry, the edits that bring it back."""
    children: "Sequence[Block]" = ()
    prepend: Callable[[str], Edit] | None = None
    """For a group, returns the edit that adds children, each after a separator, where none has to precede."""
    separator: str = ""
    """What a group has between two children, beside a line break."""
    is_list: bool = False
    """Whether a group's children are known by their order alone."""
    is_whole: bool = False
    """Whether a program needs all of a group's entries if it has any, as with a message of Fluent."""
    is_source_only: bool = False
    """Whether a translated file must not have the entry, since it would hide the source's."""
    indent: int | None = None
    """The column of a group's children, in a format where that is syntax."""
    refill: "Callable[[Block], Edit] | None" = None
    """For an entry that can't take a copy of another file's text, returns the edit that gives it that source."""

    def entries(self) -> "Iterator[Block]":
        if self.units:
            yield self
        for child in self.children:
            yield from child.entries()


def flat_outline(kind: str, text: str, entries: Sequence[Block], separator: str = "") -> Block:
    """Return the outline of a file that has its entries one after another, in any order."""
    end = len(text.rstrip("\r\n"))
    return Block(
        kind, (0, len(text)), children=entries, prepend=lambda new: Edit(end, end, new), separator=separator
    )


@dataclass
class Document:
    """A whole file that is read to be edited. Its format's reader fills in all but the text and the encoding."""

    text: str
    encoding: str = "utf-8"
    units: list[Unit] = field(default_factory=list)
    on_change: list[Edit] = field(default_factory=list)
    """The further edits that a file with new translations needs, such as naming their language."""
    unknown_lines: list[int] = field(default_factory=list)
    """Where each part of a page starts whose syntax is not known. It has no units, and needs a look."""
    mends: list[Edit] = field(default_factory=list)
    """The edits that any output needs for what it has taken from its source, such as the locale in YAML's root."""
    outline: Callable[[], Block] | None = None
    """Returns the file's blocks, if its format has ids. The root's key is the format and its version."""
    namespaces: dict[str, str] = field(default_factory=dict)
    """The declarations of an XML file's root, and `declare` returns the edit that adds to them."""
    declare: Callable[[Mapping[str, str]], Edit] | None = None


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Return the text with the edits, which don't overlap. Insertions at one place keep their order."""
    return replaced(text, (((start, end), new) for start, end, new in sorted(edits, key=lambda edit: edit[:2])))


def edited_part(text: str, span: Span, edits: Iterable[Edit]) -> str:
    """Return a part of the text, with those of the edits that start in it."""
    first, last = span
    inside = (Edit(start - first, end - first, new) for start, end, new in edits if first <= start < last)
    return apply_edits(text[first:last], inside)


def indent_before(text: str, place: int) -> str:
    """Return the line break and the spaces before a place, if only those stand before it on its line."""
    before = text[max(place - 200, 0) : place]
    return before[before.rfind("\n") :] if "\n" in before[len(before.rstrip()) :] else ""


class LineCounter:
    """The line of each place in a text. It is fast when the places are asked for in order."""

    def __init__(self, text: str) -> None:
        self._text, self._place, self._line = text, 0, 1

    def __call__(self, place: int) -> int:
        if place < self._place:
            self._place, self._line = 0, 1
        self._line += self._text.count("\n", self._place, place)
        self._place = place
        return self._line
