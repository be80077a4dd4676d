"""XML as a tree that knows each element's place in the text, so that an edit leaves all else as it is."""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from xml.sax.saxutils import quoteattr

from termloom_data.formats.documents.text_file import TextFile
from termloom_data.formats.documents.unit import Edit
from termloom_data.formats.io.xml import require_well_formed

_MARKUP = re.compile(
    r"""(?sx) <!--.*?--> | <\?.*?\?> | <!\[CDATA\[(?P<data>.*?)\]\]> | <!DOCTYPE(?:[^\[>]|\[.*?\])*>
    | </(?P<closed>[^\s>]+)\s*> | <(?P<opened>[^\s/>]+)(?:[^>"']++|"[^"]*+"|'[^']*+')*+>"""
)
_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_REFERENCE = re.compile(r"&(?:#\d+|#x[0-9A-Fa-f]+|lt|gt|amp|quot|apos);")


def unescaped(text: str) -> str:
    return _REFERENCE.sub(lambda match: html.unescape(match[0]), text.replace("\r\n", "\n"))


@dataclass(slots=True)
class Node:
    """An element. Its `name` lacks the root's prefix. A comment or an instruction is a node with no name."""

    source: str = field(repr=False)
    name: str
    start: int
    content_start: int
    content_end: int = 0
    end: int = 0
    children: "list[Node | str]" = field(default_factory=list)
    """Its elements and its unescaped text, in order."""
    parent: "Node | None" = field(default=None, repr=False)

    @property
    def opening(self) -> str:
        return self.source[self.start : self.content_start]

    @property
    def written_name(self) -> str:
        return re.split(r"[\s/>]", self.opening[1:])[0]

    @property
    def closing(self) -> str:
        return self.source[self.content_end : self.end]

    @property
    def markup(self) -> str:
        return self.source[self.start : self.end]

    @property
    def attributes(self) -> dict[str, str]:
        return {name: unescaped(double or single) for name, double, single in _ATTRIBUTE.findall(self.opening)}

    @property
    def text(self) -> str:
        return "".join(child if isinstance(child, str) else child.text for child in self.children)

    @property
    def indent(self) -> str:
        """The line break and the spaces before it, if it starts a line."""
        before = self.source[max(self.start - 200, 0) : self.start]
        return before[before.rfind("\n") :] if "\n" in before[len(before.rstrip()) :] else ""

    def inherited(self, name: str) -> str:
        """Return an attribute of this element, or of the nearest one around it that has it."""
        value = self.attributes.get(name) if name in self.opening else None
        return value if value is not None else self.parent.inherited(name) if self.parent else ""

    def elements(self, name: str) -> "list[Node]":
        return [child for child in self.children if isinstance(child, Node) and child.name == name]

    def find(self, name: str) -> "Node | None":
        return next(iter(self.elements(name)), None)

    def descendants(self, *names: str) -> "Iterator[Node]":
        """Yield the elements below it that have one of these names, but none inside another."""
        for child in self.children:
            if isinstance(child, Node):
                yield from [child] if child.name in names else child.descendants(*names)

    def with_attributes(self, changes: Mapping[str, str | None]) -> Edit:
        """Return the edit of its start tag that sets these attributes, and removes those that are None."""
        return Edit(self.start, self.content_start, changed_tag(self.opening, changes))

    def with_content(self, content: str, changes: Mapping[str, str | None] | None = None) -> Edit:
        opening, closing = changed_tag(self.opening, changes or {}), self.closing
        if not closing:
            opening, closing = f"{opening[:-2].rstrip()}>", f"</{self.written_name}>"
        return Edit(self.start, self.end, opening + content + closing)


def changed_tag(opening: str, changes: Mapping[str, str | None]) -> str:
    def changed(attribute: re.Match[str]) -> str:
        name = attribute[1]
        if name not in changes:
            return attribute[0]
        return (
            ""
            if (value := changes[name]) is None
            else f"{attribute[0].partition(name)[0]}{name}={quoteattr(value)}"
        )

    present = {name for name, *_ in _ATTRIBUTE.findall(opening)}
    added = "".join(
        f" {name}={quoteattr(value)}" for name, value in changes.items() if value and name not in present
    )
    opening = _ATTRIBUTE.sub(changed, opening)
    end = len(opening[:-1].removesuffix("/").rstrip())
    return opening[:end] + added + opening[end:]


def parse_xml(file: TextFile) -> Node:
    """Return the root element. A file that isn't well formed is refused, with the line."""
    text, prefix, done = file.text, None, 0
    require_well_formed(text, file.path)
    top = node = Node(text, "", 0, 0)
    for markup in _MARKUP.finditer(text):
        if done < markup.start():
            node.children.append(unescaped(text[done : markup.start()]))
        start, done = markup.span()
        if markup["data"] is not None:
            node.children.append(markup["data"].replace("\r\n", "\n"))
        elif markup["closed"]:
            node.content_end, node.end = start, done
            node = node.parent or top
        else:
            name = markup["opened"] or ""
            prefix = name[: name.find(":") + 1] if prefix is None and name else prefix
            child = Node(text, name.removeprefix(prefix or ""), start, done, done, done, parent=node)
            node.children.append(child)
            node = child if name and not markup[0].endswith("/>") else node
    return next(child for child in top.children if isinstance(child, Node) and child.name)
