"""Glossaries for translation services, which take one translation for each term."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from termloom_data.errors import InputError
from termloom_data.formats.io.compression import writing_text
from termloom_data.formats.tables.delimited import quoted
from termloom_data.formats.tables.formula_guard import FORMULA_STARTS
from termloom_data.glossary.entries import REFUSED, Sense
from termloom_data.text.languages import parse_language

log = logging.getLogger("termloom")
_MAX_FILE = 10 << 20
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_AMAZON_LOCALES = {own.lower(): own for own in ("es-MX", "fa-AF", "fr-CA", "pt-PT", "zh-TW")} | {
    "zh-hant": "zh-TW"
}


class Service(NamedTuple):
    title: str
    max_bytes: int
    """Of a term or a translation, in UTF-8."""
    has_header: bool


SERVICES = {
    "deepl": Service("DeepL", 1024, has_header=False),
    "google": Service("Google", 1024, has_header=False),
    "amazon": Service("Amazon", 200, has_header=True),
}


def find_service(name: str, out: Path | None) -> Service:
    if name.lower() not in SERVICES:
        raise InputError(
            f"--format: it is {name!r}. Use {', '.join(SERVICES)}. For others, --out's ending decides."
        )
    if not out or out.suffix.lower() != ".csv":
        raise InputError(f"--format {name} writes CSV. Give --out a name that ends in .csv.")
    return SERVICES[name.lower()]


def why_left_out(senses: Sequence[Sense], service: Service) -> list[str | None]:
    """For each sense, None if the service gets it. A term's first approved sense beats its first mined one."""
    refused = {(own.source, own.target): own.status for own in senses if own.status in REFUSED}

    def unfit(sense: Sense) -> str | None:
        if max(len(sense.source.encode()), len(sense.target.encode())) > service.max_bytes:
            return f"over_{service.max_bytes}_bytes"
        return "control_characters" if _CONTROLS.search(sense.source + sense.target) else None

    reasons = [refused.get((own.source, own.target)) or unfit(own) for own in senses]
    chosen: dict[str, Sense] = {}
    for at in sorted(range(len(senses)), key=lambda at: senses[at].status != "approved"):
        own = senses[at]
        if reasons[at]:
            continue
        if own.source in chosen:
            reasons[at] = "duplicate" if chosen[own.source].target == own.target else "further_sense"
        chosen.setdefault(own.source, own)
    return reasons


def write_for_service(path: Path, senses: Sequence[Sense], service: Service, tags: tuple[str, str]) -> None:
    """The terms stand as they are: a service would take a guarding apostrophe for a part of the term."""
    codes = [_AMAZON_LOCALES.get(tag.lower().replace("_", "-")) or str(parse_language(tag)) for tag in tags]
    rows = [codes] * service.has_header + [[own.source, own.target] for own in senses]
    with writing_text(path) as file:
        for row in rows:
            file.write(",".join(quoted(cell) if re.search('[",;|]', cell) else cell for cell in row) + "\n")
    if risky := [cell for row in rows for cell in row if cell.startswith(FORMULA_STARTS)]:
        log.warning("%s is for %s. A spreadsheet would take %r for a formula.", path, service.title, risky[0])
    if path.stat().st_size > _MAX_FILE:
        log.warning("%s: it is over the 10 MB that %s takes. Split it, or keep fewer terms.", path, service.title)
