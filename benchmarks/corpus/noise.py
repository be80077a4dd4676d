"""Clean corpora, and noisy ones made from them."""

import random
from pathlib import Path
from typing import NamedTuple

from termloom_data.formats.io.lines import read_lines
from termloom_data.morphology import morphology_of

KINDS = ("neighbour", "language", "copy", "cut")


class Corpus(NamedTuple):
    stem: str
    src: str
    tgt: str

    def files(self, data: Path) -> list[Path]:
        return [data / f"{self.stem}.{code}" for code in (self.src, self.tgt)]

    def pairs(self, data: Path) -> list[tuple[str, str]]:
        if self.stem.endswith("src-tgt"):  # Chinese and English, split into words for alignment.
            sides = (line.split("|||") for line in read_lines(data / self.stem))
            return [(source.replace(" ", ""), target.strip()) for source, target in sides]
        return list(zip(*map(read_lines, self.files(data)), strict=True))


CORPORA = {
    "mozilla de": Corpus("mozilla/mozilla.en-de", "en", "de"),
    "mozilla zh": Corpus("mozilla/mozilla.en-zh", "en", "zh"),
    "postgresql de": Corpus("postgresql/pg.en-de", "en", "de"),
    "postgresql zh": Corpus("postgresql/pg.en-zh", "en", "zh"),
    "tico19 zh": Corpus("tico19/tico19", "en", "zh"),
    "tico19 fr": Corpus("tico19/tico19.en-fr", "en", "fr"),
    "news zh-en": Corpus("alignment/zhen.src-tgt", "zh", "en"),
    "multi30k de": Corpus("multi30k/train", "en", "de"),
    "wmt23 de-en": Corpus("wmt23/deen", "de", "en"),
    "wmt23 zh-en": Corpus("wmt23/zhen", "zh", "en"),
    "wmt23 en-cs": Corpus("wmt23/encs", "en", "cs"),
    "python-docs": Corpus("python-docs/docs", "en", "zh"),
}


def first_third(text: str, language: str) -> str:
    if not morphology_of(language).spaced:
        return text[: max(len(text) // 3, 1)]
    words = text.split()
    return " ".join(words[: len(words) // 3]) if len(words) >= 3 else text[: max(len(text) // 3, 1)]


def noisy(data: Path, corpus: Corpus, lines: int, seed: int = 0) -> list[tuple[str, str, str]]:
    """Return lines from the corpus's middle, half of them spoiled: a source, a target, and `good` or the noise.

    The wrong language is the true translation into a third language where the data has one, which no
    comparison of meanings can catch, and otherwise any sentence in a third language.
    """
    draw = random.Random(seed)
    pairs = list(dict.fromkeys(pair for pair in corpus.pairs(data) if pair[0] != pair[1]))
    start = max((len(pairs) - lines - 1) // 2, 0)
    others = [other for other in CORPORA.values() if other.tgt not in (corpus.src, corpus.tgt)]
    translations = {source: target for other in others for source, target in other.pairs(data)}
    foreign_sentences = [
        pair[1]
        for other in others
        if other.stem.startswith(("wmt", "multi", "tico"))
        for pair in other.pairs(data)[:900]
    ]
    rows = []
    for (source, target), (_, following) in zip(pairs[start : start + lines], pairs[start + 1 :], strict=False):
        kind = draw.choice(KINDS) if draw.random() < 0.5 and following != target else "good"
        if kind == "cut" and draw.random() < 0.5:
            source = first_third(source, corpus.src)
        elif kind == "cut":
            target = first_third(target, corpus.tgt)
        elif kind == "language":
            target = translations.get(source) or draw.choice(foreign_sentences)
        else:
            target = {"good": target, "neighbour": following, "copy": source}[kind]
        rows.append((source, target, kind))
    return rows


def clean_runs(data: Path, corpus: Corpus) -> list[tuple[str, str, str]]:
    """Return an unspoiled sixth of a corpus, in runs of 300 lines from all over it."""
    return [(*pair, "good") for line, pair in enumerate(corpus.pairs(data)) if line // 300 % 6 == 0]
