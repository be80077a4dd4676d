"""The protected parts that come in pairs: tags, escaped or not, and Markdown's emphasis and links."""

import html
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

import regex

from termloom_data.text.placeholders import protected_parts, protected_spans
from termloom_data.text.spans import Span

_TAG = regex.compile(r"(?s)(?:<|&lt;)(/?)([\w:.-]+)(.*?)(/?)(?:>|&gt;)")
_ATTRIBUTE = regex.compile(r"""([\w:.-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+)))?""")
TEXT_ATTRIBUTES = frozenset({"alt", "title", "placeholder", "aria-label", "label", "summary", "accesskey"})
"""The attributes whose values are translated."""
_LONE_ELEMENTS = frozenset({
    "a", "b", "br", "em", "hr", "i", "img", "li", "p", "strong", "sub", "sup", "td", "tr", "u", "ul", "ol",
    "wbr", "div", "span", "html",
})  # fmt: skip
"""HTML's elements that may stand with no closing tag in the same string, and that no usage line has as a name."""
BLOCK_ELEMENTS = frozenset({
    "address", "article", "aside", "blockquote", "body", "caption", "dd", "details", "dialog", "div", "dl", "dt",
    "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "head", "header",
    "hr", "html", "legend", "li", "main", "nav", "ol", "option", "p", "pre", "section", "select", "summary",
    "table", "tbody", "td", "textarea", "tfoot", "th", "thead", "title", "tr", "ul",
})  # fmt: skip
_HALVES = {"ept": "bpt", "ex": "bx", "ec": "sc"}
"""The empty elements by which XLIFF and TMX close a pair, each with the one that opens it."""
_ANGULAR_HALF = regex.compile(r'id="(START|CLOSE)_(\w+?)(?:_\d+)?"')
_EMPHASIS = regex.compile(r"\*+|_+|~~")


class Tag(NamedTuple):
    name: str
    opens: bool
    closes: bool
    """An empty element's tag, such as `<br/>`, both opens and closes."""
    attributes: str


class Formatting(NamedTuple):
    """The places of an opening part and of the part that closes it."""

    opening: Span
    closing: Span


@lru_cache(maxsize=1024)
def parse_tag(part: str) -> Tag | None:
    if not (tag := _TAG.fullmatch(part)):
        return None
    name, attributes = tag[2].lower(), tag[3].strip()
    if half := name == "x" and _ANGULAR_HALF.fullmatch(attributes):
        return Tag(f"x-{half[2].lower()}", half[1] == "START", half[1] == "CLOSE", attributes)
    if tag[4] and attributes and name in (*_HALVES, *_HALVES.values()):
        return Tag(_HALVES.get(name, name), name not in _HALVES, name in _HALVES, attributes)
    return Tag(name, not tag[1], bool(tag[1] or tag[4]), attributes)


def is_tag(part: str) -> bool:
    return part.startswith("<") or parse_tag(part) is not None


def tag_name(part: str) -> str:
    """Return the name of an opening or a closing tag. Any other part is returned as it is."""
    return tag.name if (tag := parse_tag(part)) else part


def is_usage_name(part: str, closed: Collection[str]) -> bool:
    """Return whether a part such as `<file>` names an argument. `closed` are the tags that the text closes."""
    tag = parse_tag(part)
    lone = tag is not None and not (tag.closes or tag.attributes or tag.name.isdecimal() or tag.name in closed)
    return lone and tag_name(part) not in _LONE_ELEMENTS


def tag_key(part: str) -> str:
    """Return what a tag shares with its translation, in which a `title` or an `alt` is translated."""
    if not (tag := parse_tag(part)):
        return part
    attributes = []
    for name, *values in _ATTRIBUTE.findall(tag.attributes.replace("&quot;", '"')):
        value = html.unescape("".join(values))
        value = "".join(value.split()) if name.lower() == "style" else value
        attributes.append(
            (name.lower(), sorted(protected_parts(value)) if name.lower() in TEXT_ATTRIBUTES else value)
        )
    return f"{part[0]}{'' if tag.opens else '/'}{tag.name} {sorted(attributes, key=str)}"


def _role(part: str) -> tuple[str, bool, bool] | None:
    """Return a part's name among those that pair up, whether it may open, and whether it may close."""
    if tag := parse_tag(part):
        return None if tag.opens and tag.closes else (tag.name, tag.opens, tag.closes)
    if _EMPHASIS.fullmatch(part):
        return part, True, True
    if part in ("[", "!["):
        return "[", True, False
    return ("[", False, True) if part.startswith("]") else None


def pair_up(text: str) -> tuple[list[Formatting], bool]:
    """Return the text's pairs, the outer ones first, and whether any of them cross or close before they open."""
    roles = {span: role for span in protected_spans(text) if (role := _role(text[slice(*span)]))}
    if not roles:
        return [], False
    closed = {name for name, _, closes in roles.values() if closes}
    pairs, crossed = [], False
    still_open: list[tuple[str, Span]] = []
    for span, (name, opens, closes) in roles.items():
        if closes and still_open and still_open[-1][0] == name:
            pairs.append(Formatting(still_open.pop()[1], span))
        elif opens and name in closed:
            still_open.append((name, span))
        elif closes:
            crossed = True
    return sorted(pairs), crossed
