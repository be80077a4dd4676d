"""Sample translations, and marking the terms in them."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import regex

from termloom_data.formats.io.lines import read_lines

_PER_MODE = 6


def mark(text: str, terms: Iterable[str]) -> list[tuple[str, bool]]:
    """The text in parts, each with whether it is one of the terms. They match as term success matches."""
    choices = "|".join(map(regex.escape, sorted(filter(None, terms), key=len, reverse=True)))
    parts = regex.split(f"({choices})", text, flags=regex.IGNORECASE) if choices else [text]
    return [(part, bool(index % 2)) for index, part in enumerate(parts) if part]


def choose_samples(evaluation: Path, methods: Sequence[str], chosen: str) -> list[dict[str, Any]]:
    """The first test sentences with terms that aren't copies. The set is in hash order, so none is picked."""
    rows = {name: list(map(json.loads, read_lines(evaluation / name / "translations.jsonl"))) for name in methods}
    samples: dict[int, dict[str, Any]] = {}
    for mode in ("mode2", "mode3"):
        having = [at for at, row in enumerate(rows[chosen]) if at not in samples and row[mode]["terms"]]
        having.sort(key=lambda at: all(source == target for source, target in rows[chosen][at][mode]["terms"]))
        for at in having[:_PER_MODE]:
            row = rows[chosen][at]
            outputs = [(f"{chosen}, no terms", row["mode1"]["output"])]
            outputs += [(name, rows[name][at][mode]["output"]) for name in methods]
            samples[at] = row | {"mode": mode, "terms": row[mode]["terms"], "outputs": outputs}
    return list(samples.values())
