"""Strings in nested YAML, with Rails's plurals and its root key that names the locale."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import yaml

from termloom_data.errors import InputError
from termloom_data.formats.documents.unit import Block, Document, Edit, LineCounter, Unit
from termloom_data.formats.io.xml import MAX_DEPTH
from termloom_data.formats.resources.entry import PluralUnit, StringUnit, Value, noted
from termloom_data.formats.resources.yaml_scalars import inline, quoted, value_of
from termloom_data.formats.sides import Sides, locale_distance
from termloom_data.text.dialects import ICU_CHOICES, PRINTF
from termloom_data.text.plurals import CATEGORIES

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_LOCALE = re.compile(r"([a-z]{2,3})(?:[-_][A-Za-z0-9]{2,8})*")
_NUMBER_SETTING = re.compile(r"(?:%[nu]|[-.,()\s])++")
"""A separator or a pattern of Rails's numbers, such as a space or `%n %u`."""
_KEYWORD = re.compile(r"date\.order\.\d|number\..*round_mode|i18n\.(?:plural|transliterate)\..*")
"""The keys whose values Rails itself reads, such as `year`."""
_ENTRY_START = re.compile(r"(?:[\s,]++|#.*+)*+")


@dataclass(slots=True)
class _YamlNode:
    """A value, with its key or its number in the collection that has it."""

    event: yaml.Event
    first: int
    end: int
    name: str = ""
    start: int = 0
    """Where its key or its dash starts."""
    note: str = ""
    value: Value | None = None
    members: "list[_YamlNode]" = field(default_factory=list)

    @property
    def is_flow(self) -> bool:
        return bool(getattr(self.event, "flow_style", False))

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.event, yaml.MappingStartEvent)


