"""What markup costs a sentence, and how well its codes are placed, on Mozilla's German strings.

    python -m benchmarks.translation.formatting DATA [--model MODEL]

Termloom's way is compared with a mask for each code, and with putting the codes back through LaBSE's word links.
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

from termloom import Translator, align_corpus
from termloom_data.files import json_line, write_lines
from termloom_data.text.damage import placeholder_damage
from termloom_data.text.markup import pair_up, tag_key
from termloom_data.text.spans import Span, overlaps
from termloom_models.metrics import chrf
from termloom_models.translation.messages import formatting


def stripped(text: str) -> formatting.Stripped:
    return formatting.strip(text, pair_up(text)[0])


def word_spans(text: str, words: Sequence[str]) -> list[Span]:
    spans, done = [], 0
    for word in words:
        start = max(text.find(word, done), done)
        spans.append((start, done := start + len(word)))
    return spans


def through_links(sources: Sequence[str], translations: Sequence[str]) -> list[str]:
    """Put each pair of codes around all the words that are linked to its words."""
    parts, results = list(map(stripped, sources)), []
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "pairs.jsonl")
        write_lines(corpus, (json_line({"en": a.text, "de": b}) for a, b in zip(parts, translations, strict=True)))
        for part, text, found in zip(parts, translations, align_corpus(corpus, src="en", tgt="de"), strict=True):
            before, after = word_spans(part.text, found.source), word_spans(text, found.target)
            linked = [[after[j] for i, j in found.links if overlaps(before[i], [span])] for *_, span in part.pairs]
            places = [(min(words)[0], max(words)[1]) if words else (len(text), len(text)) for words in linked]
            results.append(formatting.with_codes(part, text, places))
    return results


def inner_words(text: str) -> dict[str, str]:
    part = stripped(text)
    return {tag_key(opening): part.text[slice(*span)] for opening, _, span in part.pairs}


def report(name: str, sources: Sequence[str], outputs: Sequence[str], references: Sequence[str]) -> None:
    sound = sum(not any(placeholder_damage(*pair)) for pair in zip(sources, outputs, strict=True))
    inside = [
        (inner_words(output).get(key, ""), words)
        for output, reference in zip(outputs, references, strict=True)
        for key, words in inner_words(reference).items()
    ]
    whole = chrf(*([stripped(text).text for text in side] for side in (outputs, references)))
    print(f"| {name} | {whole:.1f} | {chrf(*zip(*inside, strict=True)):.1f} | {sound} of {len(sources)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds mozilla")
    parser.add_argument("--model", default="google-t5/t5-small")
    arguments = parser.parse_args()
    sides = ((arguments.data / f"mozilla/mozilla.en-de.{code}").read_text().split("\n") for code in ("en", "de"))
    pairs = dict(pair for pair in zip(*sides, strict=True) if formatting.inline_pairs(pair[0], "en"))
    sources, references = list(pairs), list(pairs.values())
    translator = Translator(arguments.model, src="en", tgt="de")
    clean = translator.translate([stripped(source).text for source in sources])
    print("| Codes | chrF | chrF inside the codes | Whole and well nested |\n|---|---:|---:|---:|")
    print(f"| None | {chrf(clean, [stripped(text).text for text in references]):.1f} | | |")
    report("Termloom", sources, translator.translate(sources), references)
    with patch.object(formatting, "inline_pairs", return_value=[]):
        report("Masks", sources, translator.translate(sources), references)
    report("Word links", sources, through_links(sources, clean), references)


if __name__ == "__main__":
    main()
