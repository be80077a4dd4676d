"""`termloom check`: auditing translations against a glossary."""

import json
from collections.abc import Callable, Collection
from dataclasses import asdict, replace
from pathlib import Path
from typing import Unpack, get_args

from termloom.arguments import Corpus, File, ReadOptions, paths, reading
from termloom_data.errors import InputError
from termloom_data.files import by_suffix, protect_inputs, write_lines
from termloom_data.formats.corpora.discovery import find_corpus
from termloom_data.formats.corpora.reader import line_aligned, read_corpus
from termloom_data.formats.termbases.reader import read_glossary
from termloom_data.matching.audit import Audit, Kind, audit
from termloom_data.matching.index import GlossaryIndex
from termloom_data.text.languages import Languages
from termloom_data.text.normalisation import one_line

CHECK_FORMAT = 1


def summary(result: Audit) -> str:
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in result.counts.items())
    skipped = ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in result.skipped.items())
    totals = f"Findings: {kinds or 'none'}. Pairs checked: {result.pairs:,}. Terms in them: {result.terms:,}."
    return f"{totals} Rows skipped: {skipped}." if skipped else totals


def _as_text(result: Audit, languages: Languages) -> str:
    lines = (f"{finding.file}:{finding.line}: {finding.kind}: {finding.message}" for finding in result.findings)
    return "\n".join([*map(one_line, lines), summary(result)])


def _as_json(result: Audit, languages: Languages) -> str:
    return json.dumps(
        {"format": CHECK_FORMAT, "counts": result.counts} | asdict(result), ensure_ascii=False, indent=2
    )


def _as_html(result: Audit, languages: Languages) -> str:
    from termloom_flows.report import render

    return render("check.html", languages, audit=result, summary=summary(result))


FORMS: dict[str, Callable[[Audit, Languages], str]] = {"text": _as_text, "json": _as_json, "html": _as_html}
SUFFIXES = {".txt": "text", ".json": "json", ".html": "html"}


def check_corpus(
    corpus: Corpus,
    glossary: File,
    out: File | None = None,
    *,
    src: str,
    tgt: str,
    mined: bool = False,
    ignore: Collection[str] = (),
    form: str | None = None,
    **options: Unpack[ReadOptions],
) -> Audit:
    """Audit translations against a glossary, and write the findings to `out` if it is given.

    The ending of `out`, or `form`, chooses text, JSON or HTML. With `mined`, unreviewed entries count too.
    `ignore` names kinds of finding to leave out.
    """
    languages = Languages.of(src, tgt)
    files = find_corpus(paths(corpus), languages)
    for kind in set(ignore) - set(get_args(Kind)):
        raise InputError(f"--ignore: there is no kind {kind!r}. Use {', '.join(get_args(Kind))}.")
    if form is not None and form not in FORMS:
        raise InputError(f"--format: it is {form!r}. Use {', '.join(FORMS)}.")
    if out:
        write = FORMS[form or by_suffix(Path(out), SUFFIXES)]
        protect_inputs([Path(out)], [*files, Path(glossary)])
    senses = read_glossary(Path(glossary), languages, reading(src, tgt, {}))
    counted = [sense for sense in senses if mined or sense.status != "mined"]
    if not any(sense.status != "rejected" for sense in counted):
        fix = "Approve some, or add --mined to check against the mined ones" if senses else "Add some"
        raise InputError(f"{glossary}: it has no approved or forbidden entry to check against. {fix}.")
    rows = read_corpus(files, languages, reading(src, tgt, options), detailed=True)
    if targets := line_aligned(files, languages):  # A finding names the file of the translation, not the source.
        rows = (row if row.reason else row._replace(file=targets.get(row.file, row.file)) for row in rows)
    result = audit(rows, GlossaryIndex(counted, languages, force_mined=mined), languages)
    if not result.pairs:
        raise InputError(f"{files[0]}: it has no translated pair to check. Name a corpus that has.")
    result = replace(result, findings=[finding for finding in result.findings if finding.kind not in ignore])
    if out:
        write_lines(Path(out), [write(result, languages)])
    return result
