"""The corpus and the terms that `check` and `fix` work on."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from termloom.arguments import Corpus, File, is_project, paths, project_file, reading, require_pair
from termloom.outputs import content_of
from termloom.project.current_build import CurrentBuild
from termloom.translating.memory import index_corpus
from termloom_data.errors import InputError
from termloom_data.formats.corpora.discovery import FileGroup, find_corpus
from termloom_data.formats.corpora.lock import Lock
from termloom_data.formats.corpora.reader import line_aligned, read_corpus, read_groups
from termloom_data.formats.io.lines import require_equal_lines
from termloom_data.formats.kinds import format_of
from termloom_data.formats.reading import Reading
from termloom_data.formats.segment import Segment
from termloom_data.formats.termbases.lists import read_line_terms
from termloom_data.formats.termbases.reader import read_glossary
from termloom_data.glossary.entries import Sense
from termloom_data.matching.demand import Demand
from termloom_data.matching.index import GlossaryIndex, given_demands
from termloom_data.memory.index import Memory
from termloom_data.senses.chooser import SenseChooser
from termloom_data.text.languages import Languages, parse_language
from termloom_flows.builds.current import build_folder
from termloom_flows.builds.layout import JUDGE, MEMORY, SENSES
from termloom_flows.config.targets import ProjectValues, list_targets, usual_code


def _project_sources(build: CurrentBuild) -> tuple[list[Path], Reading]:
    """Return the files of a project's sources, and how they are read."""
    from termloom_flows.config.project_file import load_project

    sources = load_project(build.target.project, build.target.code).sources
    if len({source.read for source in sources}) > 1:
        raise InputError(
            f"{build.target.project}: its sources are read in different ways. Name one as the corpus."
        )
    return [path for source in sources for path in source.files], sources[0].read


def languages_of(project: File | None, src: str | None, tgt: str | None) -> Languages:
    """Return the direction that the flags give, or else the project."""
    return Languages.of(*((src, tgt) if src and tgt else _open_project(project or "", src, tgt, False).locales))


class _SyncedProject:
    """A language of a project with `sync`. Its termbase and review count as they are now, so it needs no build."""

    def __init__(self, file: ProjectValues, tgt: str | None, src: str | None) -> None:
        from termloom.syncing.locations import SyncedLanguage

        self.target = file.find(tgt)
        self.synced = SyncedLanguage(file, self.target, Lock(self.target.lock))
        self.locales = self.synced.settings.locales
        if src and parse_language(src) != self.synced.settings.languages.source:
            raise InputError(
                f"--src: it is {src}, but {file.path} translates from {self.locales[0]}. Leave it out."
            )

    def inputs(self) -> list[Path]:
        return [self.target.project, self.target.lock, *filter(None, self.synced.term_files)]

    def senses(self) -> list[Sense]:
        from termloom.syncing.terms import TeamTerms

        return TeamTerms(self.synced).senses

    def had_terms(self) -> bool:
        """Return whether the last `sync` had terms to go by."""
        return any(self.synced.lock.lines(self.synced.code, "term"))

    def groups(self) -> list[FileGroup]:
        """Return each translated file, after its source if it has one language."""
        found = [(source, out) for source, out, _ in self.synced.files if source and content_of(out)]
        is_bilingual = {source: bool(format_of(source).units) for source, _ in found}
        return [(out,) if is_bilingual[source] else (source, out) for source, out in found]


def _open_project(project: File, src: str | None, tgt: str | None, mined: bool) -> CurrentBuild | _SyncedProject:
    file = ProjectValues.read(project_file(project))
    if file.value(file.find(tgt), "sync") and not mined:
        return _SyncedProject(file, tgt, src)
    return CurrentBuild(project, src, tgt, "glossary")


