"""`fix` on engines' drafts: chrF++, the terms present, and the terms in the reference's form. Also its speed.

python -m benchmarks.checking.fix_quality DATA [--sets de fr wmt25] [--lines all] [--variant plain]
    [--samples FOLDER]

The variant `plain` swaps the same words for the term as it is listed, and `no-tagger` has only dictionaries.
In `masked`, XLM-R may overrule the form of each word of a term.
"""

import argparse
import json
import logging
import tempfile
import time
from collections import Counter
from pathlib import Path

import regex

from benchmarks.checking.check_quality import SAP_LANGUAGES, read_sap, write_pairs
from benchmarks.checking.masked_forms import MaskedChooser
from termloom import fix_corpus
from termloom_data.files import write_lines
from termloom_data.glossary.term import Term
from termloom_data.morphology import MORPHOLOGIES, rewriting
from termloom_models.metrics.quality import quality_metrics
from termloom_models.metrics.scorecard import Scorecard

LINES = {"all": slice(None), "odd": slice(0, None, 2), "even": slice(1, None, 2)}


def read_wmt25(data: Path) -> list[dict]:
    tests, drafts = (
        map(json.loads, (data / "wmt25" / name).read_text(encoding="utf-8").splitlines())
        for name in ("ende.jsonl", "o3-term-guide.ende.noterm.jsonl")
    )
    return [
        {"source": test["en"], "draft": " ".join(draft["de"].split()), "edit": test["de"], "terms": test["proper"]}
        for test, draft in zip(tests, drafts, strict=True)
    ]


def in_reference_form(lines: list[dict], outputs: list[str]) -> float:
    """Return the share of terms for which the reference's whole words that contain them are in the output too."""
    hits = []
    for line, output in zip(lines, outputs, strict=True):
        for term in line["terms"].values():
            if words := regex.search(rf"(?i)\w*{regex.escape(term)}\w*", line["edit"]):
                hits.append(bool(regex.search(rf"(?i)(?<!\w){regex.escape(words[0])}(?!\w)", output)))
    return 100 * sum(hits) / len(hits)


def figures(lines: list[dict], outputs: list[str], code: str) -> list[float]:
    references = [line["edit"] for line in lines]
    terms = [[Term(*pair) for pair in line["terms"].items()] for line in lines]
    card = Scorecard.of([line["source"] for line in lines], outputs, references, terms, code, None)
    chrf = quality_metrics(code)["chrf++"].corpus_score(outputs, [references]).score
    return [chrf, card.summary()["term_success"], in_reference_form(lines, outputs)]


def fixed(lines: list[dict], code: str) -> list:
    with tempfile.TemporaryDirectory() as folder:
        columns = ([line[name] for line in lines] for name in ("source", "draft", "terms"))
        *pairs, terms = write_pairs(Path(folder), code, *columns)
        return [pair.repair for pair in fix_corpus(pairs, terms=terms, src="en", tgt=code).pairs]


def plain_swap(_: object, text: str, span: tuple[int, int], term: rewriting.ListedTerm) -> rewriting.Rewrite:
    return rewriting.Rewrite(text[: span[0]] + term.text + text[span[1] :], (span[0], span[0] + len(term.text)), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds sap-edits and wmt25")
    parser.add_argument("--sets", nargs="+", default=[*SAP_LANGUAGES, "wmt25"])
    parser.add_argument("--lines", choices=LINES, default="all")
    parser.add_argument("--variant", choices=["plain", "no-tagger", "masked"])
    parser.add_argument("--margin", type=float, default=5, help="how much likelier XLM-R's form must be, in nats")
    parser.add_argument("--samples", type=Path, help="a folder for the repairs")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    if arguments.variant == "plain":
        for morphology in MORPHOLOGIES.values():
            type(morphology).put_term = plain_swap
    elif arguments.variant == "masked":
        chooser = MaskedChooser(arguments.margin)
        for code in SAP_LANGUAGES:
            chooser.attach(MORPHOLOGIES[code])
    elif arguments.variant:
        rewriting.tagger_of = lambda language: None
    print("| Set | chrF++ before | After (even) | Terms, % | In form, % (even) | Left | Lines a second |")
    print("|---|---:|---:|---:|---:|---|---:|")
    for name in arguments.sets:
        code = "de" if name == "wmt25" else name
        everything = (read_wmt25(arguments.data) if name == "wmt25" else read_sap(arguments.data, code))[
            LINES[arguments.lines]
        ]
        fixed(everything[:20], code)  # This loads the models.
        start = time.perf_counter()
        repairs = fixed(everything, code)
        rate = len(everything) / (time.perf_counter() - start)
        numbers = [number for number, line in enumerate(everything) if line["terms"]]
        all_lines, even = (
            figures([everything[n] for n in chosen], [repairs[n].translation for n in chosen], code)
            for chosen in (numbers, [number for number in numbers if number % 2])
        )
        before = figures([everything[n] for n in numbers], [everything[n]["draft"] for n in numbers], code)[0]
        left = dict(Counter(fault.reason for repair in repairs for fault in repair.left))
        print(
            f"| {name} | {before:.1f} | {all_lines[0]:.1f} ({even[0]:.1f}) | {all_lines[1]:.1f} | "
            f"{all_lines[2]:.1f} ({even[2]:.1f}) | {left} | {rate:.0f} |"
        )
        if arguments.samples:
            rows = (
                everything[n] | {"fixed": repairs[n].translation, "left": [f.reason for f in repairs[n].left]}
                for n in numbers
            )
            write_lines(arguments.samples / f"{name}.jsonl", (json.dumps(row, ensure_ascii=False) for row in rows))


if __name__ == "__main__":
    main()
