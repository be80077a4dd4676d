"""Working out the settings that suit a target language when it joins a project: its files, shares and model."""

import heapq
import logging
import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import fmean
from typing import Any

from termloom_data.errors import InputError
from termloom_data.filters.language import check_detectable
from termloom_data.formats.corpora.discovery import names_language
from termloom_data.formats.corpora.public import is_backwards, is_public
from termloom_data.formats.corpora.reader import check_corpus, fits_any_target, read_corpus
from termloom_data.formats.sides import OtherLanguages
from termloom_data.formats.termbases.reader import read_glossary
from termloom_data.ingest import Source
from termloom_data.presets import LABSE, overlay
from termloom_data.text.normalisation import tidy
from termloom_flows.config.model_choice import ModelChoice, asks_for_new_network, choose_model
from termloom_flows.config.plan import check_inputs, protect_project
from termloom_flows.config.project_file import inherited_lists, language_settings, locate, require_named_languages
from termloom_flows.config.schema import Project
from termloom_flows.config.targets import ProjectValues, Target
from termloom_models.settings import TrainSettings

log = logging.getLogger("termloom")
_HELD_OUT = 1000
"""The sentences to aim at for each held-out set, within `_LARGEST_SHARE`."""
_LARGEST_SHARE = 0.05
_PUBLIC_ROWS = 1_000_000
"""The size that is assumed for a public corpus, which may not have been fetched yet."""
_SCREENED_BYTES = 5_000_000
_SAMPLE = 50_000
"""The most pairs with which models are tried: a few to translate, and the others as their memory."""


def _sample_pairs(project: Project) -> tuple[int, list[tuple[str, str]]]:
    """Return the number of training pairs, and a shuffled sample of them. A public corpus isn't read."""
    training = [source for source in project.sources if source.role == "train"]
    own = [source for source in training if not any(map(is_public, source.files))]
    rows = (row for source in own for row in read_corpus(source.files, project.languages, source.read))
    draw, numbers = random.Random(0), count()
    numbered = zip((row for row in rows if not row.reason), numbers, strict=False)
    sample = heapq.nsmallest(_SAMPLE, ((row.source, row.target) for row, _ in numbered), lambda _: draw.random())
    if not (pairs := next(numbers) if own == training else _PUBLIC_ROWS):
        raise InputError(
            f"{project.sources[0].files[0]}: the corpus has no rows with a translation into {project.locales[1]}. "
            "Check the path."
        )
    return pairs, [(tidy(source), tidy(target)) for source, target in sample]


