"""`termloom align`."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Unpack

from termloom.arguments import Corpus, File, ReadOptions, alignment, given, paths, reading, section
from termloom_data.alignment.aligner import Aligner
from termloom_data.alignment.tuning import tune
from termloom_data.annotation.annotator import AnnotateSettings, find_tokenizer
from termloom_data.files import protect_inputs
from termloom_data.formats.corpora.discovery import find_corpus
from termloom_data.formats.corpora.reader import read_corpus
from termloom_data.formats.rejects import Rejects
from termloom_data.formats.row import Row
from termloom_data.presets import choose_preset
from termloom_data.progress import progress
from termloom_data.text.languages import Languages
from termloom_data.text.normalisation import tidy

_PAIRS_AT_ONCE = 1000
Splitter = Callable[[str], list[str]]


class Alignment(NamedTuple):
    source: list[str]
    """The source's words."""
    target: list[str]
    links: list[tuple[int, int]]
    """Each a source word and a target word, counted from 0."""

    def pharaoh(self) -> str:
        return " ".join(f"{source}-{target}" for source, target in self.links)


def _splitter(language: str, settings: AnnotateSettings) -> Splitter:
    analyser = find_tokenizer(language, settings)
    return lambda text: analyser.tokenize(tidy(text))[0]


def _words(rows: Sequence[Row], splitters: Sequence[Splitter]) -> list[tuple[list[str], list[str]]]:
    return [([], []) if row.reason else (splitters[0](row.source), splitters[1](row.target)) for row in rows]


def _aligned(
    rows: Sequence[Row], splitters: Sequence[Splitter], aligner: Aligner, floor: float
) -> Iterator[Alignment]:
    with progress("align", len(rows)) as advance:
        for at in range(0, len(rows), _PAIRS_AT_ONCE):
            words = _words(rows[at : at + _PAIRS_AT_ONCE], splitters)
            found = aligner.link(words, floor)
            advance(len(words))
            for sides, links in zip(words, found, strict=True):
                yield Alignment(*sides, [link[:2] for link in links])


def align_corpus(
    corpus: Corpus,
    *,
    src: str,
    tgt: str,
    pretokenized: bool = False,
    preset: str | None = None,
    model: str | None = None,
    layer: int | None = None,
    method: str | None = None,
    threshold: float | None = None,
    tokenizer: str | None = None,
    quality: str | None = None,
    confidence: float | None = None,
    tuned: File | None = None,
    **options: Unpack[ReadOptions],
) -> Iterator[Alignment]:
    """An alignment for every row, in order. A row that is no pair keeps its place, with no links.

    `quality` is `fast`, `default` or `accurate`. The last learns from the corpus first, and `tuned` names a file
    that keeps what it learned.
    """
    languages = Languages.of(src, tgt)
    files, rejects = find_corpus(paths(corpus), languages), Rejects()
    rows = list(read_corpus(files, languages, reading(src, tgt, options)))
    for row in rows:
        if row.reason:
            rejects.add(row)
    rejects.warn("left without links")
    preset = choose_preset(preset)
    settings = alignment(
        preset, quality, tuned, model=model, layer=layer, method=method, threshold=threshold, confidence=confidence
    )
    protect_inputs(paths(tuned or ()), files)
    words = section(AnnotateSettings, "annotate", preset, given(tokenizer=tokenizer))
    aligner = Aligner.of(settings, {})
    splitters = [str.split if pretokenized else _splitter(code, words) for code in languages.sides.values()]
    if quality == "accurate" or tuned:
        aligner = tune(aligner, lambda: _words(rows, splitters), settings.tuned)
    return _aligned(rows, splitters, aligner, settings.cut)
