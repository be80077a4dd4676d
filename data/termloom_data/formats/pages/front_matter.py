"""The title and the description in a page's front matter, which is YAML or TOML."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import yaml

from termloom_data.formats.resources.entry import Value

FRONT_MATTER = re.compile(r"(?s)\ufeff?(---|\+\+\+)[ \t]*\r?\n(|.*?\n)(?:\1|\.\.\.)[ \t]*\r?(?:\n|\Z)")
_KEYS = ("title", "description")
_TOML_STRING = r'''"""[\s\S]*?"""|\'{3}[\s\S]*?\'{3}|"(?:\\.|[^"\\\n])*"|'[^'\n]*\''''


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _yaml_scalar(style: str | None, text: str) -> str:
    """Return a text in its source's style, if YAML reads that as the same text."""
    written = "'{}'".format(text.replace("'", "''")) if style == "'" else text
    with suppress(yaml.YAMLError, ValueError):
        if style in (None, "'") and yaml.safe_load(f"key: {written}") == {"key": text}:
            return written
    return _quoted(text)


def _yaml_values(body: str, offset: int) -> Iterator[Value]:
    root = yaml.compose(body, yaml.SafeLoader)
    nodes = (
        {str(key.value).lower(): node for key, node in root.value} if isinstance(root, yaml.MappingNode) else {}
    )
    for node in filter(None, map(nodes.get, _KEYS)):
        written = body[node.start_mark.index : node.end_mark.index].rstrip()
        if node.tag.endswith(":str") and not written.startswith(("&", "!")):
            start = offset + node.start_mark.index
            yield Value(node.value.strip(), (start, start + len(written)), partial(_yaml_scalar, node.style))


def _toml_values(body: str, offset: int) -> Iterator[Value]:
    top = re.split(r"(?m)^[ \t]*\[[\w\[]", body)[0]
    for key in _KEYS:
        if found := re.search(rf"(?mi)^[ \t]*{key}[ \t]*=[ \t]*({_TOML_STRING})", top):
            text = tomllib.loads(f"key = {found[1]}")["key"]
            yield Value(text.strip(), (offset + found.start(1), offset + found.end(1)), _quoted)


def front_matter_values(front: re.Match[str]) -> list[Value] | None:
    """Return the texts to translate, or None if the front matter can't be read."""
    try:
        return list((_yaml_values if front[1] == "---" else _toml_values)(front[2], front.start(2)))
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError):
        return None
