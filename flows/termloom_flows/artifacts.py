"""What the flows show in the Prefect UI. All of it is tables: Markdown would read users' text as markup."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from prefect.artifacts import create_table_artifact

from termloom_data.formats.glossary import read_glossary
from termloom_data.languages import Languages
from termloom_models.comparison.tables import Table

_TERMS_SHOWN = 50


def show_funnel(counts: Mapping[str, Any]) -> None:
    rows = [
        {"source": name, "raw": own["raw"], "kept": own["kept"]}
        | {reason: own["rejected"].get(reason, 0) for reason in counts["rejected"]}
        | {f"repaired: {repair}": own["repairs"][repair] for repair, total in counts["repairs"].items() if total}
        for name, own in counts["sources"].items()
    ]
    create_table_artifact(rows, "filter-funnel", "Pairs read, kept and dropped, for each source")


def show_glossary(path: Path, languages: Languages) -> None:
    senses = read_glossary(path, languages)[:_TERMS_SHOWN]
    rows = [{"source": s.source, "target": s.target, "kind": s.kind, "count": s.count} for s in senses]
    create_table_artifact(rows, "glossary", "The top of the glossary")


def _show_findings(rows: Sequence[Mapping[str, str]], columns: Sequence[str], key: str, description: str) -> None:
    if rows:
        create_table_artifact(
            [{name: row[name] for name in columns} for row in rows[:_TERMS_SHOWN]], key, description
        )


def show_changes(rows: Sequence[Mapping[str, str]]) -> None:
    _show_findings(
        rows, ("change", "source", "before", "after"), "glossary-changes", "What changed in the glossary"
    )


def show_inconsistent(rows: Sequence[Mapping[str, str]]) -> None:
    columns = "source", "target", "status", "pairs"
    _show_findings(rows, columns, "inconsistent-terms", "Terms that the corpus translates in rival ways")


def show_curves(curves: Mapping[str, Any]) -> None:
    rows = [
        {"method": method, "epoch": round(point["epoch"], 2), "chrf": round(point["chrf"], 1)}
        for method, curve in curves.items()
        for point in curve["validations"]
    ]
    create_table_artifact(rows, "training-curve", "chrF on the development set during training")


def show_scores(scores: Mapping[str, Any]) -> None:
    rows = [
        {"method": method, "mode": mode}
        | {name: own[name] and round(own[name], 1) for name in ("bleu", "chrf", "chrf++", "term_success")}
        for method, modes in scores.items()
        for mode, own in modes.items()
    ]
    create_table_artifact(rows, "scores", "Scores on the test set")


def show_comparison(tables: Sequence[Table]) -> None:
    for number, table in enumerate(tables, 1):
        rows = [
            dict(zip([*table.labels, *table.columns], [*labels, *(cell.text for cell in cells)], strict=True))
            for labels, cells in table.rows
        ]
        # A description is Markdown, and a title may hold the name of a user's test set.
        create_table_artifact(rows, f"comparison-{number}", re.sub(r"[^\w ()'+.-]|_", " ", table.title))
