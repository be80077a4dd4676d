"""`termloom check`: auditing translations."""

import json
import logging
from collections.abc import Callable, Collection
from dataclasses import asdict, replace
from pathlib import Path
from typing import Unpack, get_args
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from termloom.arguments import Corpus, File, ReadOptions
from termloom.auditing.audited import AuditedCorpus
from termloom_data.audit.corpus import Audit, audit_corpus
from termloom_data.audit.finding import Kind
from termloom_data.audit.waivers import Waivers
from termloom_data.errors import InputError
from termloom_data.files import by_suffix, protect_inputs, write_lines
from termloom_data.formats.io.xml import ILLEGAL
from termloom_data.text.languages import Languages
from termloom_data.text.normalisation import one_line

CHECK_FORMAT = 1


def summary(result: Audit) -> str:
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in result.counts.items())
    skipped = ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in result.skipped.items())
    totals = f"Findings: {kinds or 'none'}. Pairs checked: {result.pairs:,}. Terms in them: {result.terms:,}."
    if result.waived:
        totals += f" Waived: {result.waived:,}."
    if skipped:
        totals += f" Rows skipped: {skipped}."
    return f"{totals} --drafts checks the fuzzy ones too." if "fuzzy" in result.skipped else totals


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


def _as_junit(result: Audit, languages: Languages) -> str:
    """Return a failed test case for each finding. With none there is a passed one, as CI servers want a test."""
    failures = len(result.findings)
    counts = {"name": f"termloom check {languages.source}-{languages.target}", "tests": str(max(failures, 1))}
    suites = Element("testsuites", counts, failures=str(failures))
    suite = SubElement(suites, "testsuite", counts, failures=str(failures), errors="0", skipped="0")
    for finding in result.findings:
        name, place = f"line {finding.line}: {finding.kind}: {finding.message}", finding.file
        case = SubElement(suite, "testcase", classname=place, name=name, file=place, line=str(finding.line))
        failure = SubElement(case, "failure", type=finding.kind, message=finding.message)
        failure.text = f"{languages.source}: {finding.source}\n{languages.target}: {finding.target}"
    if not failures:
        SubElement(suite, "testcase", classname="termloom", name="no findings")
    SubElement(suite, "system-out").text = summary(result)
    indent(suites)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ILLEGAL.sub("\ufffd", tostring(suites, encoding="unicode"))


FORMS: dict[str, Callable[[Audit, Languages], str]] = {
    "text": _as_text,
    "json": _as_json,
    "html": _as_html,
    "junit": _as_junit,
}
SUFFIXES = {".txt": "text", ".json": "json", ".html": "html", ".xml": "junit"}


def check_corpus(
    corpus: Corpus,
    glossary: File | None = None,
    out: File | None = None,
    *,
    src: str | None = None,
    tgt: str | None = None,
    project: File | None = None,
    mined: bool = False,
    ignore: Collection[str] = (),
    form: str | None = None,
    terms: File | None = None,
    waive: File | None = None,
    write_waivers: bool = False,
    **options: Unpack[ReadOptions],
) -> Audit:
    """Audit translations, with any glossary or each row's `terms`, and write the findings to `out` if it is given.

    The ending of `out`, or `form`, chooses text, JSON, HTML or JUnit. With `mined`, unreviewed entries count too.
    `ignore` names kinds of finding to leave out, and the file `waive` single ones. `write_waivers` first adds
    today's findings to that file. A `project` gives the languages and its current glossary, and with an empty
    `corpus` its sources are checked.
    """
    for kind in set(ignore) - set(get_args(Kind)):
        raise InputError(f"--ignore: there is no kind {kind!r}. Use {', '.join(get_args(Kind))}.")
    if form is not None and form not in FORMS:
        raise InputError(f"--format: it is {form!r}. Use {', '.join(FORMS)}.")
    if write_waivers and not waive:
        raise InputError("--write-waivers needs a file to write to. Add --waive FILE.")
    audited = AuditedCorpus(corpus, glossary, terms, project, src, tgt, mined, options)
    if audited.lack and project:
        logging.getLogger("termloom").warning("%s Until then, all but terms are checked.", audited.lack)
    write = FORMS[form or (by_suffix(Path(out), SUFFIXES) if out else "text")]
    waived = [Path(waive)] if waive else []
    protect_inputs([Path(out)] if out else [], [*audited.inputs, *waived])
    protect_inputs(waived if write_waivers else [], audited.inputs)
    waivers = Waivers(Path(waive), write_waivers) if waive else None
    result = audit_corpus(audited.segments(), audited.demands, audited.languages)
    if not result.pairs:
        advice = "Add --drafts for the fuzzy ones." if "fuzzy" in result.skipped else "Name a corpus that has."
        raise InputError(f"{audited.files[0]}: it has no translated pair to check. {advice}")
    findings = [finding for finding in result.findings if finding.kind not in ignore]
    if waivers and write_waivers:
        waivers.add(findings)
    left = [finding for finding in findings if not waivers or finding not in waivers]
    result = replace(result, findings=left, waived=len(findings) - len(left))
    if out:
        write_lines(Path(out), [write(result, audited.languages)])
    return result
