"""A language's current build, and its glossary with the verdicts as they are now.

This is on the way to the first translated line, so it imports little.
"""

from pathlib import Path
from typing import Any

from termloom_data.errors import InputError
from termloom_data.files import checksum, read_json
from termloom_data.formats.io.compression import require_file
from termloom_data.formats.reading import DEFAULT_READING, Reading
from termloom_data.formats.termbases.reader import read_glossary
from termloom_data.formats.termbases.review import read_review
from termloom_data.glossary.entries import Sense
from termloom_data.glossary.reviewed import ReviewedGlossary, as_mined
from termloom_data.text.languages import Languages
from termloom_flows.builds.layout import GLOSSARY, TERMBASE, is_edited
from termloom_flows.config.targets import ProjectValues, Target


def build_folder(target: Target) -> Path | None:
    """Return the folder of a language's current build, or None if it has none."""
    build = target.folder / ".termloom" / "current"
    if not (build / "manifest.json").is_file():  # It has none yet, or is a copy that has lost its links.
        from termloom_flows.builds.store import Builds

        builds = Builds(target)
        build = builds.build(builds.current_id) if builds.current_id else build
    return build.resolve() if build.is_dir() else None


def manifest_of(build: Path) -> dict[str, Any]:
    try:
        return dict(read_json(build / "manifest.json"))
    except (ValueError, TypeError):
        raise InputError(f"{build}: its manifest is damaged. Run `termloom rollback`, or build again.") from None


def listed_file(target: Target, name: str) -> Path | None:
    """Return the file that a language's `terms.glossary` or `terms.review` names."""
    path = ProjectValues.read(target.project).value(target, "terms", name)
    return target.project.absolute().parent / Path(path).expanduser() if isinstance(path, str) else None


def before_review(
    target: Target, build: Path | None, languages: Languages, reading: Reading
) -> tuple[ReviewedGlossary, list[Sense]]:
    """Return a build's mined senses with its termbase, and the verdicts of any edits to its glossary.

    Before the first build, and in one of an earlier release, the termbase is read from its file.
    """
    senses = read_glossary(build / GLOSSARY, languages) if build else []
    if build and (build / "data" / TERMBASE).exists():
        termbase = read_glossary(build / "data" / TERMBASE, languages)
    else:
        path = listed_file(target, "glossary")
        termbase = read_glossary(path, languages, reading) if path else []
    edited = build and is_edited(build, manifest_of(build))
    edits = [sense for sense in senses if sense.status != "mined"] if edited else []
    return ReviewedGlossary(as_mined(senses), termbase, languages), edits


def reviewed_senses(target: Target, build: Path) -> list[Sense]:
    """Return the senses of a build's glossary, with any verdicts that were given since it was built."""
    data, review = manifest_of(build)["data"], listed_file(target, "review")
    languages = Languages.model_validate(data["settings"]["languages"])
    if review:
        require_file(review)
    if not review or checksum(review) == data["inputs"]["lists"].get("review"):
        return read_glossary(build / GLOSSARY, languages)
    reading = Reading.model_validate(data["settings"]["terms"].get("read") or DEFAULT_READING)
    glossary, edits = before_review(target, build, languages, reading)
    glossary.set_review([*edits, *read_review(review, languages)])
    return glossary.senses()
