"""Strings in nested JSON, with i18next's plurals, Flutter's .arb and a browser extension's form."""

import json
import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from termloom_data.errors import InputError
from termloom_data.formats.documents.text_file import TextFile
from termloom_data.formats.documents.unit import Document, Edit, Filled, LineCounter, Unit
from termloom_data.formats.resources.entry import entry_unit, plural_sources
from termloom_data.formats.sides import Sides
from termloom_data.text.languages import Languages
from termloom_data.text.plurals import CATEGORIES
from termloom_data.text.spans import Span

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\[\],]')
_PLURAL_KEY = re.compile(rf"(?s)(.+)_({'|'.join(CATEGORIES)})")
_BESIDE_A_MESSAGE = ("description", "placeholders", "context", "meaning", "comment", "id")


class _String(NamedTuple):
    path: tuple[str | int, ...]
    text: str
    key_start: int
    span: Span


def _strings(text: str) -> Iterator[_String]:
    """Yield the strings of valid JSON that are values. In `path`, an object that awaits its next key has None."""
    path: list[str | int | None] = []
    key_start = 0
    for token in _TOKEN.finditer(text):
        if token[0] in "{[":
            path.append(None if token[0] == "{" else 0)
        elif token[0] in "}]":
            path.pop()
        elif token[0] == ",":
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else None
        elif path and path[-1] is None:
            path[-1], key_start = json.loads(token[0]), token.start()
        else:
            yield _String(
                tuple(step for step in path if step is not None), json.loads(token[0]), key_start, token.span()
            )


def _encoded(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _key(path: tuple[str | int, ...]) -> str:
    return ".".join(map(str, path))


def _plural_stem(string: _String) -> tuple[str | int, ...] | None:
    parsed = _PLURAL_KEY.fullmatch(str(string.path[-1])) if string.path else None
    return (*string.path[:-1], parsed[1]) if parsed else None


def _plural_unit(
    source: str, strings: list[_String], stem: tuple[str | int, ...], line: int, languages: Languages
) -> Unit:
    forms = {str(string.path[-1]).rpartition("_")[2]: string.text for string in strings}
    # i18next takes `zero` for a count of 0 in every language.
    sources = plural_sources(forms, languages)
    sources = (
        {"zero": sources["other"]._replace(text=forms["zero"], number=None)} | sources
        if "zero" in forms
        else sources
    )
    span, gap = (strings[0].key_start, strings[-1].span[1]), source[strings[0].span[1] : strings[1].key_start]

    def write(filled: Filled) -> list[Edit]:
        members = (
            f"{_encoded(f'{stem[-1]}_{name}')}: {_encoded(text)}"
            for name, text in zip(sources, filled.texts, strict=True)
        )
        return [Edit(*span, gap.join(members))]

    return Unit(line, list(sources.values()), write, "empty", _key((*stem[:-1], f"{stem[-1]}_other")), forms, span)


def open_document(file: TextFile, sides: Sides) -> Document:
    try:
        json.loads(file.text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        where, cause = sides.place(getattr(error, "lineno", 1)), getattr(error, "msg", "it is nested too deeply")
        raise InputError(f"{where}: this is not JSON ({cause}). Mend it, or export it again.") from None
    strings, line_of, units = list(_strings(file.text)), LineCounter(file.text), []
    messages = {
        s.path[:-1] for s in strings if s.path[-1:] in (("message",), ("defaultMessage",)) and len(s.path) == 2
    }
    all_are_messages = bool(messages) and messages == {s.path[:1] for s in strings}

    def is_metadata(path: tuple[str | int, ...]) -> bool:
        return str(path[:1] and path[0]).startswith(("@", "$schema")) or (
            all_are_messages and path[1] in _BESIDE_A_MESSAGE
        )

    for stem, neighbours in groupby(strings, _plural_stem):
        group = list(neighbours)
        touching = all(file.text[a.span[1] : b.key_start].strip() == "," for a, b in pairwise(group))
        if stem and group[1:] and touching and any(str(s.path[-1]).endswith("_other") for s in group):
            units.append(_plural_unit(file.text, group, stem, line_of(group[0].key_start), sides.languages))
        else:
            units += [
                entry_unit(line_of(s.span[0]), _key(s.path), s.text, s.span, _encoded, is_metadata(s.path))
                for s in group
            ]
    locale = [Edit(*s.span, _encoded(sides.tags[1].replace("-", "_"))) for s in strings if s.path == ("@@locale",)]
    return Document(units, locale)
