"""The commands that do one job on a corpus, without Prefect: filter, align, mine."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

import termloom
from termloom.cli.console import print_lines
from termloom.cli.options import (
    Columns,
    CorpusArgument,
    Drafts,
    EncoderOption,
    Encoding,
    Exclude,
    Idioms,
    LayerOption,
    Preset,
    Quality,
    Separator,
    Sheet,
    Src,
    Termbase,
    Tgt,
    Titles,
    Tuned,
    named_values,
    read_options,
)

commands = Typer()


@commands.command("filter")
def filter_(
    corpus: CorpusArgument,
    src: Src,
    tgt: Tgt,
    out: Annotated[Path, Option(metavar="DIR", help="For kept.<src>, kept.<tgt>, rejected.jsonl and a report.")],
    similarity: Annotated[bool, Option(help="Compare the two sides' meanings with an encoder.")] = True,
    language: Annotated[bool, Option(help="Check each side's language.")] = True,
    preset: Preset = None,
    model: EncoderOption = None,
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
    tmx: Annotated[bool, Option("--tmx", help="Also write the kept pairs as kept.tmx.")] = False,
    encoding: Encoding = None,
    separator: Separator = None,
    columns: Columns = None,
    sheet: Sheet = None,
    drafts: Drafts = False,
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
        tmx=tmx,
        **read_options(encoding, separator, columns, sheet, drafts),
    )
    print(f"Kept {summary['kept']:,} of {summary['raw']:,} pairs in {out}")
    print_lines(f"{count:>9,} {reason}" for reason, count in summary["rejected"].items())
    print_lines(f"{count:>9,} repaired: {name}" for name, count in summary["repairs"].items() if count)


@commands.command()
def align(
    corpus: CorpusArgument,
    src: Src,
    tgt: Tgt,
    pretokenized: Annotated[bool, Option("--pretokenized", help="Spaces already separate the words.")] = False,
    words: Annotated[bool, Option("--words", help="Print `source words ||| target words ||| links`.")] = False,
    preset: Preset = None,
    model: EncoderOption = None,
    layer: LayerOption = None,
    quality: Quality = None,
    tuned: Tuned = None,
    method: Annotated[
        str | None, Option(help="shallow, context, softmax (AccAlign), or argmax, itermax, match (SimAlign).")
    ] = None,
    confidence: Annotated[float | None, Option(help="The probability that a context link needs.")] = None,
    threshold: Annotated[float | None, Option(help="The probability that a softmax link needs.")] = None,
    tokenizer: Annotated[str | None, Option(help="spacy or moses.")] = None,
    encoding: Encoding = None,
    separator: Separator = None,
    columns: Columns = None,
    sheet: Sheet = None,
    drafts: Drafts = False,
) -> None:
    """Print a line of word links (Pharaoh's format, from 0) for every pair."""
    alignments = termloom.align_corpus(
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
        **read_options(encoding, separator, columns, sheet, drafts),
    )
    print_lines(
        " ".join([*pair.source, "|||", *pair.target, "|||", pair.pharaoh()]) if words else pair.pharaoh()
        for pair in alignments
    )


@commands.command()
def mine(
    corpus: CorpusArgument,
    src: Src,
    tgt: Tgt,
    out: Annotated[
        Path, Option(metavar="FILE", help="The glossary to write: .tsv, .xlsx, .tbx, .csv or .json(l).")
    ],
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
    model: EncoderOption = None,
    layer: LayerOption = None,
    quality: Quality = None,
    tuned: Tuned = None,
    pipeline: Annotated[list[str] | None, Option(metavar="LANG=NAME", help="A spaCy pipeline to use.")] = None,
    encoding: Encoding = None,
    separator: Separator = None,
    columns: Columns = None,
    sheet: Sheet = None,
    drafts: Drafts = False,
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
        pipelines=named_values("--pipeline", pipeline),
        review=review,
        inconsistent=inconsistent,
        quality=quality,
        tuned=tuned,
        **read_options(encoding, separator, columns, sheet, drafts),
    )
    print(f"Wrote {len({sense.source for sense in senses}):,} terms with {len(senses):,} senses to {out}")
