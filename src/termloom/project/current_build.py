"""What `translate`, `check` and `fix` take from a project: one language's current build.

This is on the way to the first translated line, so it imports little.
"""

import logging
from pathlib import Path
from typing import Any

from termloom.arguments import File, project_file
from termloom_data.errors import InputError
from termloom_data.formats.termbases.reader import read_glossary
from termloom_data.glossary.entries import Sense
from termloom_data.text.languages import Languages, parse_language
from termloom_flows.builds.current import build_folder, listed_file, manifest_of, reviewed_senses
from termloom_flows.builds.layout import GLOSSARY, JUDGE, MEMORY, SENSES
from termloom_flows.config.targets import ProjectValues
from termloom_models.translation.llm.card import is_llm

log = logging.getLogger("termloom")


class CurrentBuild:
    """The parts of one build. A later build doesn't change them. `needed` says what for, in an error."""

    def __init__(self, project: File, src: str | None, tgt: str | None, needed: str) -> None:
        self._file = ProjectValues.read(project_file(project))
        self.target = self._file.find(tgt)
        if not (folder := build_folder(self.target)):
            raise self._lacks(needed)
        self._folder, self._manifest = folder, manifest_of(folder)
        settings = self._manifest["data"]["settings"]
        self.languages = Languages.model_validate(settings["languages"])
        source, target = (settings["terms"].get("read") or {}).get("locales") or self.languages.sides.values()
        self.locales: tuple[str, str] = source, target
        if src and parse_language(src) != self.languages.source:
            raise InputError(
                f"--src: it is {src}, but {self.target.project} translates from {source}. Leave it out."
            )

    def _lacks(self, part: str) -> InputError:
        whose = self.target.code or "the project"
        return InputError(f"{self.target.project}: {whose} has no {part} yet. `termloom run` makes one.")

    def model(self) -> Path | None:
        """Return the model's folder, or None for a language that is meant to have no model."""
        if training := self._manifest.get("training"):
            return Path(self._folder, "training", training["chosen"], "model")
        if self._file.value(self.target, "train", "methods") == [] and not self._file.value(
            self.target, "llm", "model"
        ):
            return None
        raise self._lacks("model")

    def senses(self) -> list[Sense]:
        """Return the glossary, with the verdicts as they are now."""
        return reviewed_senses(self.target, self._folder)

    def had_terms(self) -> bool:
        """Return whether it was built with approved terms."""
        return any(sense.status == "approved" for sense in read_glossary(self._folder / GLOSSARY, self.languages))

    def inputs(self) -> list[Path]:
        """Return the files that the glossary comes from, which no output may replace."""
        listed = (listed_file(self.target, name) for name in ("glossary", "review"))
        return [self.target.project, self._folder / GLOSSARY, *filter(None, listed)]

    def connection(self) -> dict[str, Any]:
        """Return how a language model is reached. That is read from the project file, and never from a build."""
        if not (model := self.model()) or not is_llm(model):
            return {}
        from termloom_flows.config.project_file import read_project

        return read_project(self.target.project, self.target.code).llm.connection.model_dump()

    def judge(self) -> Path | None:
        """Return the folder of the judge of meaning that was fitted for the build's model, if there is one."""
        return folder if (folder := self._folder / JUDGE).exists() else None

    def stored_senses(self) -> Path | None:
        """Return the folder with the vectors of the approved terms' examples, if the build has it."""
        return folder if (folder := self._folder / SENSES).exists() else None

    def memory(self) -> Path | None:
        if (folder := self._folder / MEMORY).exists():
            return folder
        message = "%s: its build has no memory yet, so none is used. `termloom rebuild` adds it."
        log.warning(message, self.target.project)
        return None