class _YamlStrings:
    def __init__(self, sides: Sides, document: Document) -> None:
        self._sides, self._document, self._text = sides, document, document.text
        self._line_of, self._anchors = LineCounter(self._text), set[str | None]()
        self._offset = int(self._text.startswith("\ufeff"))
        self._events: Iterator[yaml.Event] = yaml.parse(self._text[self._offset :], _LOADER)

    def _span(self, event: yaml.Event) -> tuple[int, int]:
        assert event.start_mark and event.end_mark
        return event.start_mark.index + self._offset, event.end_mark.index + self._offset

    def _column(self, place: int) -> int:
        return place - max(self._text.rfind("\n", 0, place) + 1, self._offset)

    def _node(self, event: yaml.Event, depth: int = 0, in_flow: bool = False) -> _YamlNode:
        """Read a value. The parser's events are used since a composed tree has no places for its aliases."""
        if depth > MAX_DEPTH:
            raise InputError(f"{self._sides.path}: it is nested over {MAX_DEPTH} deep, the limit. Flatten it.")
        node = _YamlNode(event, *self._span(event))
        if not isinstance(event, yaml.AliasEvent):
            self._anchors.add(getattr(event, "anchor", None))
        if isinstance(event, yaml.ScalarEvent):
            written = self._text[node.first : node.end].rstrip(" \t\r\n")
            node.end, node.value = node.first + len(written), value_of(event, node.first, written, in_flow)
        elif isinstance(event, yaml.CollectionStartEvent):
            # The event of a list that isn't indented takes in its first dash.
            node.end -= int(not node.is_flow and self._text.endswith("-", node.first, node.end))
            while not isinstance(inner := next(self._events), yaml.CollectionEndEvent):
                node.members.append(self._member(node, inner, depth + 1))
                node.end = node.members[-1].end
            node.end = self._span(inner)[1] if node.is_flow else node.end
        return node

    def _note(self, place: int, limit: int) -> str:
        """Return the comments on the lines right above a place."""
        lines, end = [], self._text.rfind("\n", limit, place)
        while (start := self._text.rfind("\n", 0, max(end, 0)) + 1) >= limit and end > 0:
            if not (line := self._text[start:end].lstrip("\ufeff \t")).startswith("#"):
                break
            lines.append(line.lstrip("#"))
            end = start - 1
        return " ".join(reversed(lines))

    def _member(self, parent: _YamlNode, event: yaml.Event, depth: int) -> _YamlNode:
        member, name = self._node(event, depth, parent.is_flow), str(len(parent.members))
        if parent.is_mapping:
            member, name = self._node(next(self._events), depth, parent.is_flow), getattr(event, "value", "")
        gap = _ENTRY_START.match(self._text, parent.end)
        assert gap
        member.name, member.start = name, gap.end()
        member.note = self._note(member.start, parent.end if parent.members else 0)
        if isinstance(member.event, yaml.AliasEvent) and member.event.anchor not in self._anchors:
            self._document.mends.append(Edit(member.first, member.end, "{}" if name == "<<" else "null"))
            logging.getLogger("termloom").warning(
                "%s: the translation has no anchor for *%s, so `%s` is left empty. Fill it in.",
                *(self._sides.path, member.event.anchor, name),
            )
        return member

    def _end(self, node: _YamlNode, in_flow: bool) -> int:
        """Return where an entry ends, with the comment on its last line and those that are indented below it."""
        pattern = rf"(?:[ \t]+#[^\r\n]*)?(?:\s*\n {{{self._column(node.start) + 1},}}#[^\r\n]*)*"
        comments = None if in_flow else re.compile(pattern).match(self._text, node.end)
        return comments.end() if comments else node.end

    def _entry(self, nodes: Sequence[_YamlNode], key: str, note: str, in_flow: bool) -> Block:
        """Return the block of a string, or of the forms of a plural."""
        first, forms = nodes[0], {node.name: node.value for node in nodes if node.value}
        block, line = Block(key, (first.start, self._end(nodes[-1], in_flow))), self._line_of(first.start)
        value = forms[first.name]
        is_locked = not nodes[1:] and bool(_NUMBER_SETTING.fullmatch(value.text) or _KEYWORD.fullmatch(key))
        details = noted(key, note, False, is_locked, (ICU_CHOICES, PRINTF))

        def write(texts: Mapping[str, str]) -> Edit:
            gap = ", " if in_flow else "\n" + " " * self._column(first.start)
            return Edit(first.start, nodes[-1].end, gap.join(f"{c}: {t.lstrip()}" for c, t in texts.items()))

        def refill(source: Block) -> Edit:
            segments = source.units[0].segments
            if nodes[1:] or segments[1:]:
                return write(
                    {s.details.form.category if s.details.form else "other": quoted(s.source) for s in segments}
                )
            return Edit(*value.span, value.encode(segments[0].source))

        block.refill = refill
        if nodes[1:]:
            block.units = [PluralUnit(self._sides, line, details, forms, write, zero_in_any_language=True)]
            block.aliases = [key.removesuffix("other") + category for category in CATEGORIES]
        else:
            block.units = [StringUnit(self._sides, line, details, value)]
        return block

    def _block(self, node: _YamlNode, path: Sequence[str], in_flow: bool = False) -> Block:
        key, names = ".".join(path), {member.name for member in node.members}
        end = self._end(node, in_flow)
        block = self._entry([node], key, node.note, in_flow) if node.value else Block(key, (node.start, end))
        if {"other"} < names <= {*CATEGORIES} and all(member.value for member in node.members):
            block.children = [self._entry(node.members, ".".join((*path, "other")), node.note, node.is_flow)]
        else:
            block.children = [self._block(member, (*path, member.name), node.is_flow) for member in node.members]
        block.is_list = isinstance(node.event, yaml.SequenceStartEvent)
        if node.members:
            last = block.children[-1].span[1]
            block.span, block.separator = (node.start, max(end, last)), "," if node.is_flow else ""
            block.indent = None if node.is_flow else self._column(node.members[0].start)
            block.prepend = lambda new: Edit(last, last, new)
        elif not in_flow and (node.is_flow or (node.value and not node.value.text)):  # It is empty, as is `de:`.
            first = node.first - int(self._text.endswith(" ", 0, node.first))
            block.indent = self._column(node.start) + 2
            block.prepend = lambda new: Edit(first, end, self._text[node.end : end] + new)
        return block

    def _locale(self, root: _YamlNode) -> _YamlNode | None:
        """Return the root's only member, if its key is a locale. It must be the source's or the target's."""
        from babel import localedata

        def is_locale(node: _YamlNode) -> bool:
            tag = _LOCALE.fullmatch(node.name)
            return bool(
                tag and localedata.exists(tag[1]) and (node.is_mapping or (node.value and not node.value.text))
            )

        if not root.members or not all(map(is_locale, root.members)):
            return None
        node, *others = root.members
        if others:
            raise InputError(f"{self._sides.path}: it has several locales. Give each a file of its own.")
        source, target = (locale_distance(tag, node.name) for tag in self._sides.tags)
        if source is None and target is None:
            raise self._sides.mismatch(self._sides.path, f"its root key is {node.name}")
        if target is None or (source is not None and source < target):
            start = self._text.index(node.name, node.start)
            tag = self._sides.tags[1] if start > node.start else inline(self._sides.tags[1])
            self._document.mends.append(Edit(start, start + len(node.name), tag))
        return node

    def outline(self) -> Block:
        roots = [self._node(event) for event in self._events if isinstance(event, yaml.NodeEvent)]
        if roots[1:] or (
            roots and not roots[0].members and self._text[roots[0].first : roots[0].end] not in ("", "{}")
        ):
            raise InputError(f"{self._sides.path}: it must be one YAML document of keys and strings. Mend it.")
        if not roots or not roots[0].members:
            start, end = (roots[0].first, roots[0].end) if roots else (len(self._text),) * 2
            return Block("YAML", (0, end), prepend=lambda new: Edit(start, end, new + "\n"), indent=0)
        if not (locale := self._locale(root := roots[0])):
            outline = self._block(root, ())
            outline.key = "a YAML list" if outline.is_list else "YAML"
            return outline
        strings = self._block(locale, (), root.is_flow)
        strings.units = ()
        return Block("Rails's YAML", (0, strings.span[1]), children=[strings])


def read(sides: Sides, document: Document) -> Iterator[Unit]:
    if "\r" in document.text and "\n" not in document.text:
        raise InputError(f"{sides.path}: its lines end in CR alone. Save it with LF or CRLF.")
    try:
        outline = _YamlStrings(sides, document).outline()
    except yaml.YAMLError as error:
        mark, cause = (
            getattr(error, "problem_mark", None),
            getattr(error, "problem", None) or str(error).partition("\n")[0],
        )
        where = sides.place(mark.line + 1) if mark else sides.path
        raise InputError(f"{where}: this is not valid YAML ({cause}). Check the indents and quotes.") from None
    document.outline = lambda: outline
    return (unit for entry in outline.entries() for unit in entry.units)
