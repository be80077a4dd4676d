"""The commands that do one job on a corpus, without Prefect: filter, align, mine, convert."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

import termloom
from termloom.cli.console import print_lines
from termloom.cli.options import (
    Corpus,
    Encoder,
    Exclude,
    Idioms,
    Layer,
    Preset,
    Quality,
    Src,
    Termbase,
    Tgt,
    Titles,
    Tuned,
    named,
)
from termloom_data.files import json_line

commands = Typer()


@commands.command("filter")
def filter_(
    corpus: Corpus,
    src: Src,
    tgt: Tgt,
    out: Annotated[Path, Option(metavar="DIR", help="For kept.<src>, kept.<tgt>, rejected.jsonl and a report.")],
    similarity: Annotated[bool, Option(help="Compare the two sides' meanings with an encoder.")] = True,
    language: Annotated[bool, Option(help="Check each side's language.")] = True,
    preset: Preset = None,
    model: Encoder = None,
    min_quality: Annotated[float | None, Option(help="The lowest quality score kept, from 0 to 1.")] = None,
    min_similarity: Annotated[
        float | None, Option(help="The lowest cosine kept. Without --min-quality, it alone decides.")
    ] = None,
    max_similarity: Annotated[float | None, Option(help="The highest cosine kept.")] = None,
    min_length: Annotated[int | None, Option(help="In letters. A Chinese character counts as 3.")] = None,
    max_length: Annotated[int | None, Option(help="In letters.")] = None,
    max_ratio: Annotated[float | None, Option(help="Drop a pair with one side this many times the other.")] = None,
    repair: Annotated[bool, Option(help="Repair mojibake, HTML entities and control characters.")] = True,
    keep_copies: Annotated[bool, Option("--keep-copies", help="Keep pairs that are left untranslated.")] = False,
    exclude: Exclude = None,
) -> None:
    """Drop bad pairs, each with its reason."""
    summary = termloom.filter_corpus(
        corpus,
        out,
        src=src,
        tgt=tgt,
        similarity=similarity,
        language=language,
        preset=preset,
        model=model,
        min_similarity=min_similarity,
        max_similarity=max_similarity,
        min_length=min_length,
        max_length=max_length,
        max_ratio=max_ratio,
        min_quality=min_quality,
        repair=repair,
        keep_copies=keep_copies,
        exclude=exclude or (),
    )
    print(f"Kept {summary['kept']:,} of {summary['raw']:,} pairs in {out}")
    print_lines(f"{count:>9,} {reason}" for reason, count in summary["rejected"].items())
    print_lines(f"{count:>9,} repaired: {name}" for name, count in summary["repairs"].items() if count)


@commands.command()
def align(
    corpus: Corpus,
    src: Src,
    tgt: Tgt,
    pretokenized: Annotated[bool, Option("--pretokenized", help="Words are parted by spaces already.")] = False,
    words: Annotated[bool, Option("--words", help="Print `source words ||| target words ||| links`.")] = False,
    preset: Preset = None,
    model: Encoder = None,
    layer: Layer = None,
    quality: Quality = None,
    tuned: Tuned = None,
    method: Annotated[
        str | None, Option(help="context, softmax (AccAlign), or argmax, itermax, match (SimAlign).")
    ] = None,
    confidence: Annotated[float | None, Option(help="The probability that a context link needs.")] = None,
    threshold: Annotated[float | None, Option(help="The probability that a softmax link needs.")] = None,
    tokenizer: Annotated[str | None, Option(help="spacy or moses.")] = None,
) -> None:
    """Print a line of word links (Pharaoh's format, from 0) for every pair."""
    found = termloom.align_corpus(
        corpus,
        src=src,
        tgt=tgt,
        pretokenized=pretokenized,
        preset=preset,
        model=model,
        layer=layer,
        method=method,
        threshold=threshold,
        tokenizer=tokenizer,
        quality=quality,
        confidence=confidence,
        tuned=tuned,
    )
    print_lines(
        " ".join([*a.source, "|||", *a.target, "|||", a.pharaoh()]) if words else a.pharaoh() for a in found
    )


@commands.command()
def mine(
    corpus: Corpus,
    src: Src,
    tgt: Tgt,
    out: Annotated[Path, Option(metavar="FILE", help="The glossary to write: .tsv or .jsonl.")],
    only: Annotated[Path | None, Option(help="Find the translations of these source terms, one a line.")] = None,
    glossary: Termbase = None,
    review: Annotated[Path | None, Option(help="Your approvals, rejections and corrections.")] = None,
    inconsistent: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the terms with rival translations, as TSV.")
    ] = None,
    titles: Titles = None,
    idioms: Idioms = None,
    min_count: Annotated[int | None, Option(help="How many pairs must show a phrase's sense.")] = None,
    preset: Preset = None,
    model: Encoder = None,
    layer: Layer = None,
    quality: Quality = None,
    tuned: Tuned = None,
    pipeline: Annotated[list[str] | None, Option(metavar="LANG=NAME", help="A spaCy pipeline to use.")] = None,
) -> None:
    """Build a glossary from a corpus."""
    senses = termloom.mine_glossary(
        corpus,
        out,
        src=src,
        tgt=tgt,
        only=only,
        glossary=glossary,
        titles=titles,
        idioms=idioms,
        min_count=min_count,
        preset=preset,
        model=model,
        layer=layer,
        pipelines=named("--pipeline", pipeline),
        review=review,
        inconsistent=inconsistent,
        quality=quality,
        tuned=tuned,
    )
    print(f"Wrote {len({sense.source for sense in senses}):,} terms with {len(senses):,} senses to {out}")


@commands.command()
def convert(
    kind: Annotated[Literal["corpus", "glossary"], Argument(help="What the files hold.")],
    files: Annotated[list[Path], Argument(metavar="FILE...")],
    src: Src,
    tgt: Tgt,
    out: Annotated[
        Path | None, Option(metavar="FILE", help=".tsv or .jsonl. Without it, JSON Lines are printed.")
    ] = None,
) -> None:
    """Convert corpora or glossaries between formats."""
    if kind == "corpus":
        pairs = termloom.convert_corpus(files, out, src=src, tgt=tgt)
        entries = [{"source": source, "target": target} for source, target in pairs]
    else:
        entries = [asdict(sense) for sense in termloom.convert_glossary(files, out, src=src, tgt=tgt)]
    print_lines([f"Wrote {len(entries):,} rows to {out}"] if out else map(json_line, entries))
