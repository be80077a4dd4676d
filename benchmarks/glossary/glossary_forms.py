"""The glossaries that `mine` makes of TICO-19: how much of the human glossary they have, and their top entries.

python -m benchmarks.glossary.glossary_forms DATA SAMPLES [--languages fr es ru]

SAMPLES gets the best sense of each glossary's top 100 terms, to be judged.
"""

import argparse
from pathlib import Path

from termloom import mine_glossary
from termloom_data.formats.termbases.reader import read_glossary
from termloom_data.formats.writer import write_glossary
from termloom_data.glossary.entries import by_term
from termloom_data.matching.matcher import TermMatcher
from termloom_data.morphology import morphology_of
from termloom_data.text.languages import Languages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds tico19")
    parser.add_argument("samples", type=Path)
    parser.add_argument("--languages", nargs="+", default=["fr", "es", "ru"])
    arguments = parser.parse_args()
    folder, key = arguments.data / "tico19", morphology_of("en").base_key
    print(
        "| Language | Human terms that occur | Mined, % | With the human translation, % | Nouns with a gender, % |"
    )
    print("|---|---:|---:|---:|---:|")
    for code in arguments.languages:
        files = [folder / f"tico19.en-{code}.{side}" for side in ("en", code)]
        senses = mine_glossary(files, src="en", tgt=code, preset="cpu")
        write_glossary(arguments.samples / f"{code}.tsv", [rows[0] for rows in by_term(senses).values()][:100])
        mined, sense_key = by_term(senses, key), morphology_of(code).sense_key
        human = by_term(read_glossary(folder / f"glossary.en-{code}.tsv", Languages.of("en", code)))
        matcher = TermMatcher(human)
        lines = files[0].read_text(encoding="utf-8").splitlines()
        occurring = {match.term for line in lines for match in matcher.every(line)}
        found = [term for term in occurring if mined[key(term)]]
        same = sum(
            bool(
                {sense_key(row.target) for row in human[term]}
                & {sense_key(row.target) for row in mined[key(term)]}
            )
            for term in found
        )
        nouns = [sense for sense in senses if sense.pos == "noun"]
        shares = (
            len(found) / len(occurring),
            same / len(occurring),
            sum(bool(noun.gender) for noun in nouns) / len(nouns),
        )
        print(
            f"| {code} | {len(occurring)} | " + " | ".join(f"{100 * share:.1f}" for share in shares) + " |",
            flush=True,
        )


if __name__ == "__main__":
    main()
