"""The syntax that sites add to Markdown and that may stand both on its own lines and inside a paragraph."""

import re
from collections import defaultdict
from functools import reduce

BRACES = reduce(lambda inner, _: rf"\{{(?:[^{{}}]++|{inner})*+\}}", range(12), "(?!)")
"""MDX's expressions, and lists of attributes. The limit to the depth keeps the time linear."""
TEMPLATE = r"\{\{(?:(?!\{\{|\}\})[\s\S])*+\}\}\}?|\{%(?:(?!\{%|%\})[\s\S])*+%\}"
"""Hugo's shortcodes, and the tags and values of Liquid, Jinja and Vue."""
TAG = rf"""</?(?:[A-Za-z][\w.:-]*+(?:"[^"]*+"|'[^']*+'|{BRACES}|[^<>"'{{]++){{0,300}}+)?>"""
"""A tag of HTML or JSX."""
COMMENT = r"<!--(?:(?!<!--|-->)[\s\S])*+-->"
ATTRIBUTES = r"\{(?::|[ \t]*+[.#][^\W\d]|[ \t]*+\#\d|[ \t]*+[\w-]++=|-\})[^{}\n]*+\}?"
"""A list such as `{#id .class}`, which belongs to what stands before it."""
ADMONITIONS = (
    "admonition|alert|aside|attention|callout|caution|danger|details|error|hint|important|info|note|notice"
    "|seealso|tip|warning"
)

_NAMED = re.compile(r"(\{\{[<%]|\{%-?|<(?! ))\s*+(/\s*+|(?<!<)end)?([A-Za-z][\w./-]*?)(?=/?[\s>%]|-%)")
_CODE = re.compile(
    r"(?i)chart|code|code-?block|comment|goat|highlight|katex|kbd|math|mermaid|plantuml|pre|samp|script|style|svg"
    r"|textarea|tt|var"
)
_PROSE = re.compile(
    rf"{ADMONITIONS}|badge|block|blockquote|blocks/.*|button|capture|cards?|cardpane|case|columns?|expand|for|if"
    r"|pageinfo|quote|raw|steps?|tabs?|unless"
)
_HOLDS_CODE = re.compile(r"""\s(?:(?:code)?lang=|code="?true)""")
_OPTS_OUT = re.compile(r"""translate=["']?no\b|\bnotranslate\b""")


def closers(text: str) -> dict[int, int]:
    """Return for the place of each opening shortcode or tag the place of the one that closes it."""
    still_open, found = defaultdict[tuple[bool, str], list[int]](list), {}
    for tag in _NAMED.finditer(text):
        same = still_open[tag[1] == "<", tag[3]]
        if not tag[2]:
            same.append(tag.start())
        elif same:
            found[same.pop()] = tag.start()
    return found


def content_kind(opening: str) -> str:
    """Return what stands between a shortcode or a tag and its closer: `prose`, `code` or `unknown`."""
    if not (tag := _NAMED.match(opening)) or opening.endswith(("/>", "/>}}", "/%}}")):
        return "prose"
    if tag[1] == "<":
        return "code" if _CODE.fullmatch(tag[3]) or _OPTS_OUT.search(opening) else "prose"
    if _CODE.fullmatch(tag[3]) or (tag[1] != "{{%" and _HOLDS_CODE.search(opening)):
        return "code"
    # Hugo renders what `{{% %}}` holds as Markdown. What `{{< >}}` holds may be anything.
    return "prose" if tag[1] == "{{%" or _PROSE.fullmatch(tag[3]) or "text=true" in opening else "unknown"
