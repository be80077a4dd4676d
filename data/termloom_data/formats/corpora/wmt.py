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
_WMT_TAG = re.compile(r"</?(?:seg|term)\b", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")


class _SgmlSegment(NamedTuple):
    text: str
    terms: list[Term]
    """From a reference's tags. The form that the reference has is among a term's senses."""


class TestSet(NamedTuple):
    """The sentences of a test set, with their references and terms."""

    sources: list[str]
    references: list[str]
    terms: dict[int, list[list[Term]]]
    """Each sentence's terms, for each mode that the set has."""


def _is_sgml(path: Path) -> bool:
    return ending(path) in (".sgm", ".sgml")


def _is_json(path: Path) -> bool:
    return ending(path) == ".jsonl"


def _unescaped(text: str) -> str:
    return tidy(_ENTITY.sub(lambda match: html.unescape(match[0]), text))


def _attributes(text: str) -> dict[str, str]:
    return {
        name.lower(): _unescaped(double or single)
        for name, double, single in re.findall(r"""(\w+)=(?:"([^"]*)"|'([^']*)')""", text)
    }


def _segment(body: str, where: str) -> _SgmlSegment:
    terms = []
    for attributes, surface in _TERM.findall(body):
        term = _attributes(attributes)
        senses = [
            sense for text in (*term.get("tgt", "").split("|"), _unescaped(surface)) if (sense := text.strip())
        ]
        if not term.get("src") or not senses:
            raise InputError(f'{where}: a term lacks a side. Write <term src="…" tgt="…"> … </term>.')
        first, *others = dict.fromkeys(senses)
        terms.append(Term(term["src"], first, tuple(others)))
    if _WMT_TAG.search(text := _TERM.sub(r"\2", body)):
        raise InputError(f"{where}: a tag is not closed. Close each <term> before the next, and before </seg>.")
    return _SgmlSegment(_unescaped(text), terms)


def _segments(path: Path) -> dict[tuple[str, str], _SgmlSegment]:
    """Return a file's segments, by the id of their document and their own id."""
    segments: dict[tuple[str, str], _SgmlSegment] = {}
    document = ""
    for number, line in enumerate(read_lines(path), 1):
        where = f"{path}, line {number}"
        if start := _DOCUMENT.match(line.lstrip()):
            document = _attributes(start[1]).get("docid", "")
        if _WMT_TAG.search(_SEGMENT.sub("", line)):
            raise InputError(f"{where}: a segment is broken. Write each as <seg id=…> … </seg>, on one line.")
        for attributes, body in _SEGMENT.findall(line):
            key = document, _attributes(attributes).get("id", str(len(segments)))
            if key in segments:
                raise InputError(f"{where}: document {key[0]!r} has segment {key[1]} twice. Keep one.")
            segments[key] = _segment(body, where)
    if not segments:
        raise InputError(f"{path}: it has no <seg> elements. Name a file in WMT's SGML, or drop the suffix.")
    return segments


def _ordered_segments(path: Path, source_file: Path) -> list[_SgmlSegment]:
    """Return a file's segments in the order of the source file's, if that is SGML too."""
    segments = _segments(path)
    order = _segments(source_file) if _is_sgml(source_file) and source_file != path else segments
    if unpaired := sorted(segments.keys() ^ order.keys()):
        lacking = path if unpaired[0] in order else source_file
        raise InputError(f"{lacking}: segment {unpaired[0][1]} of document {unpaired[0][0]!r} is missing. Add it.")
    return [segments[key] for key in order]


def _records(path: Path) -> Iterator[tuple[int, Any]]:
    """Yield each JSON line with its number. Blank lines are skipped."""
    return (
        (number, parse_json(line, path, number)) for number, line in enumerate(read_lines(path), 1) if line.strip()
    )


def _field(path: Path, name: str, kind: type, example: str) -> list[Any]:
    values = []
    for number, record in _records(path):
        if not isinstance(record, dict) or not isinstance(record.get(name), kind):
            raise InputError(f'{path}, line {number}: it has no "{name}". Write {{"{name}": {example}}}.')
        values.append(record[name])
    return values


def read_side(path: Path, language: str, source_file: Path) -> list[str]:
    """Return one language's sentences, from plain lines, WMT21's SGML or WMT25's JSON Lines."""
    if _is_sgml(path):
        return [segment.text for segment in _ordered_segments(path, source_file)]
    if not _is_json(path):
        return list(read_lines(path, Clues((language,))))
    return [one_line(text) for text in _field(path, language, str, '"…"')]


def read_terms(path: Path, languages: Languages, source_file: Path, kind: str = "proper") -> list[list[Term]]:
    """Return each sentence's terms, from a `--terms` file or from a reference that has them."""
    if _is_sgml(path):
        return [segment.terms for segment in _ordered_segments(path, source_file)]
    terms = read_line_terms(path, languages, kind)
    if not has_terms(path, kind):
        return terms
    _field(path, kind, dict, "{…}")
    return [terms[number - 1] for number, _ in _records(path)]


def has_terms(path: Path, kind: str = "proper") -> bool:
    """Return whether a file of references lists its own terms."""
    if not _is_json(path):
        return _is_sgml(path) and kind == "proper"
    _, first = next(_records(path), (0, None))
    return isinstance(first, dict) and isinstance(first.get(kind), dict)


def read_test_set(files: Sequence[Path], languages: Languages) -> TestSet:
    """Read WMT25's one file; or a source, a reference, and then any files of proper terms and of random ones."""
    if len(files) == 1 and not _is_json(files[0]):
        raise InputError(f"{files[0]}: a test set of one file is WMT25's .jsonl. Name its reference after it.")
    source, reference, *lists = files if len(files) > 1 else [files[0]] * 2
    sides = read_side(source, languages.source, source), read_side(reference, languages.target, source)
    term_files = dict(zip((2, 3), lists or [reference] * has_terms(reference), strict=False))
    terms = {mode: read_terms(path, languages, source) for mode, path in term_files.items()}
    if not lists and has_terms(reference, "random"):
        term_files[3], terms[3] = reference, read_terms(reference, languages, source, "random")
    counts = {str(source): len(sides[0]), str(reference): len(sides[1])}
    require_equal_lines(counts | {str(term_files[mode]): len(terms[mode]) for mode in terms})
    if not sides[0]:
        raise InputError(f"{source}: this test set has no sentences. Check the path.")
    sources, references = ([tidy(text) for text in side] for side in sides)
    return TestSet(sources, references, {1: [[] for _ in sources], **terms})
