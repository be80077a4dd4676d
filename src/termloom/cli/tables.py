"""Scores as lines of text."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from termloom_models.comparison.tables import ResultTable

_OF_TERMS = ("term_success", "exact_match", "csr", "window2", "window3", "one_minus_term", "consistency")


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


def score_table(scores: Mapping[str, Any]) -> list[str]:
    """`scores.json` as lines of text."""
    modes = {"mode1": "1 no terms", "mode2": "2 proper terms", "mode3": "3 random phrases"}
    columns = {
        "BLEU": "bleu",
        "chrF": "chrf",
        "proper terms %": "term_success",
        "given terms %": "given_term_success",
    }
    width = max(10, *(len(method) + 2 for method in scores["methods"]))
    lines = [f"{'model':{width}}{'mode':18}" + "".join(f"  {title}" for title in columns)]
    for method, own in scores["methods"].items():
        for mode, label in modes.items():
            cells = (f"{number(own[mode][key]):>{len(title) + 2}}" for title, key in columns.items())
            lines.append(f"{method:{width}}{label:18}{''.join(cells)}")
    return lines


def score_lines(scores: Mapping[str, Any]) -> Iterator[str]:
    """What `score` found. Without terms, the metrics of terms are left out."""
    notes = scores["signatures"] | ({"comet": ""} if "comet" in scores else {})
    if scores["occurrences"]:
        by_surface = round(scores["surface_match"] * scores["occurrences"] / 100)
        notes |= dict.fromkeys(_OF_TERMS, "") | {"term_success": f"of {scores['terms']:,} terms"}
        notes["exact_match"] = f"of {scores['occurrences']:,} occurrences, {by_surface:,} found by surface"
    for name, note in notes.items():
        if "difference" in (paired := scores.get("bootstrap", {}).get(name, {})):
            low, high = paired["difference_interval"]
            note = f"{paired['difference']:+.1f} (95%: {low:+.1f} to {high:+.1f})  {note}"
        yield f"{name}{number(scores[name]):>{19 - len(name)}}  {note}".rstrip()


def markdown(table: "ResultTable") -> Iterator[str]:
    """A comparison's table, with its columns lined up."""
    header, left = [*table.labels, *table.columns], len(table.labels)
    rows = [[*labels, *(cell.text for cell in cells)] for labels, cells in table.rows]
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * width if at < left else ":".rjust(width, "-") for at, width in enumerate(widths)]
    yield from (f"{table.title}. {table.about}".rstrip(), "")
    for row in (header, rule, *rows):
        cells = (f"{text:{'<' if at < left else '>'}{widths[at]}}" for at, text in enumerate(row))
        yield f"| {' | '.join(cells)} |"
