"""What terms cost: `termloom translate` on WMT25's lines with their terms and without, and `fix` on one line.

    python -m benchmarks.translation.terms_cost DATA MODEL [--lines 200]

Each time is the processor's, for a whole command with its loading. A first run fills the user's cache.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from termloom_data.files import write_lines
from termloom_data.formats.corpora.wmt import read_test_set
from termloom_data.formats.io.lines import read_lines
from termloom_data.text.languages import Languages
from termloom_models.metrics import term_success
from termloom_models.metrics.quality import quality_metrics

_REPAIRED = "Drag the tab to the toolbar.", "Ziehen Sie die Registerkarte in die Symbolleiste.", "tab\tReiter"


def timed(folder: Path, judge: bool, *arguments: object) -> tuple[float, str]:
    """Run a command whose output goes to `out`. Return its seconds, and those in words with its peak memory."""
    environment = os.environ | ({} if judge else {"TERMLOOM_JUDGE": "off"})
    command = [sys.executable, "-m", "termloom", *map(str, arguments), "--src", "en", "--tgt", "de"]
    with (folder / "in.en").open() as given, (folder / "out").open("w") as out, (folder / "log").open("w") as log:
        process = subprocess.Popen(command, stdin=given, stdout=out, stderr=log, cwd=folder, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit((folder / "log").read_text())
    seconds = usage.ru_utime + usage.ru_stime
    return seconds, f"{seconds:.1f} s, {usage.ru_maxrss >> 10} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("model")
    parser.add_argument("--lines", type=int, default=200)
    arguments = parser.parse_args()
    sources, references, modes = read_test_set([arguments.data / "wmt25/ende.jsonl"], Languages.of("en", "de"))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def translate(rows: range, judge: bool, *flags: str) -> tuple[float, str]:
            write_lines(folder / "in.en", (sources[row] for row in rows))
            terms = ({term.source: term.target for term in modes[2][row]} for row in rows)
            write_lines(folder / "terms.jsonl", map(json.dumps, terms))
            seconds, cost = timed(folder, judge, "translate", arguments.model, *flags)
            outputs, part = list(read_lines(folder / "out")), slice(rows.start, rows.stop)
            score = quality_metrics("de")["chrf++"].corpus_score(outputs, [references[part]]).score
            success, _ = term_success(sources[part], outputs, modes[2][part], "de")
            return seconds, f"{cost}, chrF++ {score:.1f}, {success:.1f}% of terms"

        translate(range(20), True, "--terms", "terms.jsonl")
        for judge in (False, True):
            for rows in (range(arguments.lines), *(range(row, row + 1) for row in range(4))):
                plain, told = translate(rows, judge), translate(rows, judge, "--terms", "terms.jsonl")
                name = f"{len(rows)} from line {rows.start + 1}, {'with' if judge else 'no'} judge"
                print(f"{name}: {told[0] / plain[0]:.2f} times. {told[1]}. With no terms: {plain[1]}", flush=True)
            for name, line in zip(("in.en", "in.de", "terms.tsv"), _REPAIRED, strict=True):
                write_lines(folder / name, [line])
            _, cost = timed(folder, judge, "fix", "in.en", "in.de", "--glossary", "terms.tsv")
            print(f"fix: {cost}: {(folder / 'out').read_text().strip()}", flush=True)


if __name__ == "__main__":
    main()
