"""COMET, which runs as the command `comet-score` because it pins other versions of our dependencies."""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from termloom_data.errors import InputError, TermloomError
from termloom_data.files import read_json, write_lines
from termloom_data.text.normalisation import one_line


def check_comet(command: Sequence[str], setting: str = "evaluate.comet") -> None:
    """Raise an error that names the setting if a command is given and its program is missing."""
    if command and not shutil.which(command[0]):
        raise InputError(
            f"{setting}: there is no program {command[0]!r}. Install unbabel-comet in an environment of its own, "
            "and give the path of its comet-score."
        )


def comet_scores(
    command: Sequence[str], sources: Sequence[str], outputs: Sequence[str], references: Sequence[str]
) -> list[tuple[float, int]]:
    """Return each sentence's score with a count of 1, which is the row that `Scorecard.add` takes."""
    check_comet(command)
    with tempfile.TemporaryDirectory(prefix="termloom-comet-") as folder:
        result = Path(folder, "scores.json")
        arguments = [*command, "--to_json", str(result)]
        for flag, texts in (("-s", sources), ("-t", outputs), ("-r", references)):
            write_lines(Path(folder, flag[1]), map(one_line, texts))
            arguments += [flag, str(Path(folder, flag[1]))]
        run = subprocess.run(
            arguments, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", check=False
        )
        try:
            (rows,) = read_json(result).values()
            scores = [(float(row["COMET"]), 1) for row in rows]
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            scores = []
    if run.returncode or len(scores) != len(sources):
        reason = run.stderr.strip().rpartition("\n")[2] or "it gave no score for each sentence"
        raise TermloomError(f"{command[0]} failed ({reason}). Run it by hand on a few lines to see why.")
    return scores
