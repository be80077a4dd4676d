"""The processor time of `check`, `fix` and `translate` on one long string, at doubling sizes.

python -m benchmarks.checking.long_strings [--sizes 25000 50000 100000 200000] [--shapes printf plurals]

Time that grows in step with the string doubles from one column to the next. `translate` has a backend that only
puts dots on vowels, so that the time is Termloom's own, and a memory with a near match of the string.
"""

import argparse
import logging
import random
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

from termloom import Translator, check_corpus, fix_corpus
from termloom_data.text.languages import Languages
from termloom_models.translation.backends import BACKENDS
from termloom_models.translation.backends.backend import Backend, Request


def word(number: int) -> str:
    """Return a made-up word, which is another for each number."""
    draw = random.Random(number)
    return "".join(draw.choice("bdfgklmnprstvz") + draw.choice("aeiou") for _ in range(5))


SHAPES: dict[str, Callable[[int], tuple[str, str]]] = {
    "printf": lambda n: ("see %s", "siehe %s"),
    "braces, lost": lambda n: (f"see {{name{n}}}", f"siehe {{Name{n}}}"),
    "tags": lambda n: (f'<a href="/{n}">see</a>', f'<a href="/{n}">siehe</a>'),
    "unclosed": lambda n: ("**see { <b [", "**siehe { <b ["),
    "plurals": lambda n: (
        f"{{n{n}, plural, one {{# day}} other {{# days}}}}",
        f"{{n{n}, plural, one {{# Tag}} other {{# Tage}}}}",
    ),
    "one term, inflected": lambda n: ("Open the files.", "Öffnen Sie die Dateien."),
    "one term, forbidden": lambda n: ("Open the folder.", "Öffnen Sie die Mappe."),
    "one term, missing": lambda n: ("Open the file.", "Öffnen Sie das Dokument."),
    "many terms, met": lambda n: (f"the {word(n)} and", f"der {word(n)[::-1].title()} und"),
    "many terms, missing": lambda n: (f"Open the {word(n)}.", f"Öffnen Sie den {word(n + 10**6).title()}."),
}
"""Each gives the nth piece of an English source and of its German translation."""


class Dots(Backend):
    languages = Languages.of("en", "de")

    def translate(self, requests: Sequence[Request]) -> list[list[str]]:
        return [[request.text.translate(str.maketrans("aou", "äöü"))] for request in requests]


def write_files(folder: Path, shape: str, size: int) -> str:
    """Write a pair whose longer side has this many characters, its glossary and a memory. Return the source."""
    pieces, length = [], 0
    for piece in map(SHAPES[shape], count()):
        if (length := length + max(map(len, piece)) + 1) > size:
            break
        pieces.append(piece)
    source, target = (" ".join(side) for side in zip(*pieces, strict=True))
    terms = [
        "source\ttarget\tstatus",
        "file\tDatei\tapproved",
        "folder\tOrdner\tapproved",
        "folder\tMappe\tforbidden",
    ]
    if shape.startswith("many terms"):
        terms += [f"{word(n)}\t{word(n)[::-1].title()}\tapproved" for n in range(len(pieces))]
    texts = {"pair.en": source, "pair.de": target, "near.en": f"So {source}", "near.de": f"So {target}"}
    for name, text in (texts | {"terms.tsv": "\n".join(terms)}).items():
        (folder / name).write_text(f"{text}\n", encoding="utf-8")
    return source


def seconds(command: str, shape: str, size: int) -> float:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source, glossary = write_files(folder, shape, size), folder / "terms.tsv"
        start = time.process_time()
        if command == "translate":
            memory = [folder / "near.en", folder / "near.de"]
            Translator("dots:", glossary, src="en", tgt="de", memory=memory).explain([source])
        else:
            run = check_corpus if command == "check" else fix_corpus
            run([folder / "pair.en", folder / "pair.de"], glossary, src="en", tgt="de")
        return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[25_000, 50_000, 100_000, 200_000])
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--commands", nargs="+", choices=(every := ["check", "fix", "translate"]), default=every)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    BACKENDS["dots:"] = lambda name, options: Dots()
    print(f"{'seconds, by characters':32}", *(f"{size:9,}" for size in arguments.sizes))
    for command in arguments.commands:
        for shape in arguments.shapes:
            seconds(command, shape, 200)  # Loads the dictionaries and the models.
            times = (seconds(command, shape, size) for size in arguments.sizes)
            print(f"{command:10}{shape:22}", *(f"{time:9.2f}" for time in times), flush=True)


if __name__ == "__main__":
    main()
