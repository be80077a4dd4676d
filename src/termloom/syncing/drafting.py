"""The glossary, the memory and the model that `sync` translates with. Nothing is loaded until it is needed."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from termloom.translating.translator import Translator
from termloom_data.formats.segment import NO_DETAILS, Details
from termloom_data.glossary.entries import Sense
from termloom_data.glossary.reviewed import ReviewedGlossary, as_mined
from termloom_data.matching.index import GlossaryIndex
from termloom_data.memory.choosing import Entry
from termloom_data.memory.index import LEAST_SCORE, Hit, Match, Memory, Skip, write_memory
from termloom_data.memory.tokens import comparable
from termloom_data.senses.chooser import SenseChooser
from termloom_flows.builds.current import build_folder, manifest_of
from termloom_flows.builds.layout import MEMORY
from termloom_flows.config.schema import Project
from termloom_flows.config.targets import Target
from termloom_models.translation.backends.backend import NoModel
from termloom_models.translation.lines import LineTranslator
from termloom_models.translation.messages.pieces import Passage
from termloom_models.translation.messages.translator import MessageTranslator
from termloom_models.translation.result import Translation

log = logging.getLogger("termloom")


class RepositoryMemory(Memory):
    """A build's memory, behind what people have written in the repository since.

    `previous` has for each reworded source its old one and the old translation, which is then its first match.
    """

    def __init__(
        self, built: Path | None, recent: Path, language: str, previous: Mapping[str, tuple[str, str]]
    ) -> None:
        super().__init__(built or recent, language)
        self._recent, self._previous = Memory(recent, language), previous

    def translations(self, source: str) -> list[Entry]:
        """Return the repository's entries, and the build's under any other key, context or form."""
        recent = self._recent.translations(source)
        places = {(key, entry.context, entry.form) for entry in recent for key in (entry.key, "")}
        built = super().translations(source)
        return [*recent, *(entry for entry in built if (entry.key, entry.context, entry.form) not in places)]

    def reuse(self, sentence: str, details: Details = NO_DETAILS) -> Hit | None:
        hits = filter(None, (super().reuse(sentence, details), self._recent.reuse(sentence, details)))
        return max(hits, key=lambda hit: hit.match.score, default=None)

    def with_term(self, term: str, language: str, most: int) -> list[tuple[str, str, str]]:
        return [*self._recent.with_term(term, language, most), *super().with_term(term, language, most)]

    def search(self, sentence: str, count: int = 1, skip: Skip | None = None) -> list[Match]:
        found = [*self._recent.search(sentence, 1, skip), *super().search(sentence, count, skip)]
        found[:2] = sorted(found[:2], key=lambda match: -match.score)[:1]
        if old := self._previous.get(sentence):
            found.insert(0, Match(*old, max(comparable(sentence).similarity(comparable(old[0])), LEAST_SCORE)))
        return list({(match.source, match.target): match for match in found}.values())[:count]


class _ProjectTranslator(Translator):
    def use(self, senses: Sequence[Sense], memory: Memory) -> None:
        self._use_senses(lambda: senses)
        self._lines = replace(self._lines, memory=memory, chooser=self._chooser.afresh(memory))


class SyncTranslator:
    """Translates one language's strings. A `model` takes the place of the project's."""

    def __init__(
        self,
        target: Target,
        settings: Project,
        model: str | None,
        termbase: Sequence[Sense],
        review: Sequence[Sense],
    ) -> None:
        self._target, self._settings, self._model = target, settings, model
        self._termbase, self._review, self._build = termbase, review, build_folder(target)
        self.has_model = bool(model or (self._build and manifest_of(self._build).get("training")))
        self.failures: list[str] = []
        """Why the model gave no translation, each time that it didn't."""

    def remember(self, folder: Path, entries: Iterable[Entry], previous: Mapping[str, tuple[str, str]]) -> None:
        """Take these entries as the newest part of the memory, which is written into `folder`."""
        write_memory(folder, entries, with_keys=True)
        built = self._build and self._build / MEMORY
        self._memory = RepositoryMemory(
            built if built and built.exists() else None, folder, self._settings.languages.target, previous
        )

    def _senses(self) -> list[Sense]:
        """Return the build's mined senses, under the termbase and the review as they are now."""
        from termloom_flows.builds.current import reviewed_senses

        mined = as_mined(reviewed_senses(self._target, self._build)) if self._build else []
        glossary = ReviewedGlossary(mined, self._termbase, self._settings.languages)
        glossary.set_review(self._review)
        return glossary.senses()

    @cached_property
    def _translator(self) -> MessageTranslator | Translator:
        languages, (src, tgt) = self._settings.languages, self._settings.locales
        if not self.has_model:
            if self._settings.has_model:
                log.warning("%s has no model yet, so only the memory is used. `termloom run` makes one.", tgt)
            lines = LineTranslator(
                NoModel(languages), memory=self._memory, chooser=SenseChooser(languages, self._memory)
            )
            return MessageTranslator(lines, GlossaryIndex(self._senses(), languages))
        translator = _ProjectTranslator(self._model or self._target.project, src=src, tgt=tgt)
        translator.use(self._senses(), self._memory)
        return translator

    def translate(self, passages: Sequence[Passage]) -> list[Translation]:
        if isinstance(translator := self._translator, MessageTranslator):
            return translator.translate(passages)
        results = translator.explain_messages(passages)
        self.failures += (fault.message for result in results for fault in result.unmet if fault.kind == "failed")
        return results
