"""How well jieba's `i` tag finds idioms in real text, as it is and narrowed.

python -m benchmarks.glossary.idioms DATA
"""

import argparse
from importlib.resources import files
from pathlib import Path

from termloom_data.formats.io.lines import read_lines
from termloom_data.formats.termbases.lists import read_words
from termloom_data.morphology import morphology_of

TEXTS = ("tatoeba/tatoeba.zh", "tico19/tico19.zh", "python-docs/docs.zh")
LISTS = ("lexicons/idioms-thuocl.tsv", "lexicons/idioms-cedict.zh-en.tsv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds tatoeba, tico19, python-docs and lexicons")
    data = parser.parse_args().data
    listed = {word for name in LISTS for word in read_words(data / name, "zh")}
    entries = map(str.split, (files("jieba") / "dict.txt").read_text(encoding="utf-8").splitlines())
    tagged = {word for word, _, tag in entries if tag == "i" and len(word) == 4}
    lines = (line for name in TEXTS for line in read_lines(data / name))
    occurring = tagged.intersection(line[at : at + 4] for line in lines for at in range(len(line)))
    for label, found in (
        ("as tagged", occurring),
        ("narrowed", occurring.intersection(morphology_of("zh").idioms())),
    ):
        right = len(found & listed)
        print(f"{label}: {len(found)} occur, {right} of them listed idioms ({100 * right / len(found):.0f}%)")


if __name__ == "__main__":
    main()
