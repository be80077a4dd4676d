"""The commands for translations: translate, score."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import termloom
from termloom.cli.console import number, print_lines
from termloom.cli.options import Src, Tgt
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
) -> None:
    """Translate standard input to standard output, line for line."""
    if glossary and terms:
        raise InputError("--glossary and --terms are both given. Keep one.")
    translator = termloom.Translator(model, glossary, beam=beam)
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
) -> None:
    """Score translations: BLEU, chrF, chrF++ and term success, from 0 to 100."""
    scores = termloom.score_files(source, hyp, ref, terms, src=src, tgt=tgt)
    if as_json:
        print(json.dumps(scores, indent=2))
        return
    notes = scores["signatures"] | ({"term_success": f"of {scores['terms']:,} terms"} if terms else {})
    print_lines(f"{name:13}{number(scores[name]):>6}  {note}" for name, note in notes.items())
