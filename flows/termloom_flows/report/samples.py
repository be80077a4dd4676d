"""Sample translations, and marking the terms in them."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import regex

from termloom_data.formats.io.lines import read_lines

_PER_MODE = 6


def mark(text: str, terms: Iterable[str]) -> list[tuple[str, bool]]:
    """Split a text into parts, each with whether it is one of the terms. Terms match as in term success."""
    choices = "|".join(map(regex.escape, sorted(filter(None, terms), key=len, reverse=True)))
    parts = regex.split(f"({choices})", text, flags=regex.IGNORECASE) if choices else [text]
    return [(part, bool(index % 2)) for index, part in enumerate(parts) if part]


def choose_samples(evaluation: Path, methods: Sequence[str], chosen: str) -> list[dict[str, Any]]:
    """Return the first test sentences that have terms, with each method's translation.

    Sentences whose terms are only copied come last. The test set is in hash order, so the choice favours no model.
    """
    rows = {name: list(map(json.loads, read_lines(evaluation / name / "translations.jsonl"))) for name in methods}
    samples: dict[int, dict[str, Any]] = {}
    for mode in ("mode2", "mode3"):
        with_terms = [
            (index, row) for index, row in enumerate(rows[chosen]) if index not in samples and row[mode]["terms"]
        ]
        with_terms.sort(
            key=lambda numbered: all(source == target for source, target in numbered[1][mode]["terms"])
        )
        for index, row in with_terms[:_PER_MODE]:
            outputs = [(f"{chosen}, no terms", row["mode1"]["output"])]
            outputs += [(name, rows[name][index][mode]["output"]) for name in methods]
            samples[index] = row | {"mode": mode, "terms": row[mode]["terms"], "outputs": outputs}
    return list(samples.values())
