"""The commands for translations: translate, score."""

import json
import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import termloom
from termloom.cli.console import print_lines
from termloom.cli.options import Src, Tgt
from termloom.cli.tables import score_lines
from termloom_data.errors import InputError
from termloom_data.formats.lines import decode_lines, require_equal_lines

commands = Typer()
Terms = Annotated[Path | None, Option(help="Each sentence's terms: a JSON line for each, as in WMT23 or WMT25.")]


@commands.command()
def translate(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model's folder.")],
    glossary: Annotated[Path | None, Option(help="A glossary to look each sentence's terms up in.")] = None,
    terms: Terms = None,
    beam: Annotated[int, Option(help="The width of the beam.")] = 4,
    vdba: Annotated[bool, Option("--vdba", help="Force every given term into the output.")] = False,
    gated_decoding: Annotated[bool, Option(help="VecConstNMT's gated decoding.")] = True,
) -> None:
    """Translate standard input to standard output, line for line."""
    if glossary and terms:
        raise InputError("--glossary and --terms are both given. Keep one.")
    translator = termloom.Translator(model, glossary, beam=beam, vdba=vdba, gated_decoding=gated_decoding)
    lines = decode_lines(sys.stdin.buffer, "standard input")
    if terms:
        wanted, sentences = translator.read_terms(terms), list(lines)
        require_equal_lines({"standard input": len(sentences), str(terms): len(wanted)})
        print_lines(translator.translate(sentences, wanted))
    else:
        print_lines(translator.stream(lines, 1) if sys.stdin.isatty() else translator.stream(lines))


@commands.command()
def score(
    source: Annotated[Path, Option(help="The source sentences.")],
    hyp: Annotated[Path, Option(help="The translations to score.")],
    ref: Annotated[Path, Option(help="The reference translations.")],
    src: Src,
    tgt: Tgt,
    terms: Terms = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    against: Annotated[
        Path | None, Option(help="Another system's output, for paired bootstrap intervals.")
    ] = None,
    comet: Annotated[str, Option(metavar="COMMAND", help="COMET's comet-score, with any arguments.")] = "",
) -> None:
    """Score translations and their terms, from 0 to 100. Files are lines, or WMT's .sgm or .jsonl."""
    try:
        command = shlex.split(comet)
    except ValueError as error:
        raise InputError(f"--comet: {error}. Quote it as you would in a shell.") from None
    scores = termloom.score_files(source, hyp, ref, terms, src=src, tgt=tgt, against=against, comet=command)
    print_lines([json.dumps(scores, indent=2)] if as_json else score_lines(scores))
