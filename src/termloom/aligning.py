"""`termloom align`."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from termloom.arguments import Corpus, given, paths, section, warn_of_unusable
from termloom_data.alignment.aligner import Aligner, AlignSettings
from termloom_data.annotation.annotator import AnnotateSettings, find_tokenizer
from termloom_data.formats.corpus import read_corpus
from termloom_data.formats.row import Row
from termloom_data.languages import Languages
from termloom_data.presets import choose_preset
from termloom_data.progress import progress
from termloom_data.text import tidy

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


def _aligned(
    rows: Sequence[Row], splitters: Sequence[Splitter], aligner: Aligner, floor: float
) -> Iterator[Alignment]:
    from termloom_data.alignment.links import link_words

    with progress("align", len(rows)) as advance:
        for at in range(0, len(rows), _PAIRS_AT_ONCE):
            words = [
                ([], []) if row.reason else (splitters[0](row.source), splitters[1](row.target))
                for row in rows[at : at + _PAIRS_AT_ONCE]
            ]
            found = link_words(words, aligner.model, aligner.layer, aligner.method, floor)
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
) -> Iterator[Alignment]:
    """An alignment for every row, in order. A row that is no pair keeps its place, with no links."""
    languages = Languages.of(src, tgt)
    rows = list(read_corpus(paths(corpus), languages))
    warn_of_unusable(rows, "left without links")
    preset = choose_preset(preset)
    settings = section(
        AlignSettings, "align", preset, given(model=model, layer=layer, method=method, threshold=threshold)
    )
    words = section(AnnotateSettings, "annotate", preset, given(tokenizer=tokenizer))
    aligner = Aligner.of(settings, {})
    splitters = [str.split if pretokenized else _splitter(code, words) for code in languages.sides.values()]
    return _aligned(rows, splitters, aligner, settings.threshold)
