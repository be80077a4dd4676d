"""How often the check of a language model's answers refuses a person's translation, and catches another language.

python -m benchmarks.translation.llm_answers DATA

It needs no model. The check's settings were chosen on the odd lines.
"""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path

from termloom_data.formats.io.lines import read_lines
from termloom_data.morphology import morphology_of
from termloom_data.text.languages import Languages
from termloom_data.text.placeholders import prose_of
from termloom_data.text.sentences import sentence_spans
from termloom_models.translation.llm.answers import read_answer
from termloom_models.translation.llm.cache import Answer

ALIGNED = [
    ("mozilla/mozilla.en-de", "en", "de"),
    ("mozilla/mozilla.en-de", "de", "en"),
    ("mozilla/mozilla.en-zh", "en", "zh"),
    ("postgresql/pg.en-de", "en", "de"),
    ("tatoeba/tatoeba", "zh", "en"),
]
CONFUSED = [("de", "fr"), ("fr", "es"), ("es", "fr"), ("de", "ru"), ("ru", "de")]
"""The language that is asked for, and that of the answer."""
MOST_PAIRS = 1500
Pairs = list[tuple[str, str]]


def edits(data: Path, language: str) -> Pairs:
    rows = map(json.loads, read_lines(data / "sap-edits" / f"en{language}.jsonl"))
    return [(row["source"], row["edit"]) for row in rows]


def corpora(data: Path) -> Iterator[tuple[Languages, Pairs]]:
    for stem, *codes in ALIGNED:
        yield (
            Languages.of(*codes),
            list(zip(*(read_lines(data / f"{stem}.{code}") for code in codes), strict=True)),
        )
    for code in ("de", "es", "fr", "ru"):
        yield Languages.of("en", code), edits(data, code)


def sentences(pairs: Pairs, language: str) -> Pairs:
    """Return a sample of the pairs whose source is one sentence with a word in it, as a request's is."""
    chosen = [
        (source.strip(), target.strip())
        for source, target in pairs
        if target.strip()
        and any(map(str.isalpha, prose_of(source)))
        and len(sentence_spans(source, morphology_of(language), [], lambda span: True)) == 1
    ]
    random.Random(0).shuffle(chosen)
    return chosen[:MOST_PAIRS]


def refusals(data: Path, half: int) -> Iterator[tuple[str, bool]]:
    """Yield each answer's kind, and whether it is refused."""

    def is_refused(text: str, source: str, languages: Languages) -> bool:
        return bool(read_answer(Answer(text, "stop"), source, languages).failure)

    for languages, pairs in corpora(data):
        for source, target in sentences(pairs[half::2], languages.source):
            yield "a person's translation", is_refused(target, source, languages)
            is_long = len(source.split()) >= 4 or (languages.source == "zh" and len(source) > 5)
            if source != target:
                yield f"a copy of a {'long' if is_long else 'short'} source", is_refused(source, source, languages)
    for asked, written in CONFUSED:
        for source, target in edits(data, written)[half::2]:
            if len(source.split()) >= 4:
                yield "a third language", is_refused(target, source, Languages.of("en", asked))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for half, name in enumerate(("odd", "even")):
        found = list(refusals(data, half))
        for kind in sorted(dict(found)):
            refused = [verdict for other, verdict in found if other == kind]
            print(f"{name} lines, {kind}: {sum(refused):,} of {len(refused):,} refused")


if __name__ == "__main__":
    main()
