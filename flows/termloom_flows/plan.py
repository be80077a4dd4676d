"""A project's stages with their models found: every check that can be made before the long work."""

from dataclasses import dataclass
from typing import Self

from termloom_data.alignment.aligner import Aligner
from termloom_data.annotation.annotator import Annotator
from termloom_data.filters.language import LanguageScorer, check_detectable
from termloom_data.filters.similarity import SimilarityScorer
from termloom_data.formats.corpus import check_corpus
from termloom_data.formats.glossary import read_glossary
from termloom_data.formats.lists import read_words
from termloom_data.stage import stage_key
from termloom_data.terms.candidates import CandidateFinder
from termloom_flows.project import Project


def check_inputs(project: Project) -> None:
    """The checks that need no model."""
    for source in project.sources:
        check_corpus(source.files, project.languages)
    for path in filter(None, (project.terms.glossary, project.terms.titles)):
        read_glossary(path, project.languages)
    if project.terms.idioms:
        read_words(project.terms.idioms)
    project.terms.mining_side(project.languages)
    if project.filter.language:
        check_detectable(project.languages)


@dataclass(frozen=True)
class Plan:
    language: LanguageScorer | None
    similarity: SimilarityScorer | None
    annotator: Annotator
    aligner: Aligner
    finder: CandidateFinder

    @classmethod
    def of(cls, project: Project) -> Self:
        check_inputs(project)
        similarity = SimilarityScorer.of(project.similarity) if project.similarity.enabled else None
        annotator = Annotator.of(project.languages, project.annotate)
        aligner = Aligner.of(project.align, stage_key(annotator))
        finder = CandidateFinder.of(project.languages, project.terms, aligner, project.align.threshold)
        language = LanguageScorer(project.languages) if project.filter.language else None
        return cls(language, similarity, annotator, aligner, finder)

    def models(self) -> dict[str, object]:
        """Each model's name and revision, for the manifest."""
        encoders = {"align": self.aligner.model} | ({"similarity": self.similarity.model} if self.similarity else {})
        named = {stage: {"name": model.name, "revision": model.revision} for stage, model in encoders.items()}
        return {**named, "annotate": self.annotator.identity()}
