"""How well forced terms fit their sentences: t5-small translates the lines of sap-edits that have terms.

python -m benchmarks.checking.agreement DATA [--languages fr de] [--lines even] [--samples FOLDER]

The samples are sentences with a forced term, to be labelled sound or broken.
"""

import argparse
import random
from pathlib import Path

from sacrebleu.metrics import CHRF

from benchmarks.checking.check_quality import read_sap
from termloom import Translator
from termloom_data.files import write_lines

SAMPLED = 40


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds sap-edits")
    parser.add_argument("--languages", nargs="+", default=["fr", "de"])
    parser.add_argument("--lines", choices=["odd", "even"], default="even")
    parser.add_argument("--samples", type=Path, help="a folder for a sample of each language's forced sentences")
    arguments = parser.parse_args()
    print("| Language | Lines | With a forced term | chrF++ |\n|---|---:|---:|---:|")
    for code in arguments.languages:
        lines = [line for line in read_sap(arguments.data, code)[arguments.lines == "even" :: 2] if line["terms"]]
        translator = Translator("google-t5/t5-small", src="en", tgt=code)
        results = translator.explain([line["source"] for line in lines], [line["terms"] for line in lines])
        score = CHRF(word_order=2).corpus_score(
            [result.translation for result in results], [[line["edit"] for line in lines]]
        )
        forced = [result for result in results if any(use.forced for use in result.terms)]
        print(f"| {code} | {len(lines)} | {len(forced)} | {score.score:.2f} |")
        if arguments.samples:
            rows = (
                " | ".join(
                    [
                        ", ".join(use.target for use in result.terms if use.forced),
                        result.source,
                        result.translation,
                    ]
                )
                for result in random.Random(1).sample(
                    forced, SAMPLED if arguments.lines == "even" else len(forced)
                )
            )
            write_lines(arguments.samples / f"forced.{code}.txt", rows)


if __name__ == "__main__":
    main()
