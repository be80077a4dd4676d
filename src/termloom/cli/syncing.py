"""The command `sync`."""

import sys
from typing import Annotated

from typer import Exit, Option, Typer

import termloom
from termloom.cli.console import print_lines
from termloom.cli.options import ProjectFile

commands = Typer()


@commands.command()
def sync(
    project: ProjectFile,
    tgt: Annotated[list[str] | None, Option("--tgt", metavar="LANG", help="Only these languages: de,fr.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would change, and write nothing.")] = False,
    check: Annotated[
        bool, Option("--check", help="Write nothing, and exit with 1 if anything is out of step.")
    ] = False,
    approve: Annotated[
        list[str] | None,
        Option(
            metavar="KEY",
            help="Count a draft or a stale translation as reviewed: a key, a file or a pattern. Repeatable.",
        ),
    ] = None,
    write_flagged: Annotated[
        bool, Option("--write-flagged", help="Write a draft with a finding, even where it can't be marked.")
    ] = False,
    accept_loss: Annotated[
        bool, Option("--accept-loss", help="Go on although a file has lost many of people's strings.")
    ] = False,
    model: Annotated[str | None, Option(help="A model's folder or name, in the place of the project's.")] = None,
) -> None:
    """Bring the translated files under `sync` up to date with their sources, in every language."""
    from termloom_data.text.normalisation import one_line

    is_dry = dry_run or check
    report = termloom.sync_project(
        project,
        tgt=tgt,
        dry_run=is_dry,
        model=model,
        write_flagged=write_flagged,
        approve=approve or (),
        accept_loss=accept_loss,
    )
    for language in report.languages:
        for string in language.strings:
            if is_dry and string.change:
                print(one_line(f"{string.place}: {string.change}: {string.source or string.translation}"))
            elif string.state == "stale":
                print(one_line(f"{string.place}: stale: {string.source}"))
        for string in language.against_glossary:
            repair = f" Proposed: {string.repair}" if string.repair else ""
            print(one_line(f"{string.place}: {'; '.join(string.notes)}.{repair}"))
        print(language)
    print_lines(map(str, report.pages))
    for error in report.errors:
        print(f"error: {error}", file=sys.stderr)
    if report.errors or (check and not report.is_in_step):
        raise Exit(1)
