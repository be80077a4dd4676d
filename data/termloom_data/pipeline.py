"""The corpus stages in their order, and what each does to the table of pairs.

A runner holds the table and does the work: `LocalRunner` for the commands, and one with a cache for the flows.

To add a stage, write its work in a file of its own, and add an entry to `ORDER`: a function that hands the stage
to the runner. The rebuild flow and every command that runs that phase then run it too.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Protocol

from termloom_data.alignment.aligner import Aligner, AlignSettings, word_pairs
from termloom_data.alignment.tuning import tune
from termloom_data.datasets.phrase_pairs import PhraseFinder
from termloom_data.filters import domain
from termloom_data.filters.excluded import exclude, read_excluded
from termloom_data.filters.language import LanguageScorer, accept_language
from termloom_data.filters.one_pass import OnePass
from termloom_data.filters.quality import corpus_quality, regression_for
from termloom_data.filters.rules import FilterSettings, rule_parts
from termloom_data.filters.screening import Screen
from termloom_data.filters.similarity import FOR_QUALITY, SimilarityScorer, SimilaritySettings, accept_similarity
from termloom_data.mining.candidates import CandidateFinder
from termloom_data.mining.settings import TermSettings
from termloom_data.mining.sightings import SightingFinder
from termloom_data.spill import PART_ROWS, Parts, SpillBuffer
from termloom_data.stage import PairStage, extend_parts
from termloom_data.text.languages import Languages

ReadTable = Callable[..., Parts]
"""A function that returns the table's parts. Its arguments name the per-pair stages' columns that are needed."""


@dataclass(frozen=True)
class Filter:
    """A stage that sees the whole table, and returns it with a `reason` for each pair that it drops.

    A cached result depends on the table, on `settings`, on the `scorer` whose columns `apply` reads, and on
    `version`. Without a version, only the version of the rules counts. If `apply` reads the table only once,
    `reads_once` saves a runner from storing it. A new reason also needs its advice in `funnel.REASONS`.
    """

    name: str
    apply: Callable[[ReadTable], Parts]
    settings: Sequence[object]
    scorer: PairStage | None = None
    version: int | None = None
    reads_once: bool = False


class Runner(Protocol):
    """The holder of the table of pairs, which runs stages on it."""

    def extend(self, stage: PairStage, quick: bool = False) -> None:
        """Add the stage's columns to the kept pairs. A `quick` stage is given many more pairs at a time."""

    def filter(self, stage: Filter) -> None:
        """Replace the table by the filter's result."""

    def tune(self, aligner: Aligner, settings: AlignSettings) -> Aligner:
        """Return the aligner, tuned on the words of the training pairs unless it is tuned already."""


class LocalRunner(Runner):
    """The runner of the single-stage commands.

    `parts` is the table. The last stage's work is done only as it is read, and so it can be read only once,
    unless it is stored first.
    """

    def __init__(self, parts: Parts) -> None:
        self.parts = parts

    def stored(self) -> Parts:
        """Return the table in a form that can be read many times."""
        if not isinstance(self.parts, SpillBuffer):
            self.parts = SpillBuffer(self.parts)
        return self.parts

    def extend(self, stage: PairStage, quick: bool = False) -> None:
        self.parts = extend_parts(self.stored(), stage, PART_ROWS if quick else 1000)

    def filter(self, stage: Filter) -> None:
        parts = self.parts if stage.reads_once else self.stored()
        self.parts = stage.apply(lambda *columns: parts)

    def tune(self, aligner: Aligner, settings: AlignSettings) -> Aligner:
        return tune(aligner, lambda: chain.from_iterable(map(word_pairs, self.stored())), settings.tuned)


