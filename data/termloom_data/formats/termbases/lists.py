"""Plain lists: words, titles, and the terms required for each line."""

import logging
from pathlib import Path
from typing import Any

import regex

from termloom_data.errors import InputError
from termloom_data.formats.io.decoding import Clues
from termloom_data.formats.io.lines import parse_json, read_lines
from termloom_data.formats.termbases.reader import read_glossary
from termloom_data.glossary.term import Term
from termloom_data.text.languages import Languages
from termloom_data.text.normalisation import tidy

log = logging.getLogger("termloom")
_QUALIFIER = regex.compile(r"(?<=\S)\s*[(（][^()（）]*[)）]$")


def read_words(path: Path, language: str) -> list[str]:
    """Return the first field of each line, once each, in order."""
    words = (tidy(line.split("\t")[0]) for line in read_lines(path, Clues((language,))))
    return list(dict.fromkeys(word for word in words if word))


def read_titles(path: Path, languages: Languages) -> list[tuple[str, str]]:
    """Return pairs of titles, without the `(qualifier)` that an encyclopaedia adds."""
    senses = read_glossary(path, languages)
    return [(_QUALIFIER.sub("", sense.source), _QUALIFIER.sub("", sense.target)) for sense in senses]


def _parse_terms(value: Any, languages: Languages, kind: str) -> list[Term]:
    if isinstance(value, dict):  # A whole line of WMT25's test set, or of a submission.
        value = next((value[name] for name in (kind, "terms") if isinstance(value.get(name), dict)), value)
        entries = list(value.items())
    elif isinstance(value, list):
        entries = [(entry[languages.source], entry[languages.target]) for entry in value]
    else:
        raise TypeError(value)
    terms = []
    for source, target in entries:
        senses = [tidy(sense) for sense in (target if isinstance(target, list) else [target])]
        best, *others = [sense for sense in senses if sense] or [""]
        terms.append(Term(tidy(source), best, tuple(others)))
    return terms


def read_line_terms(path: Path, languages: Languages, kind: str = "proper") -> list[list[Term]]:
    """Return each line's terms from a `--terms` file, in WMT23's form or WMT25's. An empty line has none.

    From WMT25's test set itself, it takes the terms of this kind.
    """
    lines = []
    for number, line in enumerate(read_lines(path, Clues((languages.source, languages.target))), 1):
        try:
            terms = _parse_terms(parse_json(line, path, number), languages, kind) if line.strip() else []
        except (KeyError, TypeError):
            raise InputError(
                f'{path}, line {number}: write the terms as {{"source term": "target term"}} or as '
                f'[{{"{languages.source}": "…", "{languages.target}": "…"}}].'
            ) from None
        lines.append([term for term in terms if term.source and term.target])
        if len(lines[-1]) < len(terms):
            log.warning("%s, line %d: a term with an empty side is left out.", path, number)
    return lines
