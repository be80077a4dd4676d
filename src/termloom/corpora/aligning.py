"""The function behind `termloom align`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Unpack

import polars as pl

from termloom.arguments import Corpus, File, ReadOptions, alignment, given, paths, reading, section
from termloom_data.alignment.aligner import Aligner, word_pairs
from termloom_data.annotation.annotator import AnnotateSettings, find_tokenizer
from termloom_data.files import protect_inputs
from termloom_data.formats.corpora.discovery import find_corpus
from termloom_data.formats.corpora.reader import read_corpus
from termloom_data.formats.rejects import Rejects
from termloom_data.pipeline import CorpusPlan, LocalRunner, run_phase
from termloom_data.presets import choose_preset
from termloom_data.spill import Parts, in_parts
from termloom_data.text.languages import Languages
from termloom_data.text.normalisation import tidy

_PAIRS_AT_ONCE = 1000
_WORDS = pl.Struct({"words": pl.List(pl.String)})
Splitter = Callable[[str], list[str]]


class Alignment(NamedTuple):
    """The words of a pair's two sides, and the links between them."""

    source: list[str]
    target: list[str]
    links: list[tuple[int, int]]
    """Each link is the number of a source word and of a target word, counted from 0."""

    def pharaoh(self) -> str:
        """Return the links in Pharaoh's format, such as `0-0 1-2`."""
        return " ".join(f"{source}-{target}" for source, target in self.links)


def _splitter(language: str, settings: AnnotateSettings) -> Splitter:
    analyser = find_tokenizer(language, settings)
    return lambda text: analyser.tokenize(tidy(text))[0]


@dataclass(frozen=True)
class _WordSplitter:
    """A stage in the place of the annotator. It finds only the words, and a side with no text has none."""

    splitters: Mapping[str, Splitter]
    name: ClassVar[str] = "tokenize"
    version: ClassVar[int] = 1
    needs: ClassVar[tuple[str, ...]] = ("source", "target")

    def identity(self) -> dict[str, object]:
        return {}  # Its results are never cached.

    def __call__(self, pairs: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame(
            pl.Series(f"{side}_analysis", [{"words": split(text) if text else []} for text in pairs[side]], _WORDS)
            for side, split in self.splitters.items()
        )


def _alignments(parts: Parts, cut: float) -> Iterator[Alignment]:
    """Yield each row's alignment, with the links that are stronger than `cut`."""
    for part in parts:
        strong = part["links"].list.filter(pl.element().struct["strength"] > cut).to_list()
        for (source, target), links in zip(word_pairs(part), strong, strict=True):
            yield Alignment(list(source), list(target), [(link["source"], link["target"]) for link in links])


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
    """Return an alignment for every row, in order. A row that is not a pair keeps its place, with no links.

    `quality` is `fast`, `default` or `accurate`. The last learns from the corpus first, and `tuned` names a file
    that keeps what it learned.
    """
    languages = Languages.of(src, tgt)
    files, rejects = find_corpus(paths(corpus), languages, locale=tgt), Rejects()
    rows = list(read_corpus(files, languages, reading(src, tgt, options)))
    for row in rows:
        if row.reason:
            rejects.add(row)
    rejects.warn("left without links")
    preset = choose_preset(preset)
    if quality in (None, "default") and not (model or method or tuned) and layer is None and threshold is None:
        method = "shallow"  # With no similarity to compute, the higher layers aren't worth their time.
    settings = alignment(
        preset, quality, tuned, model=model, layer=layer, method=method, threshold=threshold, confidence=confidence
    )
    protect_inputs([path for path in paths(tuned or ()) if not path.exists()], files)  # Otherwise it is read.
    annotate = section(AnnotateSettings, "annotate", preset, given(tokenizer=tokenizer))
    aligner = Aligner.of(settings, {})
    splitters = {
        side: str.split if pretokenized else _splitter(code, annotate) for side, code in languages.sides.items()
    }
    tunes = bool(quality == "accurate" or tuned)
    plan = CorpusPlan(languages, align=settings, annotator=_WordSplitter(splitters), aligner=aligner, tunes=tunes)
    # Every row counts as kept and has its number as its id, so that empty rows and duplicates keep their places.
    texts = [("", "") if row.reason else (row.source, row.target) for row in rows]
    table = pl.DataFrame(texts, {"source": pl.String, "target": pl.String}, orient="row")
    runner = LocalRunner(in_parts([table.with_row_index("id").with_columns(reason=None)], _PAIRS_AT_ONCE))
    run_phase("align", plan, runner)
    return _alignments(runner.parts, settings.min_strength)
