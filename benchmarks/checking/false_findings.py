"""How often `check` reports a placeholder or a number in people's translations, most of which are right.

python -m benchmarks.checking.false_findings DATA [--catalogs /usr/share/locale/de] [--samples 10]
"""

import argparse
import random
import tempfile
from pathlib import Path

from termloom import check_corpus

CORPORA = [("mozilla", "de"), ("mozilla", "zh"), ("tico19", "es"), ("tico19", "ru")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds mozilla and tico19")
    parser.add_argument("--catalogs", type=Path, help="a folder of German gettext catalogs")
    parser.add_argument("--samples", type=int, default=0, help="how many findings of each corpus to print")
    arguments = parser.parse_args()
    corpora = [
        (f"{name} {code}", code, [arguments.data / f"{name}/{name}.en-{code}.{side}" for side in ("en", code)])
        for name, code in CORPORA
    ] + [("catalogs de", "de", [arguments.catalogs])] * bool(arguments.catalogs)
    print("| Corpus | Pairs | `placeholder` | `number` |\n|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        glossary = Path(folder, "terms.tsv")
        glossary.write_text("Termloom\tTermloom\n")
        for name, code, files in corpora:
            audit = check_corpus(files, glossary, src="en", tgt=code)
            counts = " | ".join(str(audit.counts.get(kind, 0)) for kind in ("placeholder", "number"))
            print(f"| {name} | {audit.pairs:,} | {counts} |")
            for found in random.Random(0).sample(audit.findings, min(arguments.samples, len(audit.findings))):
                print(f"  {found.message}\n    {found.source[:300]!r}\n    {found.target[:300]!r}")


if __name__ == "__main__":
    main()
