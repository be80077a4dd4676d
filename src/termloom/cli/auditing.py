"""The commands for anyone's translations: check and fix."""

import logging
import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import termloom
from termloom.cli.console import print_lines
from termloom.cli.options import (
    Columns,
    Drafts,
    Encoding,
    ProjectTgt,
    Separator,
    Sheet,
    SrcUnlessProject,
    Terms,
    read_options,
)
from termloom_data.errors import InputError
from termloom_data.files import json_line

commands = Typer()
_Files = Annotated[
    list[Path],
    Argument(
        metavar="CORPUS",
        help="Bilingual files, two line-aligned files (source first), a folder or a pattern. "
        "A project file among them gives the languages and the glossary.",
    ),
]


def _project_and_corpus(files: list[Path], src: str | None) -> tuple[Path | None, list[Path]]:
    """Take the project out of the arguments. With --src, a folder is a corpus, whatever it holds."""
    from termloom.arguments import is_project

    projects = [path for path in files if is_project(path, or_folder=not src)]
    if projects[1:]:
        raise InputError(f"{projects[0]} and {projects[1]} are both projects. Keep one.")
    return next(iter(projects), None), [path for path in files if path not in projects]


@commands.command()
def check(
    files: _Files,
    src: SrcUnlessProject = None,
    tgt: ProjectTgt = None,
    glossary: Annotated[
        Path | None, Option(help="The glossary to check against. Without one, all but terms are checked.")
    ] = None,
    terms: Terms = None,
    waive: Annotated[Path | None, Option(metavar="FILE", help="Accepted findings, which are left out.")] = None,
    write_waivers: Annotated[
        bool, Option("--write-waivers", help="Accept all of today's findings, by adding them to --waive's file.")
    ] = False,
    form: Annotated[str | None, Option("--format", help="text (the default), json, html or junit.")] = None,
    as_json: Annotated[bool, Option("--json", help="The same as --format json.")] = False,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the findings here: .txt, .json, .html or .xml.")
    ] = None,
    mined: Annotated[bool, Option("--mined", help="Check against unreviewed mined entries too.")] = False,
    ignore: Annotated[
        list[str] | None,
        Option(metavar="KIND", help="Leave out a kind of finding, such as inconsistent. Repeatable."),
    ] = None,
    encoding: Encoding = None,
    separator: Separator = None,
    columns: Columns = None,
    sheet: Sheet = None,
    drafts: Drafts = False,
) -> None:
    """Audit translations: their placeholders, numbers, lengths and terms. Exits with 1 if there are findings."""
    from termloom.auditing.audited import languages_of
    from termloom.auditing.checking import FORMS, summary

    if as_json and form not in (None, "json"):
        raise InputError(f"--json and --format {form} are both given. Keep one.")
    form = "json" if as_json else form
    project, corpus = _project_and_corpus(files, src)
    audit = termloom.check_corpus(
        corpus,
        glossary,
        out,
        src=src,
        tgt=tgt,
        project=project,
        mined=mined,
        ignore=ignore or (),
        form=form,
        terms=terms,
        waive=waive,
        write_waivers=write_waivers,
        **read_options(encoding, separator, columns, sheet, drafts),
    )
    print_lines(
        [summary(audit) if out else FORMS[form or "text"](audit, languages_of(project or glossary, src, tgt))]
    )
    if audit.findings:
        raise Exit(1)


@commands.command()
def fix(
    files: _Files,
    src: SrcUnlessProject = None,
    tgt: ProjectTgt = None,
    glossary: Annotated[Path | None, Option(help="The glossary whose terms are put in.")] = None,
    terms: Terms = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the file that has the translations to here, repaired."),
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print JSON Lines, with each change and its confidence.")
    ] = False,
    report: Annotated[Path | None, Option(metavar="FILE", help="Write an HTML page of before and after.")] = None,
    mined: Annotated[bool, Option("--mined", help="Put in unreviewed mined terms too.")] = False,
    min_confidence: Annotated[float, Option(help="Leave a fault whose repair is less sure, from 0 to 1.")] = 0.5,
    model: Annotated[str | None, Option(help="The encoder that links words. By default LaBSE.")] = None,
    encoding: Encoding = None,
    separator: Separator = None,
    columns: Columns = None,
    sheet: Sheet = None,
) -> None:
    """Repair the terms of anyone's translations. Prints a line for each pair, or rewrites a file."""
    project, corpus = _project_and_corpus(files, src)
    result = termloom.fix_corpus(
        corpus,
        glossary,
        out,
        src=src,
        tgt=tgt,
        project=project,
        terms=terms,
        mined=mined,
        report=report,
        min_confidence=min_confidence,
        model=model,
        **read_options(encoding, separator, columns, sheet),
    )
    if as_json:
        print_lines(json_line(pair.as_json()) for pair in result.pairs)
    elif not out:
        print_lines(re.sub(r"\r\n|[\r\n]", " ", pair.repair.translation) for pair in result.pairs)
    if out and not as_json:
        print_lines([f"{out}: {result}"])
    else:
        logging.getLogger("termloom").info("%s", result)
