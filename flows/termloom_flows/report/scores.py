"""A build's scores as a table of text, which the command line and Prefect both show."""

from collections.abc import Mapping
from typing import Any

MODE_LABELS = {"mode1": "1 no terms", "mode2": "2 proper terms", "mode3": "3 random phrases"}
SCORE_COLUMNS = {
    "BLEU": "bleu",
    "chrF": "chrf",
    "proper terms %": "term_success",
    "given terms %": "given_term_success",
}


def _cell(value: float | None, title: str) -> str:
    return ("-" if value is None else f"{value:.1f}").rjust(len(title) + 2)


def score_table(scores: Mapping[str, Any]) -> list[str]:
    """Return the content of `scores.json` as the lines of a table."""
    width = max(10, *(len(method) + 2 for method in scores["methods"]))
    lines = [f"{'model':{width}}{'mode':18}" + "".join(f"  {title}" for title in SCORE_COLUMNS)]
    for method, by_mode in scores["methods"].items():
        for mode, label in MODE_LABELS.items():
            cells = (_cell(by_mode[mode][key], title) for title, key in SCORE_COLUMNS.items())
            lines.append(f"{method:{width}}{label:18}{''.join(cells)}")
    return lines
