"""Reading a project file's YAML, with the line of each setting. It imports little, as `translate` waits for it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from termloom_data.errors import InputError
from termloom_data.formats.io.compression import require_file
from termloom_data.formats.io.lines import read_lines

PROJECT_FILE = "termloom.yaml"
KeyPath = Sequence[str | int]  # The keys and list indexes that lead to a setting.


def _line_numbers(node: yaml.Node | None, path: Path, place: tuple[str | int, ...] = ()) -> dict[KeyPath, int]:
    """Return the line of every setting, and refuse a repeated one, which YAML would let replace the first."""
    lines: dict[KeyPath, int] = {}
    if len(place) > 7:  # Deeper than any setting, and an alias can make a loop.
        return lines
    children: list[tuple[str | int, yaml.Node, yaml.Node]] = []
    if isinstance(node, yaml.MappingNode):
        children = [(str(key.value), key, value) for key, value in node.value]
    elif isinstance(node, yaml.SequenceNode):
        children = [(index, item, item) for index, item in enumerate(node.value)]
    for name, start, value in children:
        line = start.start_mark.line + 1
        if (*place, name) in lines:
            raise InputError(f"{path}, line {line}: `{name}` is given twice. Keep one.")
        lines |= {(*place, name): line} | _line_numbers(value, path, (*place, name))
    return lines


def require_project(path: Path) -> None:
    if path == Path():
        raise InputError("project: no file is named. Give the run one, or set TERMLOOM_PROJECT when you deploy.")
    require_file(path)


def read_values(path: Path) -> tuple[dict[str, Any], dict[KeyPath, int]]:
    """Return a project file's values, which are not checked yet, and the line of each."""
    require_project(path)
    try:
        loader = yaml.SafeLoader("\n".join(read_lines(path)))
        node = loader.get_single_node()
        lines = _line_numbers(node, path)
        values = node and loader.construct_document(node)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise InputError(f"{where}: this is not valid YAML ({cause}). Check the indents and quotes.") from None
    if not isinstance(values, dict):
        raise InputError(f"{path}: this is not a project file. `termloom init` writes one.")
    return values, lines
