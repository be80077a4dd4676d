"""`comparison.json` as the papers' tables. A table that no system belongs in is left out."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from termloom_models.comparison.systems import CHOOSERS, System

Figures = Mapping[str, Any]
_D_LCNMT = {
    "BLEU": "bleu",
    "Exact match": "exact_match",
    "CSR": "csr",
    "Window 2": "window2",
    "Window 3": "window3",
    "1 − TERm": "one_minus_term",
    "Consistency": "consistency",
}
_VARCO = {"COMET": "comet", "BLEU": "bleu", "chrF": "chrf", "Term success": "term_success"}
_COUNTS = {
    "Sentences": "sentences",
    "With constraints": "constrained",
    "With ambiguous ones": "ambiguously_constrained",
    "Constraints": "constraints",
    "Ambiguous": "ambiguous",
}
_MODES = {"mode1": "1: no terms", "mode2": "2: proper terms", "mode3": "3: random phrases"}


class Cell(NamedTuple):
    text: str
    note: str = ""
    """The 95% interval of the difference from the system that it is paired with."""
    clear: bool = False
    """Whether that interval leaves out zero."""


class ResultTable(NamedTuple):
    title: str
    about: str
    labels: list[str]
    columns: list[str]
    rows: list[tuple[list[str], list[Cell]]]


def _number(value: float | None) -> str:
    return "–" if value is None else f"{value:.1f}"


def _cell(figures: Figures, name: str, paired: str = "bootstrap") -> Cell:
    if not (interval := figures.get(paired, {}).get(name, {}).get("difference_interval")):
        return Cell(_number(figures.get(name)))
    low, high = interval
    return Cell(_number(figures[name]), f"{low:+.1f} to {high:+.1f}".replace("-", "−"), low > 0 or high < 0)


def _systems(
    title: str, about: str, results: Figures, columns: Mapping[str, str], belongs: Callable[[System], object]
) -> ResultTable:
    columns = {label: name for label, name in columns.items() if name in results["baseline"]}
    rows = [
        ([name], [_cell(own, metric) for metric in columns.values()])
        for name, own in results.items()
        if belongs(System.parse(name))
    ]
    return ResultTable(title, about, ["System"], list(columns), rows if len(rows) > 1 else [])


def _counts(counts: Figures) -> ResultTable:
    rows = [([split], [Cell(f"{own[name]:,}") for name in _COUNTS.values()]) for split, own in counts.items()]
    unmet = counts["test"]["unmet"]
    about = f"Left out: {unmet:,} glossary terms of the test set, whose reference has no known sense." * bool(
        unmet
    )
    return ResultTable("Constraints (D-LCNMT tables 1 and 2)", about, ["Set"], list(_COUNTS), rows)


def _lengths(results: Figures) -> ResultTable:
    lengths = results["baseline"]["by_length"]
    rows = [
        ([name, label], [Cell(_number(own["by_length"][length][metric])) for length in lengths])
        for name, own in results.items()
        if (system := System.parse(name)).method == "vecconst" and not system.chooser and "vdba" not in name
        for label, metric in (("CSR", "csr"), ("Exact match", "exact_match"))
    ]
    columns = [f"{length} ({own['occurrences']:,})" for length, own in lengths.items()]
    about = "Given the right terms, by the words in a term's translation. The number of terms is in brackets."
    return ResultTable(
        "The integrity loss and gated decoding (D-LCNMT table 7)", about, ["System", "Metric"], columns, rows
    )


def _choosers(results: Figures) -> ResultTable:
    rows = []
    for chooser in CHOOSERS:
        own = [figures for name, figures in results.items() if System.parse(name).chooser == chooser]
        if figures := max(own, key=lambda figures: "rival" in figures, default=None):
            cells = [_cell(figures, name, "rival") for name in ("disambiguation", "disambiguation_of_ambiguous")]
            rows.append(([chooser], cells))
    title, about = "Disambiguation accuracy (D-LCNMT table 9)", "Paired with most_frequent."
    return ResultTable(title, about, ["Chooser"], ["All terms", "Ambiguous terms"], rows)


def _d_lcnmt(results: Figures) -> Iterator[ResultTable]:
    def main(system: System) -> bool:
        return (system.chooses or system.method == "baseline") and not system.options

    def right(system: System) -> bool:
        return not system.chooses and system.options in ((), ("vdba",))

    every, offered = results["all"], "A system is given every sense of a term, and scored on the right one."
    yield _counts(results["counts"])
    yield _systems("Given the right terms", "", every, _D_LCNMT, right)
    yield _systems("Given every sense (D-LCNMT table 3)", offered, every, _D_LCNMT, main)
    if "ambiguous" in results:
        yield _systems(
            "Sentences with an ambiguous term (D-LCNMT table 4)", "", results["ambiguous"], _D_LCNMT, main
        )
    yield _lengths(every)
    if searched := {own.chooser for own in map(System.parse, every) if "vdba" in own.options} - {None}:
        columns = {label: _D_LCNMT[label] for label in ("BLEU", "Exact match", "Window 2", "1 − TERm")}
        yield _systems(
            "With VDBA (D-LCNMT table 8)", "", every, columns, lambda system: system.chooser in searched
        )
    yield _choosers(every)


def _modes(name: str, results: Figures) -> ResultTable:
    baseline = results["mode1"]["baseline"]
    columns = {label: key for label, key in _VARCO.items() if key in baseline} | {
        "Given terms": "given_term_success"
    }
    rows = [
        ([_MODES[mode], system], [_cell(own, metric) for metric in columns.values()])
        for mode, systems in results.items()
        for system, own in systems.items()
        if "+raw" not in system
    ]
    about = (
        f"{baseline['sentences']:,} sentences. Term success is of their {baseline['terms']:,} proper terms in "
        "every mode. The last column is of the terms that the mode gives."
    )
    return ResultTable(f"{name} (VARCO-MT table 4)", about, ["Mode", "System"], list(columns), rows)


def _varco(comparison: Figures) -> Iterator[ResultTable]:
    if comparison["constraints"]:
        results, about = comparison["constraints"]["all"], "Given the right constraints."
    else:
        name, modes = next(iter(comparison["tests"].items()))
        results, about = modes.get("mode2", modes["mode1"]), f"On {name}, given the proper terms."
    ablation = ("baseline", "copy", "forcegen")
    if "copy" in results:
        yield _systems(
            "ForceGen's parts (VARCO-MT table 3)", about, results, _VARCO, lambda own: own.name in ablation
        )
    yield from (_modes(name, modes) for name, modes in comparison["tests"].items())
    if pairs := comparison["raw_pairs"]:
        about = (
            f"The baseline, trained on {comparison['training_pairs']:,} filtered pairs and on {pairs:,} raw ones."
        )
        title = "Raw against filtered data (VARCO-MT table A.2)"
        yield _systems(title, about, results, _VARCO, lambda own: own.name in ("baseline", "baseline+raw"))


def tables(comparison: Figures) -> list[ResultTable]:
    own = _d_lcnmt(comparison["constraints"]) if comparison["constraints"] else ()
    return [table for table in (*own, *_varco(comparison)) if table.rows]


def comet_note(comparison: Figures) -> str:
    return "" if comparison["comet"] else "COMET was not run. To add it, give its command in evaluate.comet."