class AuditedCorpus:
    """A corpus's segments, with any glossary, or with a list of terms for each.

    A `project` gives the languages, and by default the glossary and the corpus too.
    """

    def __init__(
        self,
        corpus: Corpus,
        glossary: File | None,
        terms: File | None,
        project: File | None,
        src: str | None,
        tgt: str | None,
        mined: bool,
        options: Mapping[str, Any],
    ) -> None:
        if glossary and not project and is_project(Path(glossary)):
            project, glossary = glossary, None
        build = _open_project(project, src, tgt, mined) if project else None
        src, tgt = build.locales if build else require_pair(src, tgt)
        self.languages, self.reading = Languages.of(src, tgt), reading(src, tgt, options)
        if glossary and terms:
            raise InputError("--glossary and --terms are both given. Keep one.")
        self.code, self.repository, self._groups = usual_code(tgt), None, None
        """`repository` is set if the corpus is the files under a project's `sync`."""
        if isinstance(build, _SyncedProject) and not paths(corpus):
            self.repository, self._groups = build.synced, build.groups()
            self.files = [path for group in self._groups for path in group]
        elif isinstance(build, CurrentBuild) and not paths(corpus):
            self.files, read = _project_sources(build)
            self.reading = read.model_copy(update=self.reading.model_dump(exclude_none=True))
        else:
            codes = [target.code for target in list_targets(build.target.project) if target.code] if build else []
            self.files = find_corpus(paths(corpus), self.languages, locale=tgt, targets=codes)
        self._target = build.target if build else None
        self.lock = build.target.lock if build else None
        self._list = Path(glossary or terms or "")
        self.inputs = [*self.files, *paths(glossary or terms or ()), *(build.inputs() if build else ())]
        self._line_terms = read_line_terms(self._list, self.languages) if terms else None
        if self._line_terms is not None and not any(self._line_terms):
            raise InputError(f"{terms}: it has no term to go by. Add some.")
        senses = read_glossary(self._list, self.languages, reading(src, tgt, {})) if glossary else []
        senses = build.senses() if build and not glossary and not terms else senses
        counted = [sense for sense in senses if mined or sense.status != "mined"]
        self.lack = ""
        """Why there are no terms to go by, if there are none."""
        if not (glossary or terms or build):
            self.lack = "--glossary and --terms are both missing. Give one."
        elif not terms and not any(sense.status != "rejected" for sense in counted):
            fix = "Approve some, or add --mined to go by the mined ones" if senses else "Add some"
            where = f"{build.target.project}{build.target.flag}" if build and not glossary else glossary
            self.lack = f"{where}: it has no approved or forbidden entry to check against. {fix}."
        if self.lack and glossary:
            raise InputError(self.lack)
        if self.lack and build and not counted and build.had_terms():
            renewal = "sync" if isinstance(build, _SyncedProject) else "rebuild --publish-anyway"
            raise InputError(
                f"{build.target.project}{build.target.flag}: its termbase and review have lost all their terms. "
                f"Restore them. If this is meant, run `termloom {renewal}`."
            )
        self._glossary = GlossaryIndex(counted, self.languages, force_mined=mined)

    def _built(self, part: str) -> Path | None:
        build = self._target and build_folder(self._target)
        return build / part if build and (build / part).exists() else None

    def memory_and_judge(self, corpus: Corpus) -> tuple[Path | None, Path | None]:
        """Return the folder of a corpus's memory. With no corpus, return the project's, and its judge's."""
        if paths(corpus):
            return index_corpus(corpus, self.languages, Reading(locales=self.reading.locales)), None
        return self._built(MEMORY), self._built(JUDGE)

    def chooser(self, memory: Memory | None) -> SenseChooser:
        return SenseChooser(self.languages, memory, self._built(SENSES))

    def segments(self) -> Iterator[Segment]:
        """Yield the segments. Of two line-aligned files, a segment names the translation's."""
        if self.repository and self._groups is not None:
            yield from read_groups(self._groups, self.languages, self.reading, True, self.repository.lock, True)
            return
        targets, count = line_aligned(self.files, self.languages), 0
        for row in read_corpus(self.files, self.languages, self.reading, True, self.lock, as_shipped=True):
            if row.reason != "above_header" or self._line_terms is None:  # A title has no line of terms.
                count += 1
                yield row if row.reason else row._replace(file=targets.get(row.file, row.file))
        self.require_terms_for(count)

    def require_terms_for(self, count: int) -> None:
        """Refuse a list of terms that hasn't a line for each of so many pairs."""
        if self._line_terms is not None:
            require_equal_lines({str(self.files[-1]): count, str(self._list): len(self._line_terms)})

    def demands(self, number: int, sentence: str) -> list[Demand]:
        """Return what the terms of a sentence demand. `number` is that of its row, from 0."""
        if self._line_terms is None:
            return self._glossary.look_up(sentence)
        terms = self._line_terms[number] if number < len(self._line_terms) else []
        return given_demands(sentence, terms, self.languages.source) if terms else []
