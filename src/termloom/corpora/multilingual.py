"""`termloom convert glossary` for several of a project's languages, which become one termbase."""

import logging
from collections.abc import Collection, Sequence
from pathlib import Path

from termloom.arguments import File, project_file
from termloom.corpora.converting import chosen_statuses
from termloom.project.current_build import CurrentBuild
from termloom_data.files import protect_inputs
from termloom_data.formats.termbases.multilingual import multilingual_writer
from termloom_data.glossary.concepts import Concept, join_glossaries
from termloom_flows.config.targets import chosen_targets, usual_code

log = logging.getLogger("termloom")


def write_multilingual(
    project: File,
    out: File,
    *,
    tgt: str | Sequence[str] | None = None,
    status: str | Collection[str] = (),
) -> list[Concept]:
    """Write one TBX file, workbook or CSV file with an entry for each source term, and return those entries.

    It has the current glossary of each of the project's languages, or of those in `tgt`. `status` keeps only the
    senses of these statuses.
    """
    statuses, path, write = chosen_statuses(status), project_file(project), multilingual_writer(Path(out))
    builds = [CurrentBuild(path, None, target.code, "glossary") for target in chosen_targets(path, tgt)]
    protect_inputs([Path(out)], [file for build in builds for file in build.inputs()])
    glossaries = {
        usual_code(build.locales[1]): [sense for sense in build.senses() if sense.status in statuses]
        for build in builds
    }
    if lacking := [code for code, senses in glossaries.items() if not senses]:
        log.warning(
            "%s: %s has no entry that is %s to export.", path, ", ".join(lacking), " or ".join(sorted(statuses))
        )
    concepts = join_glossaries(glossaries)
    write(concepts, [usual_code(builds[0].locales[0]), *glossaries])
    return concepts
