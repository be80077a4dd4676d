"""The blocks that documentation sites add to CommonMark, as rules for markdown-it.

A rule gives a `site` token for the lines that are syntax. Its `meta` has their `span`, the span of any `title`,
and their `kind`: `marker`, `code`, `module` or `unknown`. What a marker holds is parsed as any other Markdown.
"""

import re
from bisect import bisect_left
from functools import cache
from typing import TYPE_CHECKING

from termloom_data.formats.pages.syntax import ADMONITIONS, BRACES, COMMENT, TAG, TEMPLATE, closers, content_kind
from termloom_data.text.spans import Span

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock

_END = r"[ \t]*+(?=\n|\Z)"
_TITLE = r"[ \t]*+(?P<title>(?:[ \t]*+(?!:{3}|\{[^{}\n]*+\}[ \t]*+$)\S)*+)"
_FOLLOWING = r"(?:\n[ \t]*+\S.*+)*+"
"""The lines up to the next empty one."""
_OPTIONS = r"(?:\n[ \t]*+:[\w-]++:.*+)*+"


def _patterns(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern + _END, re.MULTILINE) for pattern in patterns]


_INDENTING = _patterns(
    r'(?:!!!|\?\?\?\+?|===[!+]{0,2}(?= +"))(?: *+[\w-]++)*+ *+"(?P<title>.*)"',
    r"(?:!!!|\?\?\?\+?)(?: *+[\w-]++)++(?P<title>)",
)
"""MkDocs' admonitions and tabs, which hold the indented lines after them."""
_MARKERS = _patterns(
    r":{3,}+ *+\w++(?:\.\w++)++(?:\n[ \t]++\S.*+)*+",  # mkdocstrings
    r":{3,}+[\w-]++\[(?P<title>.*)\](?:\{.*\})?",  # Docusaurus
    rf":{{3,}}+\{{(?:{ADMONITIONS})\}}{_TITLE}{_OPTIONS}",  # MyST
    rf":{{3,}}+(?: *+\{{[.#].*+| *+\{{[^{{}}\n]*+\}}| *+[\w-]++{_TITLE}.*+)?",  # Pandoc, VitePress
    rf"/{{3,}}+ *+(?:html *+\|.*+|[\w-]++(?: *+\|)?{_TITLE})?",  # pymdown's blocks
    rf"\[![\w-]++\][+-]?{_TITLE}",  # GitHub's alerts
    rf"\*\[[^\]\n]++\]:{_TITLE}",  # An abbreviation
)
_CODE = _patterns(
    r"\$\$(?:(?!\$\$)[\s\S])*+\$\$(?: *+\{.*\})?",
    r"\\\[(?:(?!\\[\[\]])[\s\S])*+\\\]",
    r"\\begin(\{[\w*]++\})(?:(?!\\(?:begin|end)\1)[\s\S]){0,20000}+\\end\1",
    r"-+8<-+ *+\n(?:(?!-+8<)[\s\S])*+-+8<-+|-+8<-+ .*+|<<< .*+|\[TOC\]|\{==|==\}",  # Included files, contents
)
_MODULE = re.compile(
    r"""(?:import\s+(?:(?:[\w$*, ]|\{[^{}]*+\}){1,200}?\bfrom\s*)?["']"""
    r"|export\s+(?:(?:const|let|var)\s+(?:[\w$]+\s*=|[{\[])|default\s|(?:async\s+)?function\b|class\s|[{*]))"
    rf"(?:{BRACES}|.|\n(?![ \t]*+$))*+",
    re.MULTILINE,
)
_PART = re.compile(rf"{TEMPLATE}|{BRACES}|{COMMENT}|{TAG}")
_PARTS = re.compile(rf"(?:(?:{_PART.pattern})[ \t]*+)++(?=\n|\Z)")
_HOLDS_MARKDOWN = re.compile(r"</?[A-Z]\w*?[a-z]|<[^<>]*\smarkdown\b")
_UNKNOWN = re.compile(
    rf"(?P<fence>(?P<sign>[!%+,/:;=?@^&])(?P=sign){{2,}}+)(?!.*(?P=fence))(?=.*\w|(?<=[%+;@^])).*+{_FOLLOWING}"
    rf"|(?:::[A-Za-z]|\.\. [\w:-]+::|\+[-=:]{{3}}|#\+\w|\$\$|\{{\{{[<%](?!.*\}}\}})).*+{_FOLLOWING}"
)
_COMMENTED = re.compile(rf"(?:{COMMENT}[ \t]*+)++[^\s<]")
_LONGEST_UNKNOWN = 20_000
_ITEM = re.compile(r"(?:\[\^[^\]\s]++\]:|:(?=[ \t]))[ \t]*+")
"""The start of a footnote or of a definition."""
_FENCED_ADMONITION = re.compile(rf"(`{{3,}}+)\{{(?:{ADMONITIONS})\}}{_TITLE}{_OPTIONS}", re.MULTILINE)


def _start(state: "StateBlock", line: int) -> int:
    return state.bMarks[line] + state.tShift[line]


def _push(state: "StateBlock", kind: str, span: Span, title: Span | None = None) -> None:
    state.push("site", "", 0).meta = {"kind": kind, "span": span, "title": title}
    state.line = bisect_left(state.eMarks, span[1], state.line) + 1


def _title(found: re.Match[str]) -> Span | None:
    return found.span("title") if found.groupdict().get("title") is not None else None


