"""How often `check` faults a right term, how many wrong ones it finds, and how fast it is.

python -m benchmarks.checking.check_quality DATA [--samples FOLDER] [--seed 1]

The samples are the findings on people's translations, to be labelled true or false.
"""

import argparse
import json
import random
import tempfile
import time
from pathlib import Path

from termloom import check_corpus
from termloom_data.files import json_line, write_lines
from termloom_data.morphology import morphology_of

CORPORA = [("mozilla", "de"), ("mozilla", "zh"), ("tico19", "fr"), ("tico19", "es"), ("tico19", "ru")]
SAP_LANGUAGES = ("de", "es", "fr", "ru")
TERM_KINDS = ("missing", "forbidden", "inconsistent")
SAMPLED = 40


def read_sap(data: Path, code: str) -> list[dict]:
    return list(map(json.loads, (data / f"sap-edits/en{code}.jsonl").read_text(encoding="utf-8").splitlines()))


def write_pairs(folder: Path, code: str, sources: list[str], targets: list[str], terms: list[dict]) -> list[Path]:
    """Write the sources, the targets and the terms, and return their files in that order."""
    files = [folder / name for name in ("pairs.en", f"pairs.{code}", "terms.jsonl")]
    for file, lines in zip(files, (sources, targets, map(json_line, terms)), strict=True):
        write_lines(file, lines)
    return files


def faulted_terms(lines: list[dict], column: str, code: str) -> set[tuple[int, str]]:
    """Return the number of the line and the translation, for each term that `check` misses in a column."""
    with tempfile.TemporaryDirectory() as folder:
        columns = ([line[name] for line in lines] for name in ("source", column, "terms"))
        *pairs, terms = write_pairs(Path(folder), code, *columns)
        findings = check_corpus(pairs, terms=terms, src="en", tgt=code).findings
    return {(finding.line, finding.expected[0].lower()) for finding in findings if finding.kind == "missing"}


def differs(draft_term: str, term: str, code: str) -> bool:
    """Return whether two terms differ in more than form. Snowball's stems decide, and not our morphology."""
    one, other = ("".join(map(morphology_of(code).stem, text.split())) for text in (draft_term, term))
    return one not in other and other not in one


def sap_figures(data: Path, code: str, verbose: bool) -> str:
    lines = read_sap(data, code)
    in_edits, in_drafts = (faulted_terms(lines, column, code) for column in ("edit", "draft"))
    terms = [(number, target.lower()) for number, line in enumerate(lines, 1) for target in line["terms"].values()]
    wrong = [
        (number, target.lower())
        for number, line in enumerate(lines, 1)
        for source, target in line["terms"].items()
        if differs(line["draft_terms"].get(source, target), target, code)
    ]
    for name, faults in (("edit", in_edits), ("draft", set(wrong) - in_drafts)):
        for number, target in sorted(faults) if verbose else ():
            if number % 2:  # The even lines are kept for the figures.
                print(
                    name,
                    target,
                    lines[number - 1]["draft_terms"],
                    lines[number - 1]["source"],
                    lines[number - 1][name],
                    sep=" | ",
                )

    def shares(wanted: list[tuple[int, str]], found: set[tuple[int, str]]) -> str:
        even = [term for term in wanted if term[0] % 2 == 0]
        return "{:.1f} ({:.1f})".format(
            *(100 * sum(term in found for term in part) / len(part) for part in (wanted, even))
        )

    return f"| {code} | {len(terms)} | {shares(terms, in_edits)} | {len(wrong)} | {shares(wrong, in_drafts)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds mozilla, tico19 and sap-edits")
    parser.add_argument("--samples", type=Path, help="a folder for a sample of each corpus's findings")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="print the errors on the odd lines of sap-edits")
    arguments = parser.parse_args()
    print(
        "| sap-edits | Terms | False alarms, %: all (even) | Wrong in the drafts | Found, %: all (even) |\n"
        "|---|---:|---:|---:|---:|"
    )
    for code in SAP_LANGUAGES:
        print(sap_figures(arguments.data, code, arguments.verbose))
    print("\n| Corpus | Pairs | Findings on terms | Other findings | Pairs a second |\n|---|---:|---:|---:|---:|")
    for name, code in CORPORA:
        folder = arguments.data / name
        files = [folder / f"{name}.en-{code}.{side}" for side in ("en", code)]
        with tempfile.TemporaryDirectory() as scratch:  # Its first hundred pairs load the dictionaries.
            starts = [Path(scratch, file.name) for file in files]
            for file, start in zip(files, starts, strict=True):
                write_lines(start, file.read_text(encoding="utf-8").split("\n")[:100])
            check_corpus(starts, folder / f"glossary.en-{code}.tsv", src="en", tgt=code)
        start = time.perf_counter()
        audit = check_corpus(files, folder / f"glossary.en-{code}.tsv", src="en", tgt=code)
        rate = audit.pairs / (time.perf_counter() - start)
        on_terms = sum(finding.kind in TERM_KINDS for finding in audit.findings)
        print(
            f"| {name} {code} | {audit.pairs:,} | {on_terms:,} | {len(audit.findings) - on_terms} | {rate:,.0f} |"
        )
        if arguments.samples:
            sample = random.Random(arguments.seed).sample(audit.findings, SAMPLED)
            rows = (
                f"{found.line} | {found.kind}: {found.message} | {found.source} | {found.target}"
                for found in sample
            )
            write_lines(arguments.samples / f"{name}.{code}.txt", rows)


if __name__ == "__main__":
    main()
