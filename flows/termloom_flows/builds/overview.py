"""The outputs that hold all of a project's languages: one report, and one termbase as TBX and as a workbook."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from termloom_data.errors import InputError, TermloomError
from termloom_data.files import checksum, read_json, write_json
from termloom_data.formats.termbases.multilingual import multilingual_writer
from termloom_data.glossary.concepts import join_glossaries
from termloom_data.text.languages import parse_language
from termloom_flows.builds.current import build_folder, reviewed_senses
from termloom_flows.builds.failures import read_failures
from termloom_flows.builds.folder import read_manifest
from termloom_flows.builds.links import backup_path
from termloom_flows.builds.store import Builds
from termloom_flows.config.targets import ProjectValues, Target, usual_code
from termloom_flows.report.overview import LanguageFacts, write_overview

log = logging.getLogger("termloom")
_TERMBASES = ("multilingual.tbx", "multilingual.xlsx")
_RECORD_FORMAT = 1


def overview_files(file: ProjectValues) -> list[Path]:
    """Return the report and the termbases. A project file without `targets` has none."""
    first = file.targets()[0]
    report = "report.html" if first.has_folder else "languages.html"  # Else that is the first language's report.
    return [file.path.absolute().parent / name for name in (report, *_TERMBASES)] if first.code else []


def _latest_problems(builds: Builds) -> list[str]:
    """Return why the last run failed or was held, if none has succeeded since."""
    succeeded = builds.current.lstat().st_mtime_ns if builds.current.exists() else 0
    for path, failure in list(read_failures(builds).items())[:1]:
        if path.stat().st_mtime_ns >= succeeded:
            what = "Its new build was held" if failure.id else "Its last run failed"
            return [f"{what} at {failure.time}.", *failure.problems]
    return []


def _facts(target: Target) -> LanguageFacts:
    builds = Builds(target)
    facts = LanguageFacts(target.code or "", f"{target.code}/" * target.has_folder)
    try:
        facts.problems = _latest_problems(builds)
        if build := build_folder(target):
            facts.senses = reviewed_senses(target, build)
            facts.manifest, facts.scores = read_manifest(build), builds.scores()
            facts.published = builds.history().get(builds.current_id or "", {}).get("time")
    except InputError as error:
        facts.problems.append(f"Its glossary is left out. {error}")
    return facts


@contextmanager
def _keeping_edits(paths: list[Path], record: Path) -> Iterator[None]:
    """Move aside each of the files that Termloom didn't write as it is, and afterwards record the new ones."""
    written = {}
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        written = dict(read_json(record)["files"])
    for path in paths:
        if path.is_symlink():  # It leads into a build, from when the project had one language.
            path.unlink()
        elif path.is_file() and checksum(path) != written.get(path.name):
            log.warning("%s was edited, so it is kept as %s.", path.name, path.rename(backup_path(path)))
    try:
        yield
    finally:
        files = {path.name: checksum(path) for path in paths if path.is_file()}
        write_json(record, {"format": _RECORD_FORMAT, "files": files})


def update_overview(project: Path) -> None:
    """Write the report and the termbases from each language's current build. A fault gives only a warning."""
    state = Builds(project).state
    try:
        file = ProjectValues.read(project)
        source = file.value(file.targets()[0], "languages", "source")
        if not (paths := overview_files(file)) or not parse_language(source):
            return
        state.mkdir(exist_ok=True)
        with FileLock(state / "overview.lock"), _keeping_edits(paths, state / "overview.json"):
            languages = list(map(_facts, file.targets()))
            glossaries = {language.code: language.senses for language in languages}
            concepts = join_glossaries(glossaries)
            write_overview(paths[0], usual_code(source), languages, concepts)
            for path in paths[1:]:
                multilingual_writer(path)(concepts, [usual_code(source), *glossaries])
    except (TermloomError, OSError) as error:  # The languages' builds are published, whatever becomes of this.
        log.warning("The report and the termbases of all languages are not up to date. %s", error)