class NewLanguage:
    """A language that joins a project. `changes` gathers the settings that it needs beside the file's.

    With `is_added`, the shared files were named for the languages that the project had, and not for this one.
    """

    def __init__(self, file: ProjectValues, target: Target, is_added: bool) -> None:
        self._file, self._target, self._is_added = file, target, is_added
        self._overrides = file.overrides(target)
        self.changes: dict[str, Any] = {}

    def _note(self, message: str, level: int = logging.INFO) -> None:
        log.log(level, "%s: %s", self._target.code or self._unlocated().locales[1], message)

    def settings(self) -> Project:
        """Return the language's settings so far, with their files found."""
        return locate(self._unlocated(), self._file, self._target)

    def _unlocated(self) -> Project:
        changes = {"targets": {self._target.code: self.changes}} if self._target.code else self.changes
        return language_settings(
            replace(self._file, values=overlay(self._file.values, changes)), self._target, "--set"
        )

    def _has_pairs_in(self, project: Project, source: Source) -> bool:
        alone = project.model_copy(update={"sources": (source.model_copy(update={"role": "train"}),)})
        try:
            files = locate(alone, self._file, self._target).sources[0].files
            if public := list(filter(is_public, files)):
                is_backwards(public[0].stem, project.languages)
                return True
            check_corpus(files, project.languages, source.read)
        except OtherLanguages:
            return False
        is_named = any(names_language(path, project.languages.target) for path in files)
        if is_named or not fits_any_target(files, project.languages, source.read):
            return True
        if self._is_added:
            return False
        raise InputError(
            f"{files[-1]}: neither its name nor its content says which language its translations are in. "
            f"Put the code in its name, as in memory.{self._target.code}, or in its header."
        )

    def _choose_sources(self) -> None:
        """Leave out the shared sources that don't have this language."""
        project, written = self._unlocated(), self._file.value(self._target, "sources")
        kept = {source.name: source for source in project.sources if self._has_pairs_in(project, source)}
        if all(source.role != "train" for source in kept.values()):
            fix = "Name its corpus too" if self._is_added else "Add its files, or leave the language out"
            names = ", ".join(source.name for source in project.sources)
            raise InputError(f"--tgt: no source ({names}) has translations into {self._target.code}. {fix}.")
        if lacking := [source.name for source in project.sources if source.name not in kept]:
            self.changes["sources"] = [source for source in written if source["name"] in kept]
            self._note(f"These sources don't have this language, and aren't read for it: {', '.join(lacking)}.")

    def _choose_lists(self) -> None:
        """Leave out a shared termbase or list of titles that doesn't have this language."""
        project = self.settings()
        for name in inherited_lists(project, self._file, self._target):
            path = project.terms.lists[name]
            try:
                require_named_languages(project, name, self._target)
            except InputError:
                if not self._is_added:
                    raise
            else:
                try:
                    read_glossary(path, project.languages, project.terms.read)
                    continue
                except OtherLanguages:
                    pass
            self.changes = overlay(self.changes, {"terms": {name: None}})
            self._note(f"{path.name} doesn't name this language, and isn't read for it.", logging.WARNING)

    def _choose_filters(self) -> None:
        """Turn off the filters that can't judge the language, or a variant of the source's such as en-GB."""
        project = self._unlocated()
        if project.languages.source == project.languages.target:
            self.changes |= {"filter": {"language": False, "copies": False}, "similarity": {"enabled": False}}
        elif project.filter.language and self._target.code:
            try:
                check_detectable(project.languages)
            except InputError:
                self.changes["filter"] = {"language": False}
                self._note("The language filter doesn't know this language, and is turned off for it.")

    def _choose_screening(self, project: Project, pairs: int, sample: Sequence[tuple[str, str]]) -> None:
        """Screen a corpus on which a processor would spend most of an hour, unless its settings rule that out."""
        size = pairs * fmean(len(f"{source}{target}".encode()) for source, target in sample) if sample else 0
        suits = project.can_screen and (project.preset, project.similarity.model) == ("cpu", LABSE)
        is_chosen = "screen" in (self._file.values_of(self._target).get("similarity") or {}) and not self._is_added
        if not is_chosen and (screen := suits and size > _SCREENED_BYTES) != project.similarity.screen:
            self.changes = overlay(self.changes, {"similarity": {"screen": screen}})
            if screen:
                self._note("The corpus is large, so only the pairs in doubt are scored (`similarity.screen`).")

    def _choose_model(
        self, project: Project, pairs: int, sample: Sequence[tuple[str, str]], from_scratch: bool
    ) -> ModelChoice:
        shared: Mapping[str, Any] = self._file.values.get("train") or {}
        for_it_alone = (self._overrides.get("train") or {}) if self._target.code else shared
        if self._is_added:  # A written file lists every setting, whether or not anyone chose it.
            shared = {name: shared[name] for name in ("methods", "tuning_epochs") if shared.get(name)}
        chosen = {**shared, **for_it_alone}
        from_scratch = not chosen.get("pretrained") and (from_scratch or asks_for_new_network(project, chosen))
        if project.train.methods or "methods" in chosen:
            return choose_model(project, pairs, sample, from_scratch, for_it_alone, self._note)
        # The first language has no model, which says nothing of this one.
        training = project.train.model_copy(update={"methods": TrainSettings().methods})
        choice = choose_model(
            project.model_copy(update={"train": training}), pairs, sample, from_scratch, for_it_alone, self._note
        )
        usual = TrainSettings(
            pretrained=choice.train.get("pretrained", training.pretrained), network=training.network
        )
        return choice._replace(train={"methods": list(usual.methods)} | choice.train)

    def settle(self, from_scratch: bool, outputs: Sequence[Path]) -> str:
        """Check the language's inputs and fill `changes`. Log and return why it gets the model that it does.

        No input may be among the `outputs` of a run.
        """
        if self._target.code:
            if "sources" not in self._overrides:
                self._choose_sources()
            self._choose_lists()
        self._choose_filters()
        project = self.settings()
        protect_project(project, outputs)
        is_new = project.terms.review and not project.terms.review.exists() and self._target.has_folder
        check_inputs(
            project.model_copy(update={"terms": project.terms.model_copy(update={"review": None})})
            if is_new
            else project
        )
        project.llm_card()  # Its template is checked.
        pairs, sample = _sample_pairs(project)
        self._choose_screening(project, pairs, sample)
        share = float(f"{min(_HELD_OUT / pairs, _LARGEST_SHARE):.1g}")
        given = (self._overrides if self._is_added else self._file.values_of(self._target)).get("split") or {}
        if shares := {name: share for name in ("dev_share", "test_share") if name not in given}:
            self.changes["split"] = shares
        choice = self._choose_model(project, pairs, sample, from_scratch)
        self.changes |= {"train": choice.train} if choice.train else {}
        self._unlocated()  # The choice must go with the other settings.
        self._note(choice.reason, logging.WARNING if choice.doubtful else logging.INFO)
        return choice.reason
