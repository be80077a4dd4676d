"""The test sets of the WMT terminology tasks: SGML in 2021, line-aligned files in 2023, JSON Lines in 2025."""

import html
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from termloom_data.errors import InputError
from termloom_data.formats.io.compression import ending
from termloom_data.formats.io.decoding import Clues
from termloom_data.formats.io.lines import parse_json, read_lines, require_equal_lines
from termloom_data.formats.termbases.lists import read_line_terms
from termloom_data.glossary.term import Term
from termloom_data.text.languages import Languages
from termloom_data.text.normalisation import one_line, tidy

# The released files hold bare `<` and `&`, so no XML parser reads them.
_ATTRIBUTES = r"""((?:"[^"]*"|[^">])*)"""
_DOCUMENT = re.compile(rf"<doc\b{_ATTRIBUTES}>", re.IGNORECASE)
_SEGMENT = re.compile(rf"<seg\b{_ATTRIBUTES}>(.*?)</seg>", re.IGNORECASE)
_TERM = re.compile(rf"<term\b{_ATTRIBUTES}>(.*?)</term>", re.IGNORECASE)
_OWN_TAG = re.compile(r"</?(?:seg|term)\b", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")


class _Segment(NamedTuple):
    text: str
    terms: list[Term]
    """From a reference's tags. The form that the reference has is among a term's senses."""


class TestSet(NamedTuple):
    sources: list[str]
    references: list[str]
    terms: dict[int, list[list[Term]]]
    """For each mode that it has."""


def _is_sgml(path: Path) -> bool:
    return ending(path) in (".sgm", ".sgml")


def _is_json(path: Path) -> bool:
    return ending(path) == ".jsonl"


def _plain(text: str) -> str:
    return tidy(_ENTITY.sub(lambda found: html.unescape(found[0]), text))


def _attributes(text: str) -> dict[str, str]:
    return {name.lower(): _plain(a or b) for name, a, b in re.findall(r"""(\w+)=(?:"([^"]*)"|'([^']*)')""", text)}


def _segment(body: str, where: str) -> _Segment:
    terms = []
    for attributes, surface in _TERM.findall(body):
        own = _attributes(attributes)
        senses = [sense for text in (*own.get("tgt", "").split("|"), _plain(surface)) if (sense := text.strip())]
        if not own.get("src") or not senses:
            raise InputError(f'{where}: a term lacks a side. Write <term src="…" tgt="…"> … </term>.')
        first, *others = dict.fromkeys(senses)
        terms.append(Term(own["src"], first, tuple(others)))
    if _OWN_TAG.search(text := _TERM.sub(r"\2", body)):
        raise InputError(f"{where}: a tag is not closed. Close each <term> before the next, and before </seg>.")
    return _Segment(_plain(text), terms)


def _segments(path: Path) -> dict[tuple[str, str], _Segment]:
    """By their document's id and their own."""
    segments: dict[tuple[str, str], _Segment] = {}
    document = ""
    for number, line in enumerate(read_lines(path), 1):
        where = f"{path}, line {number}"
        if found := _DOCUMENT.match(line.lstrip()):
            document = _attributes(found[1]).get("docid", "")
        if _OWN_TAG.search(_SEGMENT.sub("", line)):
            raise InputError(f"{where}: a segment is broken. Write each as <seg id=…> … </seg>, on one line.")
        for attributes, body in _SEGMENT.findall(line):
            key = document, _attributes(attributes).get("id", str(len(segments)))
            if key in segments:
                raise InputError(f"{where}: document {key[0]!r} has segment {key[1]} twice. Keep one.")
            segments[key] = _segment(body, where)
    if not segments:
        raise InputError(f"{path}: it has no <seg> elements. Name a file in WMT's SGML, or drop the suffix.")
    return segments


def _in_order(path: Path, leader: Path) -> list[_Segment]:
    """In the order of the leading file's segments, if that is SGML too."""
    own = _segments(path)
    order = _segments(leader) if _is_sgml(leader) and leader != path else own
    if odd := sorted(own.keys() ^ order.keys()):
        lacking = path if odd[0] in order else leader
        raise InputError(f"{lacking}: segment {odd[0][1]} of document {odd[0][0]!r} is missing. Add it.")
    return [own[key] for key in order]


def _records(path: Path) -> Iterator[tuple[int, Any]]:
    """Each with its line's number. A blank line is no record."""
    return ((n, parse_json(line, path, n)) for n, line in enumerate(read_lines(path), 1) if line.strip())


def _field(path: Path, name: str, kind: type, example: str) -> list[Any]:
    values = []
    for number, record in _records(path):
        if not isinstance(record, dict) or not isinstance(record.get(name), kind):
            raise InputError(f'{path}, line {number}: it has no "{name}". Write {{"{name}": {example}}}.')
        values.append(record[name])
    return values


def read_side(path: Path, language: str, leader: Path) -> list[str]:
    """One language's sentences, from plain lines, WMT21's SGML or WMT25's JSON Lines. `leader` is the source."""
    if _is_sgml(path):
        return [segment.text for segment in _in_order(path, leader)]
    if not _is_json(path):
        return list(read_lines(path, Clues((language,))))
    return [one_line(text) for text in _field(path, language, str, '"…"')]


def read_terms(path: Path, languages: Languages, leader: Path, kind: str = "proper") -> list[list[Term]]:
    """From a `--terms` file, or from a reference that has them."""
    if _is_sgml(path):
        return [segment.terms for segment in _in_order(path, leader)]
    terms = read_line_terms(path, languages, kind)
    if not has_terms(path, kind):
        return terms
    _field(path, kind, dict, "{…}")
    return [terms[number - 1] for number, _ in _records(path)]


def has_terms(path: Path, kind: str = "proper") -> bool:
    """Whether a file of references lists its own terms."""
    if not _is_json(path):
        return _is_sgml(path) and kind == "proper"
    _, first = next(_records(path), (0, None))
    return isinstance(first, dict) and isinstance(first.get(kind), dict)


def read_test_set(files: Sequence[Path], languages: Languages) -> TestSet:
    """WMT25's one file; or a source and a reference, and then any files of proper terms and of random ones."""
    if len(files) == 1 and not _is_json(files[0]):
        raise InputError(f"{files[0]}: a test set of one file is WMT25's .jsonl. Name its reference after it.")
    source, reference, *lists = files if len(files) > 1 else [files[0]] * 2
    sides = read_side(source, languages.source, source), read_side(reference, languages.target, source)
    named = dict(zip((2, 3), lists or [reference] * has_terms(reference), strict=False))
    terms = {mode: read_terms(path, languages, source) for mode, path in named.items()}
    if not lists and has_terms(reference, "random"):
        named[3], terms[3] = reference, read_terms(reference, languages, source, "random")
    counts = {str(source): len(sides[0]), str(reference): len(sides[1])}
    require_equal_lines(counts | {str(named[mode]): len(own) for mode, own in terms.items()})
    if not sides[0]:
        raise InputError(f"{source}: this test set has no sentences. Check the path.")
    sources, references = ([tidy(text) for text in side] for side in sides)
    return TestSet(sources, references, {1: [[] for _ in sources], **terms})