def _parse_indented(state: "StateBlock", line: int, end: int, indent: int) -> None:
    outer, state.blkIndent = state.blkIndent, indent
    state.md.block.tokenize(state, line, end)
    state.blkIndent = outer


def _parts(state: "StateBlock", start: int) -> tuple[str, int] | None:
    """Return the kind and the end of a line of shortcodes, tags or expressions, or of what its first one holds."""
    text = state.src
    if not (first := _PART.match(text, start)):
        return None
    if "closers" not in state.env:
        state.env["closers"] = closers(text)
    closer, kind = state.env["closers"].get(start), content_kind(first[0])
    last = _PART.match(text, closer) if closer and kind != "prose" else None
    if last and (text.find("\n", start, closer) >= 0 or re.compile(_END).match(text, last.end())):
        return kind, last.end()
    is_html = first[0].startswith("<") and not state.env["is_mdx"] and not _HOLDS_MARKDOWN.match(first[0])
    return ("marker", line.end()) if not is_html and (line := _PARTS.match(text, start)) else None


def _site_block(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
    text, start = state.src, _start(state, line)
    if state.is_code_block(line) or text[start : start + 1].isalnum():
        return False
    for kind, patterns in (("marker", _INDENTING), ("marker", _MARKERS), ("code", _CODE)):
        if found := next(filter(None, (pattern.match(text, start) for pattern in patterns)), None):
            if not silent:
                _push(state, kind, found.span(), _title(found))
                if patterns is _INDENTING:
                    _parse_indented(state, state.line, end, state.sCount[line] + 4)
            return True
    if parts := _parts(state, start):
        # A value such as `{{ name }}` may be a word of the paragraph, and a tag a part of its sentence.
        if silent:
            return not re.match(r"\{\{[^<%]|<(?:code|kbd|samp|tt|var)\b", text[start : start + 6])
        _push(state, parts[0], (start, parts[1]))
        following = state.skipEmptyLines(state.line)
        if _HOLDS_MARKDOWN.match(text, start) and following < end and state.sCount[following] > state.sCount[line]:
            _parse_indented(state, following, end, state.sCount[following])
        return True
    if (unknown := _UNKNOWN.match(text, start)) and not (silent and unknown[0].startswith("$$")):
        if not silent:
            fence = re.escape(unknown["fence"]) if unknown["fence"] else "(?!)"
            closing = re.compile(rf"\n[ \t>]*+{fence}{_END}")
            closed = closing.search(text, start, start + _LONGEST_UNKNOWN)
            _push(state, "unknown", (start, (closed or unknown).end()))
        return True
    return False


def _module(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
    """Read MDX's imports and exports."""
    if found := _MODULE.match(state.src, _start(state, line)):
        _push(state, "module", found.span())
    return bool(found)


def _item(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
    """Read a footnote or a definition, which starts on its marker's line and goes on indented."""
    found = None if state.is_code_block(line) else _ITEM.match(state.src, _start(state, line))
    if found and not silent:
        before = state.bMarks[line], state.tShift[line], state.sCount[line]
        following = state.skipEmptyLines(line + 1)
        step = state.sCount[following] - before[2] if following < end else 0
        indent = before[2] + (step if 2 <= step < 4 else 4)
        state.bMarks[line], state.tShift[line], state.sCount[line] = found.end(), 0, indent
        _parse_indented(state, line, end, indent)
        state.bMarks[line], state.tShift[line], state.sCount[line] = before
    return bool(found)


def _fenced_admonition(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
    """Read MyST's admonition, which looks like a block of code."""
    if not (found := _FENCED_ADMONITION.match(state.src, _start(state, line))):
        return False
    lines = range(line + 1, end)
    last = next((other for other in lines if state.src.startswith(found[1], _start(state, other))), end)
    _push(state, "marker", found.span(), _title(found))
    state.md.block.tokenize(state, state.line, last)
    state.line = min(last + 1, end)
    return True


def _commented(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
    """Read a paragraph that starts with a comment. For CommonMark it is HTML, but its words are Markdown."""
    from markdown_it.rules_block import paragraph

    return bool(_COMMENTED.match(state.src, _start(state, line))) and paragraph(state, line, end, silent)


def _mdx_paragraph(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
    """Read a paragraph, which in MDX any block may end, however far that is indented."""
    from markdown_it.rules_block import lheading, paragraph

    rules, before = state.md.block.ruler.getRules("paragraph"), (state.lineMax, state.parentType)
    state.parentType, last = "paragraph", line + 1
    while last < end and not state.isEmpty(last) and not any(rule(state, last, end, True) for rule in rules):
        last += 1
    if not lheading(state, line, min(last + 1, end), silent):
        state.lineMax = last
        paragraph(state, line, last, silent)
    state.lineMax, state.parentType = before
    return True


@cache
def parser(is_mdx: bool) -> "MarkdownIt":
    """Return a parser of blocks. Its `env` must have `is_mdx`."""
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"]).disable("inline")
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]
    interrupts = ["paragraph", "reference", "blockquote"]
    markdown.block.ruler.before("table", "site", _site_block, {"alt": interrupts})
    markdown.block.ruler.before("table", "item", _item, {"alt": interrupts})
    markdown.block.ruler.before("fence", "module", _module)
    markdown.block.ruler.before("fence", "fenced_admonition", _fenced_admonition)
    markdown.block.ruler.before("html_block", "commented", _commented)
    if is_mdx:
        markdown.disable(["code", "html_block"]).block.ruler.before("lheading", "mdx_paragraph", _mdx_paragraph)
    return markdown
