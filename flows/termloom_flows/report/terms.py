"""What the report shows of the glossary."""

from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Any

from termloom_data.formats.tables.findings import read_findings
from termloom_data.formats.termbases.reader import read_glossary
from termloom_data.glossary.entries import Sense, by_term
from termloom_data.text.languages import Languages

_MOST_TERMS = 20_000
"""More would make the page slow to open."""
_CONTEXT = 120
"""The letters shown on either side of a term."""


def _around(text: str, term: str) -> str:
    at = max(text.lower().find(term.lower()), 0)
    start, end = max(at - _CONTEXT, 0), at + len(term) + _CONTEXT
    return "…" * bool(start) + text[start:end] + "…" * (end < len(text))


def _sense(s: Sense) -> list[object]:
    examples = _around(s.example_source, s.source), _around(s.example_target, s.target)
    return [s.target, "" if s.status == "mined" else s.status, s.count, *examples]


def _kind(sense: Sense) -> str:
    return "TF-IDF" if sense.kind == "tfidf" else sense.kind.replace("_", " ")


def glossary_facts(folder: Path, languages: Languages) -> dict[str, Any]:
    """From a build's data folder. The first build has no changes, and an old one may lack either table."""
    terms = by_term(read_glossary(folder / "glossary.tsv", languages))
    searched = list(terms.values())[:_MOST_TERMS]
    changes, rivals = (
        read_findings(path) if path.exists() else None
        for path in (folder / "glossary-changes.tsv", folder / "inconsistent.tsv")
    )
    for row in rivals or ():
        row |= {f"example_{side}": _around(row[f"example_{side}"], row[side]) for side in languages.sides}
    return {
        "glossary": {
            "terms": len(terms),
            "senses": sum(map(len, terms.values())),
            "searched": len(searched),
            "kinds": Counter(_kind(senses[0]) for senses in searched).most_common(),
            "entries": [
                [own[0].source, _kind(own[0]), round(own[0].score, 1), list(map(_sense, own))] for own in searched
            ],
        },
        "changes": changes,
        "inconsistent": rivals and [list(rows) for _, rows in groupby(rivals, lambda row: row["source"])],
    }
