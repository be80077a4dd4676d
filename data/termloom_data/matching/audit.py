"""Auditing pairs against a glossary: missing and forbidden terms, broken placeholders, inconsistent renderings."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from termloom_data.formats.row import UNREADABLE, Row
from termloom_data.matching.compliance import check_compliance
from termloom_data.matching.index import Demand, GlossaryIndex
from termloom_data.text.languages import Languages
from termloom_data.text.placeholders import numbered_like, placeholder_damage
from termloom_data.text.tokens import term_key

Kind = Literal["missing", "forbidden", "placeholder", "inconsistent", "unreadable"]


@dataclass(frozen=True)
class Finding:
    """One fault in one translation."""

    file: str
    line: int
    kind: Kind
    message: str
    term: str
    """The term or the placeholder, as the source has it."""
    expected: tuple[str, ...]
    found: str
    """What the translation has that it shouldn't."""
    source: str
    target: str


@dataclass(frozen=True)
class Audit:
    """The findings in a corpus, and how much of it was checked."""

    findings: list[Finding]
    pairs: int
    terms: int
    """The occurrences that were checked."""
    skipped: dict[str, int]
    """Rows that have no translation to check, by reason."""

    @property
    def counts(self) -> dict[str, int]:
        return dict(Counter(finding.kind for finding in self.findings).most_common())


def _finding(
    row: Row, kind: Kind, message: str, term: str = "", expected: Sequence[str] = (), found: str = ""
) -> Finding:
    return Finding(str(row.file), row.line, kind, message, term, tuple(expected), found, row.source, row.target)


def _quoted(texts: Iterable[str], joint: str) -> str:
    return joint.join(f'"{text}"' for text in texts)


def _placeholder_findings(row: Row) -> Iterator[Finding]:
    damage = placeholder_damage(numbered_like(row.source, row.target), row.target)
    # An entity is a way to write a character, and languages use different characters.
    lost, added, misplaced = ([part for part in parts if part[0] != "&"] for parts in damage)
    for part in lost:
        yield _finding(row, "placeholder", f'"{part}" is missing or changed', part, [part])
    for part in added:
        yield _finding(row, "placeholder", f'"{part}" is not in the source, or not as often', found=part)
    if misplaced:
        yield _finding(row, "placeholder", f"the order must be {_quoted(misplaced, ', ')}", expected=misplaced)


def _missing_finding(row: Row, demand: Demand, met_elsewhere: bool) -> Finding:
    source, senses = demand.term.source, demand.term.senses
    rule = "must stay as it is" if demand.verbatim else f"needs {_quoted(senses, ' or ')}"
    return _finding(row, "missing", f'"{source}" {rule}{" each time" * met_elsewhere}', source, senses)


class _SenseUses:
    """The places where each sense of a term is used, for finding inconsistent translations."""

    def __init__(self) -> None:
        self._seen: dict[str, dict[str, list[tuple[Row, str, str]]]] = defaultdict(lambda: defaultdict(list))

    def add(self, row: Row, demand: Demand, sense: str, written: str) -> None:
        if demand.term.alternatives:
            self._seen[term_key(demand.entry)][sense].append((row, demand.term.source, written))

    def findings(self) -> Iterator[Finding]:
        for senses in self._seen.values():
            usual = max(senses, key=lambda sense: len(senses[sense]))
            share = f"{len(senses[usual]):,} of {sum(map(len, senses.values())):,}"
            for sense in (other for other in senses if other != usual):
                for row, term, written in senses[sense]:
                    message = f'"{term}" is "{sense}" here, and "{usual}" in {share} places'
                    yield _finding(row, "inconsistent", message, term, [usual], written)


def audit(rows: Iterable[Row], glossary: GlossaryIndex, languages: Languages) -> Audit:
    """Check each row against the glossary, and return the findings in the rows' order.

    A hint is never reported as missing, but its translations are compared with one another.
    """
    findings, uses, pairs, terms, skipped = [], _SenseUses(), 0, 0, Counter[str]()
    files: dict[str, int] = {}
    for row in rows:
        files.setdefault(str(row.file), len(files))
        if row.reason in UNREADABLE:  # Others, such as a fuzzy entry, are passed over and counted.
            findings.append(_finding(row, "unreadable", "this row is not a source and a target"))
            continue
        if row.reason or not row.source.strip():
            skipped[row.reason or "empty"] += 1
            continue
        source, target = (unicodedata.normalize("NFC", text) for text in (row.source, row.target))
        row = row._replace(source=source, target=target)
        demands = glossary.look_up(source)
        compliance = check_compliance(target, demands, languages.target)
        pairs, terms = pairs + 1, terms + sum(demand.binding for demand in demands)
        met_entries = {demand.entry for demand, met in zip(demands, compliance.met, strict=True) if met}
        for demand, met in zip(demands, compliance.met, strict=True):
            if met:
                uses.add(row, demand, met.sense, target[met.place.start : met.place.end])
            elif demand.binding and demand.term.target:
                findings.append(_missing_finding(row, demand, demand.entry in met_entries))
        for index, (word, place) in compliance.forbidden:
            term = demands[index].term
            message, written = f'"{word}" is forbidden for "{term.source}"', target[place.start : place.end]
            findings.append(
                _finding(row, "forbidden", message, term.source, [*filter(None, term.senses)], written)
            )
        findings += _placeholder_findings(row)
    findings = sorted(
        dict.fromkeys([*findings, *uses.findings()]), key=lambda finding: (files[finding.file], finding.line)
    )
    return Audit(findings, pairs, terms, dict(skipped))
