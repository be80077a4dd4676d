"""COMET, which runs as the command `comet-score` because it pins other versions of our dependencies."""

import logging
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

from termloom_data.errors import InputError, TermloomError
from termloom_data.files import read_json, write_lines
from termloom_data.text.normalisation import one_line

log = logging.getLogger("termloom")
_TRIAL = ["The file is open."]


def check_comet(command: Sequence[str], setting: str = "evaluate.comet") -> None:
    """Score one sentence with the command, if one is given, so that a broken install fails before the long work.

    Only a real score shows that its imports, its model and its device work. A process tries each command once.
    """
    if not command:
        return
    if not shutil.which(command[0]):
        raise InputError(
            f"{setting}: there is no program {command[0]!r}. Install unbabel-comet in an environment of its own, "
            "and give the path of its comet-score."
        )
    try:
        _try_once(tuple(command))
    except TermloomError as error:
        raise TermloomError(f"{setting}: {error}") from None


@cache
def _try_once(command: tuple[str, ...]) -> None:
    log.info("Trying COMET on one sentence")
    if any(flag == "--gpus" and count != "0" for flag, count in pairwise(command)):
        from termloom_data.encoders.hardware import best_device

        if best_device().type != "cuda":  # A deployment may check on one machine, and evaluate on another.
            log.warning("COMET's command asks for a GPU, and this machine has none. It can't evaluate here.")
            command = (*command, "--gpus", "0")
    comet_scores(command, _TRIAL, _TRIAL, _TRIAL)


def comet_scores(
    command: Sequence[str], sources: Sequence[str], outputs: Sequence[str], references: Sequence[str]
) -> list[tuple[float, int]]:
    """Return each sentence's score with a count of 1, which is the row that `Scorecard.add` takes."""
    with tempfile.TemporaryDirectory(prefix="termloom-comet-") as folder:
        result = Path(folder, "scores.json")
        arguments = [*command, "--to_json", str(result)]
        for flag, texts in (("-s", sources), ("-t", outputs), ("-r", references)):
            write_lines(Path(folder, flag[1]), map(one_line, texts))
            arguments += [flag, str(Path(folder, flag[1]))]
        try:
            run = subprocess.run(
                arguments, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", check=False
            )
        except OSError as error:
            raise TermloomError(
                f"{command[0]} failed (it can't be started: {error.strerror}). "
                "If its environment was moved or removed, install it again."
            ) from None
        try:
            (rows,) = read_json(result).values()
            scores = [(float(row["COMET"]), 1) for row in rows]
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            scores = []
    if run.returncode or len(scores) != len(sources):
        reason = run.stderr.strip().rpartition("\n")[2] or "it gave no score for each sentence"
        raise TermloomError(f"{command[0]} failed ({reason}). Run it by hand on a few lines to see why.")
    return scores