@dataclass
class CorpusPlan:
    """The settings of one run, and the models that were found for it. A stage whose model is None is left out.

    With `tunes`, the aligner is tuned on the corpus first, and the result replaces `aligner`. With `makes_sets`,
    mining also finds what the training and test sets need.
    """

    languages: Languages
    rules: FilterSettings = field(default_factory=FilterSettings)
    selection: domain.DomainSettings = field(default_factory=domain.DomainSettings)
    align: AlignSettings = field(default_factory=AlignSettings)
    terms: TermSettings = field(default_factory=TermSettings)
    similarity: SimilaritySettings | None = None
    scorer: SimilarityScorer | None = None
    annotator: PairStage | None = None
    aligner: Aligner | None = None
    tunes: bool = False
    makes_sets: bool = False

    @property
    def one_pass(self) -> OnePass | Screen | None:
        """The stage that replaces both the scorer and the aligner, if they have one model and it isn't tuned."""
        scorer, aligner = self.scorer, self.aligner
        if not scorer or not aligner or scorer.model.identity() != aligner.model.identity() or self.tunes:
            return None
        full = OnePass(scorer, aligner)
        return Screen(full, self.languages) if self.similarity and self.similarity.screen else full

    def candidate_finder(self) -> CandidateFinder:
        """Return the stage that finds candidate terms from the aligner's links."""
        assert self.aligner
        return CandidateFinder.of(
            self.languages, self.terms, self.one_pass or self.aligner, self.align.min_strength
        )


def _filter_by_rules(plan: CorpusPlan, runner: Runner) -> None:
    """Apply the rules and exclude the test sets. It comes first, as it numbers the rows and sorts them by id."""

    def apply(read: ReadTable) -> Parts:
        excluded = read_excluded(plan.rules.exclude, plan.languages)
        return (exclude(part, excluded) for part in rule_parts(read(), plan.rules))

    runner.filter(Filter("rules", apply, [plan.rules], reads_once=True))


def _filter_by_domain(plan: CorpusPlan, runner: Runner) -> None:
    def apply(read: ReadTable) -> Parts:
        return domain.select_in_domain(read(), plan.selection, plan.languages)

    if plan.selection.keep < 1:
        runner.filter(Filter("domain filter", apply, [plan.selection], version=domain.VERSION))


def _filter_by_language(plan: CorpusPlan, runner: Runner) -> None:
    def apply(read: ReadTable) -> Parts:
        return (accept_language(part, plan.rules) for part in read("language_doubt"))

    if plan.rules.language:
        scorer = LanguageScorer(plan.languages)
        runner.extend(scorer, quick=True)
        runner.filter(Filter("language filter", apply, [plan.rules], scorer, reads_once=True))


def _filter_by_similarity(plan: CorpusPlan, runner: Runner) -> None:
    band, scorer = plan.similarity, plan.one_pass or plan.scorer
    if not band or not scorer or not plan.scorer:
        return
    regression = regression_for(plan.scorer.model)

    def apply(read: ReadTable) -> Parts:
        quality = corpus_quality(read("similarity", *FOR_QUALITY), sum(map(len, read())), regression)
        return (accept_similarity(part, band, quality) for part in read("similarity"))

    if plan.one_pass and plan.annotator:  # One pass also aligns, and so it needs the words now.
        runner.extend(plan.annotator)
    runner.extend(scorer)
    settings = [band.min, band.max, band.min_quality, regression]
    runner.filter(Filter("similarity filter", apply, settings, scorer))


def _annotate(plan: CorpusPlan, runner: Runner) -> None:
    if plan.annotator and not plan.one_pass:
        runner.extend(plan.annotator)


def _tune_aligner(plan: CorpusPlan, runner: Runner) -> None:
    if plan.aligner and plan.tunes:
        plan.aligner = runner.tune(plan.aligner, plan.align)


def _align(plan: CorpusPlan, runner: Runner) -> None:
    if plan.aligner and not plan.one_pass:
        runner.extend(plan.aligner)


def _find_terms(plan: CorpusPlan, runner: Runner) -> None:
    """Find the sightings, for the glossary, and the candidates and phrases, for the sets."""
    finder = plan.candidate_finder()
    stages: list[PairStage] = [finder, SightingFinder(finder), PhraseFinder(finder)]
    for stage in stages if plan.makes_sets else [SightingFinder(finder)]:
        runner.extend(stage)


ORDER: dict[str, list[Callable[[CorpusPlan, Runner], None]]] = {
    "filter": [_filter_by_rules, _filter_by_domain, _filter_by_language, _filter_by_similarity],
    "align": [_annotate, _tune_aligner, _align],
    "mine": [_find_terms],
}
"""The stages of each phase. `filter` and `align` run the phase of their name. `mine` and the flow run all."""


def run_phase(phase: str, plan: CorpusPlan, runner: Runner) -> None:
    """Run the stages of one phase of `ORDER` on the runner's table."""
    for entry in ORDER[phase]:
        entry(plan, runner)
